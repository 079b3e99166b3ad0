"""`GROUP COMMAND…` starts the group's servers, and runs the command as their user."""

import os
import subprocess
import sys

from . import LOGS, ha, history, kerberos, s3

GROUPS = {"ha": ha.start, "kerberos": kerberos.start, "s3": s3.start}


def main() -> int:
    group, *command = sys.argv[1:]
    LOGS.mkdir()
    history.lay_out()
    variables = GROUPS[group]()
    environment = os.environ | variables
    environment["PATH"] = f"/out/bin:{environment['PATH']}"
    environment["PYTHONPATH"] = "/opt/lab:/opt/pytest"
    if command[0] == "pytest":
        command = [sys.executable, "-B", "-m", *command]
    return subprocess.run(command, env=environment, check=False).returncode


sys.exit(main())
