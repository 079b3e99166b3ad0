"""Runs scenarios/forms.sh on one cluster, and keeps what it writes and the daemons' logs."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from . import cluster, command, engines, sandbox


def main() -> int:
    parser = argparse.ArgumentParser(prog="lab/forms", description="Records daemons' logs, web pages and more.")
    parser.add_argument("--work", type=Path, default=command.WORK, help="as for lab/run (default: %(default)s)")
    work = parser.parse_args().work.resolve()
    opt = command.prepare(work)
    out = work / "out/forms"
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    status = sandbox.run(["python3", "-m", "yarnlab.forms"], opt, out, work)
    print(f"the recordings are in {out}")
    return status


def record() -> int:
    """Runs in the sandbox."""
    logs = Path("/out/daemons")
    logs.mkdir()
    cluster.start("forms", logs)
    shutil.copytree("/opt/jobs", Path.home(), dirs_exist_ok=True)
    script = ["timeout", "1800", "bash", "/opt/lab/scenarios/forms.sh"]
    return subprocess.run(script, env=engines.environment("spark-3.5"), check=False).returncode


if __name__ == "__main__":
    sys.exit(record())
