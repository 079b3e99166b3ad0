"""Airflow callbacks that put yarndiag's verdict in the log of a task that failed."""

from __future__ import annotations

import logging
import re
import subprocess
from collections import deque
from collections.abc import Mapping
from typing import Any

log = logging.getLogger("airflow.task")
APPLICATION = re.compile(r"application_\d+_\d+")
KEPT_LINES = 100_000
TIMEOUT_SECONDS = 120


class Output:
    """The end of a client's output, and the application that it named last."""

    def __init__(self) -> None:
        self.lines: deque[str] = deque(maxlen=KEPT_LINES)
        self.application: str | None = None

    def keep(self, line: str) -> str:
        self.lines.append(line)
        if found := APPLICATION.search(line):
            self.application = found[0]
        return line


def keep_output(context: Mapping[str, Any]) -> None:
    """Listens to a SparkSubmitOperator, whose provider has no public way to the id or to the output."""
    task = context["task"]
    is_spark = any(kind.__name__ == "SparkSubmitOperator" for kind in type(task).__mro__)
    if not (is_spark and hasattr(task, "_get_hook")):
        return
    get_hook, output = task._get_hook, Output()

    def get_listening_hook() -> object:
        hook = get_hook()
        if process := getattr(hook, "_process_spark_submit_log", None):
            hook._process_spark_submit_log = lambda lines: process(map(output.keep, lines))
        return hook

    task._get_hook, task.yarndiag_output = get_listening_hook, output


def explain_failure(context: Mapping[str, Any]) -> None:
    """Never raises, so the task's own error stays the only one."""
    try:
        output = getattr(context.get("task"), "yarndiag_output", None) or Output()
        if not output.lines:
            for line in str(context.get("exception") or "").splitlines(keepends=True):
                output.keep(line)
        text, application = "".join(output.lines), output.application
        if not (application and explain([application, "-", "--app", application], text)) and text:
            explain(["-"], text)
    except Exception as problem:  # noqa: BLE001
        log.warning("yarndiag could not be run: %s", problem)


def explain(arguments: list[str], text: str) -> bool:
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
        log.warning("yarndiag gave no verdict (status %s): %s", run.returncode, run.stderr.strip())
    else:
        log.info("yarndiag's verdict:\n%s", run.stdout)
    return run.returncode == 0
