"""spark/scan.py on two executors, which have a delegation token and no ticket."""

import json
import subprocess
from pathlib import Path

import spark_job
from gateway import HANG_SECONDS, run

from yarnlab import daemons
from yarnlab.groups import LOGS

FAULTY = Path(__file__).with_name("faulty-yarndiag")
HUNG = Path("/tmp/hung/pid")


def executor_above(pid):
    while b"CoarseGrainedExecutorBackend" not in Path(f"/proc/{pid}/cmdline").read_bytes():
        pid = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
    return pid


def test_a_killed_executor_and_a_failed_task_lose_and_double_no_line(tmp_path):
    events = tmp_path / "events"
    events.mkdir()
    settings = [
        "spark.executor.instances=2",
        "spark.scheduler.minRegisteredResourcesRatio=1",
        f"spark.scheduler.maxRegisteredResourcesWaitingTime={HANG_SECONDS}s",
        "spark.eventLog.enabled=true",
        f"spark.eventLog.dir=file://{events}",
    ]
    options = [word for setting in settings for word in ("--conf", setting)]
    command = spark_job.command(options, [*spark_job.ROOTS, "--out", "scan", "--batch", "3", "--yarndiag", FAULTY])
    log = LOGS / "spark-killed.log"
    with log.open("w") as file:
        job = subprocess.Popen(command, env=spark_job.environment(), stdout=file, stderr=file)
    try:
        daemons.wait_until(lambda: HUNG.exists() or job.poll() is not None, HANG_SECONDS)
        assert HUNG.exists(), log.read_text()[-4000:]
        daemons.kill(executor_above(int(HUNG.read_text())))
        assert job.wait(HANG_SECONDS) == 0, log.read_text()[-4000:]
    finally:
        job.kill()

    (history,) = events.glob("application_*")
    happened = [json.loads(line) for line in history.read_text().splitlines()]
    ends = [event for event in happened if event["Event"] == "SparkListenerTaskEnd"]
    by_reason = {end["Task End Reason"]["Reason"]: end["Task Info"]["Executor ID"] for end in ends}
    assert by_reason.keys() == {"Success", "ExceptionFailure", "ExecutorLostFailure"}
    removed = {event["Executor ID"] for event in happened if event["Event"] == "SparkListenerExecutorRemoved"}
    assert by_reason["ExecutorLostFailure"] in removed
    assert {"1", "2"} <= {end["Task Info"]["Executor ID"] for end in ends}

    expected = spark_job.scanned_here(tmp_path / "local.jsonl", *spark_job.ROOTS)
    assert len(expected) > 6
    assert not any(json.loads(line)["scan"]["error"] for line in expected)
    assert spark_job.written("scan") == expected


def test_an_existing_output_is_refused_even_where_the_site_allows_overwriting(tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "part-00000").write_text("last year\n")
    options = ["--master", "local", "--conf", "spark.hadoop.validateOutputSpecs=false"]
    command = spark_job.command(options, [*spark_job.ROOTS, "--out", out.as_uri()])
    done = run(*command, status=1, **spark_job.environment())
    assert b"already exists" in done.stdout + done.stderr
    assert {file.name: file.read_text() for file in out.iterdir()} == {"part-00000": "last year\n"}
