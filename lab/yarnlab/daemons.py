"""Starts servers, each with a log and a pid file, waits for them and stops them. Runs in the sandbox."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

# Far more than an idle machine needs: only a fault should reach it.
PATIENCE_SECONDS = 400


class Daemons:
    def __init__(self, logs: Path, environment: dict[str, str]) -> None:
        self.logs = logs
        self.environment = environment
        self.running: dict[str, subprocess.Popen[bytes]] = {}

    def start(self, name: str, *command: str) -> None:
        self.running[name] = self.spawn(name, *command)
        pid_file(name).write_text(str(self.running[name].pid))

    def finish(self, name: str, *command: str) -> None:
        if self.spawn(name, *command).wait():
            sys.exit(f"the cluster did not start: see {self.logs.name}/{name}.log")

    def spawn(self, name: str, *command: str) -> subprocess.Popen[bytes]:
        with (self.logs / f"{name}.log").open("w") as log:
            return subprocess.Popen(command, env=self.environment, stdout=log, stderr=log, start_new_session=True)

    def await_line(self, name: str, line: str) -> None:
        log = self.logs / f"{name}.log"
        self.await_that(f'{log.name} says "{line}"', lambda: line in log.read_text(errors="replace"))

    def await_that(self, what: str, condition: Callable[[], bool]) -> None:
        """Gives up at once if a daemon ends."""

        def holds() -> bool:
            for name, daemon in self.running.items():
                if daemon.poll() is not None:
                    sys.exit(f"the cluster did not start: see {self.logs.name}/{name}.log")
            return condition()

        if not wait_until(holds, PATIENCE_SECONDS):
            sys.exit(f"gave up waiting until {what}: see the logs in {self.logs.name}")


def pid_file(name: str) -> Path:
    return Path("/srv", f"{name}.pid")


def kill(pid: int) -> None:
    """Returns when the process has closed its sockets. It need not be a child of this one."""
    os.kill(pid, signal.SIGKILL)

    def gone() -> bool:
        # The main thread is a zombie before the others have ended.
        try:
            status = Path(f"/proc/{pid}/status").read_text()
        except (FileNotFoundError, ProcessLookupError):
            return True
        return "State:\tZ" in status and "Threads:\t1\n" in status

    if not wait_until(gone, PATIENCE_SECONDS):
        sys.exit(f"process {pid} did not end")


def wait_until(condition: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.5)
    return True
