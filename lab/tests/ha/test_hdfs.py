"""`hdfs://` wherever a path can stand."""

import json
import os
import re
from contextlib import contextmanager

import pytest
from gateway import cause, configuration, refusal, run, scan, split, verdict, without_inputs, yarndiag

from yarnlab.groups import LOGS

FAILED, SUCCEEDED = os.environ["FAILED"], os.environ["SUCCEEDED"]
SERVERS = ["hdfs://warehouse", "hdfs://warehouse:8020", "hdfs://master2.example.com:8020", "hdfs://"]


def folder(application):
    return f"/app-logs/etl/bucket-logs-tfile/{application[-4:]}/{application}"


@contextmanager
def audit(user):
    """Afterwards holds the commands that the active NameNode got from this user meanwhile."""
    commands = set()
    with (LOGS / "nn2.log").open() as log:
        log.read()
        yield commands
        commands.update(re.findall(rf"ugi={user} .*\tcmd=(\S+)", log.read()))


@pytest.mark.parametrize("server", SERVERS)
@pytest.mark.parametrize("file", ["", "/", "/worker1.example.com_8041"])
def test_a_folder_or_a_file_gives_the_verdict_of_its_copy(server, file, local):
    found = verdict(f"{server}{folder(FAILED)}{file}")
    assert found["outcome"] == "failed"
    assert without_inputs(found) == without_inputs(verdict(f"{local(FAILED)}{file}"))


def test_a_namenodes_own_address_needs_no_configuration(local):
    found = verdict(f"hdfs://master2.example.com:8020{folder(FAILED)}", HADOOP_CONF_DIR=None, CLUSTER_DOMAIN=None)
    assert cause(found) == cause(verdict(local(FAILED)))


def test_simple_authentication_may_be_in_capitals_and_needs_no_user_variable(tmp_path):
    settings = configuration(tmp_path / "conf", "core-site.xml", {"hadoop.security.authentication": "SIMPLE"})
    with audit("etl") as commands:
        found = verdict(f"hdfs://{folder(FAILED)}", HADOOP_CONF_DIR=settings, USER=None, LOGNAME=None)
    assert (found["outcome"], found["warnings"]) == ("failed", [])
    assert "open" in commands


def test_an_id_is_found_through_a_mount_table_without_a_fallback(tmp_path):
    view = {"fs.defaultFS": "viewfs:///", "fs.viewfs.mounttable.default.link./app-logs": "hdfs://warehouse/app-logs"}
    settings = configuration(tmp_path / "conf", "core-site.xml", view)
    assert verdict(FAILED, HADOOP_CONF_DIR=settings) == verdict(FAILED)
    assert verdict(f"viewfs://{folder(FAILED)}", HADOOP_CONF_DIR=settings) == verdict(f"hdfs://{folder(FAILED)}")


def test_a_hadoop_archive_is_read_in_place(tmp_path):
    recorded = "/opt/testdata/archived/application_1700000000000_0007"
    run("hadoop", "fs", "-put", recorded, "/user/etl/archived")
    assert verdict("hdfs:///user/etl/archived")["warnings"] == []
    assert split(tmp_path / "remote", "hdfs:///user/etl/archived") == split(tmp_path / "local", recorded)


def test_a_dump_of_several_blocks_is_read_whole(failed_dump, tmp_path):
    end = failed_dump.index(b"End of LogType:syslog")
    dump = tmp_path / "dump.txt"
    dump.write_bytes(failed_dump[:end] + b"".join(b"line %d\n" % n for n in range(400_000)) + failed_dump[end:])
    run("hadoop", "fs", "-Ddfs.blocksize=1m", "-put", "-f", dump, "/user/etl/100%-a+b.txt")
    assert split(tmp_path / "remote", "hdfs:///user/etl/100%-a+b.txt") == split(tmp_path / "local", dump)


def test_a_baseline_can_be_in_hdfs(local):
    found = verdict(f"hdfs://{folder(FAILED)}", "--baseline", f"hdfs://warehouse{folder(SUCCEEDED)}")
    assert found["baseline"]["application"]["id"] == SUCCEEDED
    assert without_inputs(found) == without_inputs(verdict(local(FAILED), "--baseline", local(SUCCEEDED)))


def test_a_missing_path_is_named():
    assert "hdfs://warehouse/app-logs/nothing" in refusal("hdfs://warehouse/app-logs/nothing")


def test_a_closed_folder_is_named_with_the_user():
    message = refusal(f"hdfs://warehouse{folder(FAILED)}", HADOOP_USER_NAME="bob")
    assert folder(FAILED) in message
    assert "denied" in message.lower()
    assert "bob" in message


def test_a_standbys_own_address_is_refused_as_such():
    message = refusal(f"hdfs://master1.example.com:8020{folder(FAILED)}")
    assert "master1.example.com:8020" in message
    assert "standby" in message.lower()


def test_a_scan_equals_that_of_a_copy_and_can_be_reported(downloaded, tmp_path):
    lines = scan(tmp_path / "remote.jsonl", "hdfs://warehouse/app-logs")
    assert {FAILED, SUCCEEDED, os.environ["FORGOTTEN_OF_ALICE"]} < lines.keys()
    assert lines[FAILED]["scan"]["locations"][0].startswith(f"hdfs://warehouse{folder(FAILED)}")
    assert without_inputs(lines) == without_inputs(scan(tmp_path / "local.jsonl", downloaded))
    report = json.dumps(json.loads(yarndiag("report", "--json", tmp_path / "remote.jsonl")))
    assert lines[FAILED]["root_cause"]["fingerprint"] in report


def test_a_second_scan_opens_no_file(tmp_path):
    first = scan(tmp_path / "scan.jsonl", "hdfs:///app-logs/carol")
    with audit("operator") as commands:
        assert scan(tmp_path / "scan.jsonl", "hdfs:///app-logs/carol", HADOOP_USER_NAME="operator") == first
    assert "listStatus" in commands
    assert "open" not in commands


def test_a_scan_goes_on_past_closed_folders(downloaded, tmp_path):
    out = tmp_path / "scan.jsonl"
    done = run("yarndiag", "scan", "hdfs:///app-logs", "--out", out, status=None, HADOOP_USER_NAME="bob")
    lines = [json.loads(line) for line in out.read_text().splitlines()]
    read = {line["application"]["id"] for line in lines if not line["scan"]["error"]}
    assert {each.name for each in downloaded.glob("carol/logs/*")} <= read
    assert "/app-logs/alice" in done.stderr.decode() + out.read_text()


def test_it_only_reads(tmp_path):
    with audit("operator") as commands:
        for application in (FAILED, os.environ["RUNNING"], os.environ["FORGOTTEN_OF_ALICE"]):
            verdict(application, HADOOP_USER_NAME="operator")
        scan(tmp_path / "scan.jsonl", "hdfs:///app-logs", HADOOP_USER_NAME="operator")
    assert {"open", "listStatus"} <= commands <= {"open", "listStatus", "getfileinfo"}
