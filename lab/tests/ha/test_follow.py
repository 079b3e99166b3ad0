"""`yarndiag --follow`, from an application's submission to its end."""

import json
import os
from pathlib import Path

from gateway import cause, following, tells, verdict

from yarnlab.daemons import Daemons
from yarnlab.groups import LOGS
from yarnlab.groups.applications import ResourceManager

RELEASE = Path("/srv/release")
SCRIPT = f"""
seq 100000 >&2
sleep 5
python3 -c 'import tariffs'
until [ -e {RELEASE} ]; do sleep 0.2; done
exit 1
"""


def test_the_cause_is_told_before_the_end_and_the_verdict_after_it():
    Path("/srv/tariffs.sh").write_text(SCRIPT)
    manager = ResourceManager("http://master2.example.com:8088", Daemons(LOGS, dict(os.environ)))
    manager.submit_command("tariffs", "bash /srv/tariffs.sh")
    application = manager.await_report("tariffs", "state", "ACCEPTED")
    with following(application, "--exit-code") as process:
        assert tells(process, "No module named 'tariffs'")
        assert process.poll() is None
        RELEASE.touch()
        found = json.load(process.stdout)
        assert process.wait() == 1
    assert (found["outcome"], found["partial"], cause(found)) == ("failed", False, cause(verdict(application)))
