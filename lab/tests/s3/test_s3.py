"""`s3://` and `s3a://` wherever a path can stand, with keys that can only read."""

import os

import pytest
from gateway import configuration, refusal, scan, split, verdict, without_inputs, yarndiag

from yarnlab.groups.s3 import ACCESS_KEY, BUCKET, ENDPOINT, MANY, SECRET_KEY

DUMP = "dumps/orders daily+1.txt"
FOLDER = min(BUCKET.glob("app-logs/carol/logs/*")).relative_to(BUCKET)
S3A = {
    "fs.s3a.endpoint": ENDPOINT,
    "fs.s3a.access.key": ACCESS_KEY,
    "fs.s3a.secret.key": SECRET_KEY,
    "fs.s3a.path.style.access": "true",
}


@pytest.fixture(params=["s3 variables", "s3a variables", "s3 core-site", "s3a core-site"])
def access(request, tmp_path):
    """The bucket's address, and the environment that opens it."""
    scheme, source = request.param.split()
    if source == "variables":
        return f"{scheme}://logs", {}
    unset = {name: None for name in os.environ if name.startswith("AWS_")}
    return f"{scheme}://logs", unset | {"HADOOP_CONF_DIR": configuration(tmp_path / "conf", "core-site.xml", S3A)}


@pytest.mark.parametrize("key", [DUMP, f"{FOLDER}", f"{FOLDER}/"], ids=["file", "folder", "folder/"])
def test_a_file_or_a_folder_gives_the_verdict_of_its_copy(access, key):
    bucket, variables = access
    found = verdict(f"{bucket}/{key}", **variables)
    assert found["application"]["id"]
    assert without_inputs(found) == without_inputs(verdict(BUCKET / key))


def test_split_gives_the_bytes_of_the_copy(tmp_path):
    assert split(tmp_path / "remote", f"s3://logs/{DUMP}") == split(tmp_path / "local", BUCKET / DUMP)


def test_a_scan_equals_that_of_a_copy(access, tmp_path):
    bucket, variables = access
    lines = scan(tmp_path / "remote.jsonl", f"{bucket}/app-logs", **variables)
    assert lines[FOLDER.name]["scan"]["locations"][0].startswith(f"{bucket}/{FOLDER}")
    assert without_inputs(lines) == without_inputs(scan(tmp_path / "local.jsonl", BUCKET / "app-logs"))


def test_a_scan_follows_a_listing_over_its_pages(tmp_path):
    lines = scan(tmp_path / "remote.jsonl", "s3://logs/many")
    assert len(lines) == MANY
    assert without_inputs(lines) == without_inputs(scan(tmp_path / "local.jsonl", BUCKET / "many"))


def test_a_folder_is_read_over_the_pages_of_its_listing():
    logs = yarndiag("cat", "s3://logs/many")
    assert logs.count(b"no batch") == MANY
    assert logs == yarndiag("cat", BUCKET / "many")


def test_a_whole_bucket_can_be_scanned(tmp_path):
    assert scan(tmp_path / "remote.jsonl", "s3://logs").keys() == scan(tmp_path / "local.jsonl", BUCKET).keys()


@pytest.mark.parametrize("variable", ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"])
def test_a_wrong_key_is_refused_with_advice(variable):
    message = refusal(f"s3://logs/{FOLDER}", **{variable: "mistyped-key"})
    assert f"s3://logs/{FOLDER}" in message
    assert "AWS_" in message
    assert SECRET_KEY not in message
    assert variable == "AWS_ACCESS_KEY_ID" or "mistyped-key" not in message


# The last is the start of a key, which is no folder.
@pytest.mark.parametrize("address", ["s3://nothing/app-logs", "s3://logs/nothing.txt", "s3://logs/dumps/orders"])
def test_a_missing_bucket_or_key_is_named(address, tmp_path):
    assert address in refusal(address)
    assert address in refusal("scan", address, "--out", tmp_path / "scan.jsonl")


def test_a_server_that_is_down_is_named():
    assert "127.0.0.1:8334" in refusal(f"s3://logs/{DUMP}", AWS_ENDPOINT_URL="http://127.0.0.1:8334")
