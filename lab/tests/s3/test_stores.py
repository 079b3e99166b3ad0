"""What every object store must do: stand wherever a path can, and hold an application's log folder."""

import pytest
from gateway import cause, refusal, scan, split, verdict, without_inputs

from yarnlab.groups import s3
from yarnlab.groups.s3 import ARCHIVED, BUCKET, DUMP

FOLDER = min(BUCKET.glob("app-logs/carol/logs/*")).relative_to(BUCKET)
IN_A_BUCKET_FOLDER = min(BUCKET.glob("app-logs/etl/bucket-logs-tfile/*/*"))
# These are opened by the variables in the environment.
ROOTS = ["s3://logs", f"gs://{s3.GCS_BUCKET}", f"abfss://logs@{s3.ACCOUNT}.dfs.core.windows.net"]
CLUSTERS = {
    "s3a://logs": {
        "fs.s3a.endpoint": s3.ENDPOINT,
        "fs.s3a.access.key": s3.ACCESS_KEY,
        "fs.s3a.secret.key": s3.SECRET_KEY,
    },
    ROOTS[1]: {"fs.gs.storage.root.url": s3.ENDPOINT, "fs.gs.auth.type": "UNAUTHENTICATED"},
    ROOTS[2]: {
        "fs.azure.abfs.endpoint": s3.AZURE_SERVER,
        f"fs.azure.account.key.{s3.ACCOUNT}.dfs.core.windows.net": s3.ACCOUNT_KEY,
    },
    f"wasbs://logs@{s3.AZURE_HOST}": {f"fs.azure.sas.logs.{s3.AZURE_HOST}": s3.sas_token("rl")},
}


@pytest.fixture(scope="module")
def local_verdicts():
    return {key: verdict(BUCKET / key) for key in (DUMP, FOLDER, IN_A_BUCKET_FOLDER)}


@pytest.fixture(scope="module")
def local_scan(tmp_path_factory):
    return scan(tmp_path_factory.mktemp("scan") / "local.jsonl", BUCKET / "app-logs")


@pytest.mark.parametrize("root", ROOTS)
@pytest.mark.parametrize("key", [DUMP, FOLDER], ids=["file", "folder"])
def test_a_file_or_a_folder_gives_the_verdict_of_its_copy(root, key, local_verdicts):
    found = verdict(f"{root}/{key}")
    assert found["application"]["id"]
    assert without_inputs(found) == without_inputs(local_verdicts[key])


@pytest.mark.parametrize("root", ROOTS)
@pytest.mark.parametrize("key", [FOLDER, ARCHIVED], ids=["folder", "archive"])
def test_split_gives_the_bytes_of_the_copy(root, key, tmp_path):
    assert split(tmp_path / "remote", f"{root}/{key}/") == split(tmp_path / "local", BUCKET / key)


@pytest.mark.parametrize("root", ROOTS)
def test_a_scan_equals_that_of_a_copy(root, local_scan, tmp_path):
    lines = scan(tmp_path / "remote.jsonl", f"{root}/app-logs")
    assert lines[FOLDER.name]["scan"]["locations"][0].startswith(f"{root}/{FOLDER}")
    assert without_inputs(lines) == without_inputs(local_scan)


@pytest.mark.parametrize(("root", "is_default"), list(zip(CLUSTERS, [False, False, True, True], strict=True)))
def test_an_id_is_found_in_the_log_folder(root, is_default, core_site, local_verdicts):
    folder = "yarn.nodemanager.remote-app-log-dir"
    settings = {"fs.defaultFS": root, folder: "/app-logs"} if is_default else {folder: f"{root}/app-logs"}
    # No ResourceManager answers, so the owner is not known.
    settings |= {"yarn.resourcemanager.hostname": "127.0.0.1"}
    found = verdict(IN_A_BUCKET_FOLDER.name, USER="analyst", **core_site(CLUSTERS[root] | settings))
    assert cause(found) == cause(local_verdicts[IN_A_BUCKET_FOLDER])


# The last is the start of a key, which is no folder.
@pytest.mark.parametrize("key", ["nothing.txt", "dumps/orders"])
@pytest.mark.parametrize("root", ROOTS)
def test_a_missing_key_is_named(root, key, tmp_path):
    for message in refusal(f"{root}/{key}"), refusal("scan", f"{root}/{key}", "--out", tmp_path / "scan.jsonl"):
        assert f"{root}/{key}" in message
        assert "no such file or folder" in message


@pytest.mark.parametrize("root", [ROOTS[0], ROOTS[2]])
def test_a_missing_bucket_is_named(root):
    address = f"{root.replace('logs', 'nothing')}/app-logs"
    message = refusal(address)
    assert address in message
    assert "no such bucket" in message
