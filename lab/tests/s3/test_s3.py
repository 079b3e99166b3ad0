"""What is special to S3: pages of 1000 keys, the bucket in the host's name, and signatures."""

import pytest
from gateway import refusal, scan, yarndiag

from yarnlab.groups.s3 import ACCESS_KEY, BUCKET, DOMAIN, DUMP, HOSTED_BUCKET, ON_SECOND_PAGE, SECRET_KEY


def test_a_scan_of_a_whole_bucket_follows_a_listing_over_its_pages(tmp_path):
    found = scan(tmp_path / "remote.jsonl", "s3://logs")
    assert found.keys() >= {folder.stem for folder in BUCKET.rglob("application_*")}


def test_a_folder_is_read_over_the_pages_of_its_listing():
    logs = yarndiag("cat", "s3://logs/many")
    assert logs.count(b"no batch") == ON_SECOND_PAGE
    assert logs == yarndiag("cat", BUCKET / "many")


def test_the_bucket_is_part_of_the_hosts_name_by_default(core_site):
    # The domain alone is no host, so the bucket can't be in the path.
    settings = {"endpoint": f"http://{DOMAIN}:8333", "access.key": ACCESS_KEY, "secret.key": SECRET_KEY}
    variables = core_site({f"fs.s3a.{name}": value for name, value in settings.items()})
    assert yarndiag("cat", f"s3a://{HOSTED_BUCKET}/dumps", **variables) == yarndiag("cat", BUCKET / DUMP)


@pytest.mark.parametrize("variable", ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"])
def test_a_wrong_key_is_refused_with_advice(variable):
    message = refusal("s3://logs/dumps", **{variable: "mistyped-key"})
    assert "s3://logs/dumps" in message
    assert "AWS_" in message
    assert SECRET_KEY not in message
    assert variable == "AWS_ACCESS_KEY_ID" or "mistyped-key" not in message


def test_a_server_that_is_down_is_named():
    assert "127.0.0.1:8334" in refusal(f"s3://logs/{DUMP}", AWS_ENDPOINT_URL="http://127.0.0.1:8334")
