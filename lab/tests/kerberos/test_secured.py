"""A cluster that wants a ticket for HDFS and for its web services, which speak only HTTPS."""

import os
import shutil
from pathlib import Path

import pytest
from gateway import cause, configuration, refusal, run, scan, split, verdict, without_inputs

from yarnlab.groups.applications import STILL_WAITING
from yarnlab.groups.kerberos import AUTHORITY

FAILED, RUNNING = os.environ["FAILED"], os.environ["RUNNING"]
RESOURCEMANAGER, NODEMANAGER = "master1.example.com:8090", "worker1.example.com:8044"
ADDRESS = f"hdfs://master1.example.com:8020/app-logs/etl/bucket-logs-ifile/{FAILED[-4:]}/{FAILED}"


@pytest.mark.parametrize("url", [f"{RESOURCEMANAGER}/ws/v1/cluster/apps", f"{NODEMANAGER}/ws/v1/node/containers"])
def test_the_web_services_refuse_a_stranger(url):
    assert run("curl", "--silent", "--include", f"https://{url}").stdout.startswith(b"HTTP/1.1 401")


def test_a_finished_application_is_read_with_the_ticket(failed_dump, tmp_path):
    found = verdict(FAILED)
    assert (found["application"]["name"], found["outcome"], found["warnings"]) == ("stock-totals", "failed", [])
    assert cause(found) == cause(verdict(stdin=failed_dump))
    assert split(tmp_path / "by-id", FAILED) == split(tmp_path / "from-dump", stdin=failed_dump)


def test_a_running_application_is_read_with_the_ticket(tmp_path):
    assert verdict(RUNNING)["outcome"] == "running"
    logs = split(tmp_path / "logs", RUNNING)
    node = Path("/srv/yarn/logs", RUNNING)
    assert logs.keys() == {str(file.relative_to(node)) for file in node.glob("*/*")}
    assert any(STILL_WAITING.encode() in text for text in logs.values())


def test_a_scan_equals_that_of_a_copy(downloaded, tmp_path):
    lines = scan(tmp_path / "remote.jsonl", "hdfs:///app-logs")
    assert lines[FAILED]["outcome"] == "failed"
    assert without_inputs(lines) == without_inputs(scan(tmp_path / "local.jsonl", downloaded))


@pytest.mark.parametrize("input", [FAILED, RUNNING, ADDRESS], ids=["finished", "running", "address"])
def test_without_a_ticket_it_says_kinit(input, tmp_path):
    assert "kinit" in refusal(input, KRB5CCNAME=f"FILE:{tmp_path}/none")


def test_a_ticket_in_the_default_cache_is_found():
    default = Path(f"/tmp/krb5cc_{os.getuid()}")
    try:
        run("kinit", "-kt", "/etc/security/keytabs/etl.keytab", "etl", KRB5CCNAME=None)
        assert verdict(FAILED, KRB5CCNAME=None) == verdict(FAILED)
    finally:
        # Spark's executors would find it too.
        default.unlink()


def test_without_a_ticket_a_scan_says_kinit(tmp_path):
    out = tmp_path / "scan.jsonl"
    assert "kinit" in refusal("scan", "hdfs:///app-logs", "--out", out, KRB5CCNAME=f"FILE:{tmp_path}/none")


def test_the_ticket_decides_who_the_user_is(tmp_path):
    cache = f"FILE:{tmp_path}/analyst"
    run("kinit", "-kt", "/etc/security/keytabs/analyst.keytab", "analyst", KRB5CCNAME=cache)
    message = refusal(ADDRESS, KRB5CCNAME=cache)
    assert "denied" in message.lower()
    assert "analyst" in message


def with_truststore(folder, **settings):
    settings = {f"ssl.client.truststore.{key}": value for key, value in settings.items()}
    return configuration(folder / "conf", "ssl-client.xml", settings)


def test_a_certificate_of_an_unknown_authority_is_refused(tmp_path):
    conf = with_truststore(tmp_path, password="hunter2")
    message = refusal(RUNNING, HADOOP_CONF_DIR=conf, SSL_CERT_FILE="/etc/security/tls/stranger.pem")
    assert RESOURCEMANAGER in message
    assert "its certificate is not trusted" in message
    assert "trusted.p12 could not be read" in message
    assert "hunter2" not in message


def test_a_certificate_for_another_host_is_refused(tmp_path):
    # The same daemon, by a name that its certificate lacks.
    settings = {"yarn.resourcemanager.webapp.https.address": "127.0.0.2:8090"}
    message = refusal(RUNNING, HADOOP_CONF_DIR=configuration(tmp_path / "conf", "yarn-site.xml", settings))
    assert "127.0.0.2:8090" in message
    assert "its certificate is for *.example.com, not for 127.0.0.2" in message


def test_the_systems_authorities_are_trusted(tmp_path):
    conf = with_truststore(tmp_path, location="/etc/security/tls/absent.jks")
    roots = Path("/etc/ssl/certs")
    roots.mkdir(parents=True)
    try:
        shutil.copy(AUTHORITY, roots / "ca-certificates.crt")
        assert verdict(RUNNING, HADOOP_CONF_DIR=conf)["outcome"] == "running"
    finally:
        shutil.rmtree(roots.parent)
