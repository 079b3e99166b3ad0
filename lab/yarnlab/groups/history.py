"""A log folder of years past, made of the recordings in testdata/: two users, three layouts and both formats."""

import shutil
from pathlib import Path

TESTDATA = Path("/opt/testdata")
HISTORY = Path("/srv/history/app-logs")


def lay_out() -> None:
    for i, recorded in enumerate(sorted(TESTDATA.glob("recorded/*/aggregated/application_*"))):
        parent = "carol/logs" if i % 2 else f"etl/bucket-logs-tfile/{recorded.name[-4:]}"
        shutil.copytree(recorded, HISTORY / parent / recorded.name)
    shutil.copytree(TESTDATA / "aggregated/ifile-gz-rolled", HISTORY, dirs_exist_ok=True)
