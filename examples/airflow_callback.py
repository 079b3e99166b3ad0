"""Puts yarndiag's verdict in the log of an Airflow task that failed, and stops retries that can't help."""

from __future__ import annotations

import json
import logging
import re
import subprocess
from collections import deque
from collections.abc import MutableMapping
from typing import Any

import structlog
from airflow.sdk import Context, RetryDecision, RetryPolicy

log = logging.getLogger("airflow.task")
APPLICATION = re.compile(r"application_\d+_\d+")
# What follows these words in the Spark provider's error is the end of spark-submit's output.
QUOTED_OUTPUT = "\nLast spark-submit output:\n"
KEPT_LINES = 100_000
TIMEOUT_SECONDS = 120


class ClientOutput:
    """A structlog processor that keeps the end of spark-submit's output, and the application that it named last."""

    def __init__(self) -> None:
        self.lines: deque[str] = deque(maxlen=KEPT_LINES)
        self.application: str | None = None

    def __call__(self, logger: object, level: str, event: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
        if str(event.get("logger")).endswith(".SparkSubmitHook"):
            self.keep(str(event.get("event")))
        return event

    def keep(self, text: str) -> None:
        self.lines.append(text)
        if found := APPLICATION.findall(text):
            self.application = found[-1]


def keep_output(context: Context) -> None:
    """The `on_execute_callback`. The Spark provider logs all of the output, but its error may hold only 20 lines."""
    take_output()
    # Loggers that already exist share this list, so it is changed in place. Its last processor writes the line.
    structlog.get_config()["processors"].insert(-1, ClientOutput())


def take_output() -> ClientOutput:
    """Stops keeping the output, and returns what was kept."""
    processors = structlog.get_config()["processors"]
    for processor in processors:
        if isinstance(processor, ClientOutput):
            processors.remove(processor)
            return processor
    return ClientOutput()


class VerdictPolicy(RetryPolicy):
    """Logs the verdict on each failure. With `stop_retries=False` it does nothing else."""

    def __init__(self, stop_retries: bool = True) -> None:
        self.stop_retries = stop_retries

    def evaluate(
        self, exception: BaseException, try_number: int, max_tries: int, context: Context | None = None
    ) -> RetryDecision:
        try:
            verdicts = diagnose(exception)
            log.info("yarndiag's verdict:\n%s", yarndiag(["-"], verdicts))
        except (OSError, subprocess.TimeoutExpired) as problem:
            log.warning("yarndiag gave no verdict: %s", problem)
            return RetryDecision.default()
        cause = lasting_cause(verdicts)
        if cause and self.stop_retries:
            return RetryDecision.fail(f"yarndiag says that a rerun is unlikely to help: {cause}")
        return RetryDecision.default()


def diagnose(error: BaseException) -> str:
    """Returns the JSON of the verdict on the task's output, its error and the application that they name."""
    output = take_output()
    output.keep(str(error).partition(QUOTED_OUTPUT)[0] if output.lines else str(error))
    text = "\n".join(output.lines) + "\n"
    if output.application:
        try:
            return yarndiag(["--json", output.application, "-", "--app", output.application], text)
        except ChildProcessError as problem:
            log.warning("yarndiag could not read %s from the cluster: %s", output.application, problem)
    return yarndiag(["--json", "-"], text)


def lasting_cause(verdicts: str) -> str | None:
    """Returns the cause's title if the job failed, and a rerun would fail in the same way."""
    verdict, end = json.JSONDecoder().raw_decode(verdicts)
    cause, is_only_verdict = verdict["root_cause"], not verdicts[end:].strip()
    is_certain = is_only_verdict and verdict["outcome"] == "failed" and cause and cause["confidence"] != "low"
    return str(cause["title"]) if is_certain and cause["retryable"] is False else None


def yarndiag(arguments: list[str], text: str) -> str:
    run = subprocess.run(
        ["yarndiag", *arguments],
        input=text,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=TIMEOUT_SECONDS,
        check=False,
    )
    if run.returncode:
        raise ChildProcessError(f"it ended with status {run.returncode}: {run.stderr.strip()}")
    return run.stdout
