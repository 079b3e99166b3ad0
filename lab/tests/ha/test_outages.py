"""Daemons go down one after another, and stay down."""

import json
import os
import signal

import pytest
from gateway import cause, following, refusal, run, tells, verdict

from yarnlab import daemons

FAILED = os.environ["FAILED"]
ADDRESS = f"hdfs://warehouse/app-logs/etl/bucket-logs-tfile/{FAILED[-4:]}/{FAILED}"


def stop(*names):
    for name in names:
        if daemons.pid_file(name).exists():
            daemons.kill(int(daemons.pid_file(name).read_text()))
            daemons.pid_file(name).unlink()


@pytest.fixture(scope="module", autouse=True)
def expected(local):
    return cause(verdict(local(FAILED)))


def test_the_first_of_each_pair_takes_connections_and_never_answers(expected):
    for name in ("nn1", "rm1"):
        os.kill(int(daemons.pid_file(name).read_text()), signal.SIGSTOP)
    found = verdict(FAILED)
    assert (found["application"]["name"], found["partial"], cause(found)) == ("stock-totals", False, expected)


def test_the_first_of_each_pair_is_down(expected):
    stop("nn1", "rm1")
    found = verdict(FAILED)
    assert (found["application"]["name"], found["partial"], cause(found)) == ("stock-totals", False, expected)


def test_a_running_applications_nodemanager_is_down():
    with following(os.environ["RUNNING"]) as process:
        assert tells(process, "is RUNNING")
        stop("nodemanager")
        assert tells(process, "the NodeManager at worker1.example.com:8042")
        assert process.poll() is None
    found = verdict(os.environ["RUNNING"])
    assert (found["outcome"], found["partial"]) == ("running", True)
    assert any("worker1.example.com:8042" in warning for warning in found["warnings"])


def test_both_resourcemanagers_are_down(expected):
    stop("rm1", "rm2")
    found = verdict(FAILED)
    assert (found["outcome"], cause(found)) == ("failed", expected)
    warnings = " ".join(found["warnings"])
    assert "master1.example.com:8088" in warnings
    assert "master2.example.com:8088" in warnings


def test_the_datanode_is_down():
    stop("datanode")
    done = run("yarndiag", "--json", ADDRESS, status=None)
    assert done.returncode == 2 or json.loads(done.stdout)["partial"]
    message = (done.stderr + done.stdout).decode()
    assert ADDRESS in message
    assert "no DataNode gave its bytes (asked: worker1.example.com:9866)" in message


def test_both_namenodes_are_down():
    stop("nn1", "nn2")
    message = refusal(ADDRESS)
    assert ADDRESS in message
    assert "NameNode" in message
