"""Runs commands as the user of a gateway would, for the tests of every group."""

import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager

# Ends a command that hangs. No test passes or fails by its speed.
HANG_SECONDS = 600


def environment(program, variables):
    """A variable that is None is unset. Unless PATH is given, yarndiag finds no `yarn` that could hide its faults."""
    folders = [
        folder for folder in os.get_exec_path() if program != "yarndiag" or not shutil.which("yarn", path=folder)
    ]
    chosen = os.environ | {"PATH": os.pathsep.join(folders)} | variables
    return {name: str(value) for name, value in chosen.items() if value is not None}


def run(*command, status=0, stdin=b"", **variables):
    chosen = environment(command[0], variables)
    done = subprocess.run(command, input=stdin, capture_output=True, env=chosen, timeout=HANG_SECONDS, check=False)
    if status is not None:
        assert done.returncode == status, f"{command}\n{done.stderr.decode()[-4000:]}\n{done.stdout.decode()[:2000]}"
    return done


def yarndiag(*arguments, **options):
    return run("yarndiag", *arguments, **options).stdout


def verdict(*arguments, **options):
    return json.loads(yarndiag("--json", *arguments, **options))


def refusal(*arguments, **variables):
    """The message of a command that must exit with 2 and print no result."""
    done = run("yarndiag", *arguments, status=2, **variables)
    assert done.stdout == b""
    assert b"Usage:" not in done.stderr
    return done.stderr.decode()


@contextmanager
def following(application, *options):
    """`yarndiag --follow --json`, which tells what happens on its standard error."""
    command = ["yarndiag", "--follow", "--json", application, *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, **pipes, text=True, env=environment("yarndiag", {})) as process:
        guard = threading.Timer(HANG_SECONDS, process.kill)
        guard.start()
        try:
            yield process
        finally:
            guard.cancel()
            process.kill()


def tells(process, text):
    """Reads the standard error up to a line with the text. False if it ends without one."""
    return any(text in line for line in process.stderr)


def cause(verdict):
    """What must be the same from whichever source the logs came."""
    found = verdict["root_cause"]
    best = found["evidence"][0]
    return found["fingerprint"], found["title"], best["container"], best["log_type"], best["line"], best["text"]


def without_inputs(value):
    """A verdict or a scan's line, but for where its files lay and when they were put there."""
    if isinstance(value, list):
        return [without_inputs(each) for each in value]
    if not isinstance(value, dict):
        return value
    # Logs that state no time are given that of their files.
    if value.get("modified") == f"{value.get('time')}Z":
        value = value | {"time": None}
    dropped = ("input", "locations", "modified", "stamp")
    return {key: without_inputs(each) for key, each in value.items() if key not in dropped}


def scan(out, *arguments, **variables):
    """The lines, by application."""
    yarndiag("scan", *arguments, "--out", out, **variables)
    lines = [json.loads(line) for line in out.read_text().splitlines()]
    by_id = {line["application"]["id"]: line for line in lines}
    assert len(by_id) == len(lines)
    return by_id


def split(out, *arguments, **options):
    """The bytes of every log, by container and name."""
    yarndiag("split", *arguments, "--out", out, **options)
    logs = {str(file.relative_to(out)): file.read_bytes() for file in out.rglob("*") if file.is_file()}
    assert logs
    return logs


def configuration(folder, file, settings):
    """A copy of HADOOP_CONF_DIR with more settings, which override the others."""
    if "HADOOP_CONF_DIR" in os.environ:
        shutil.copytree(os.environ["HADOOP_CONF_DIR"], folder)
    folder.mkdir(exist_ok=True)
    path = folder / file
    text = path.read_text() if path.exists() else "<configuration></configuration>"
    more = "".join(f"<property><name>{key}</name><value>{value}</value></property>" for key, value in settings.items())
    path.write_text(text.replace("</configuration>", f"{more}</configuration>"))
    return folder
