"""HDFS with Kerberos and encrypted transfer: files that their writer never closed, and settings in capitals."""

import os
import shutil
from pathlib import Path

import pytest
from gateway import configuration, run, split, verdict

from yarnlab import LAB

RECORDED = Path("/opt/testdata/aggregated")
APPLICATION = "application_1700000000000_0007"
REMOTE = "hdfs:///user/etl/left-open"


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    """A local folder whose files are open in `REMOTE`."""
    folder = tmp_path_factory.mktemp("left-open")
    (tfile,) = RECORDED.glob(f"tfile-lzo/**/{APPLICATION}/*")
    (folder / "tfile").mkdir()
    shutil.copy(tfile, folder / f"tfile/{tfile.name}.tmp")
    (unfinished,) = RECORDED.glob(f"ifile-gz-unfinished/**/{APPLICATION}")
    shutil.copytree(unfinished, folder / "appended")
    log = folder / "blocks/container_1700000000000_0007_01_000001/stdout"
    log.parent.mkdir(parents=True)
    log.write_bytes(b"".join(b"line %d\n" % n for n in range(130_000)))
    classpath = run("hadoop", "classpath").stdout.decode().strip()
    run("java", "-XX:TieredStopAtLevel=1", "-cp", classpath, LAB / "jobs/hdfs/LeaveOpen.java", folder, REMOTE)
    return folder


@pytest.mark.parametrize("name", ["tfile", "appended", "blocks"])
def test_an_open_file_is_read_as_far_as_it_was_flushed(name, originals, tmp_path):
    assert split(tmp_path / "remote", f"{REMOTE}/{name}") == split(tmp_path / "local", originals / name)
    remote, local = verdict(f"{REMOTE}/{name}"), verdict(originals / name)
    assert (remote["partial"], len(remote["warnings"])) == (local["partial"], len(local["warnings"]))


def test_the_security_settings_may_be_in_capitals(tmp_path):
    capitals = {
        "hadoop.security.authentication": "KERBEROS",
        "hadoop.rpc.protection": "PRIVACY",
        "dfs.data.transfer.protection": "PRIVACY",
    }
    # This file is read last, so its values override those of the others.
    settings = configuration(tmp_path / "conf", "yarn-site.xml", capitals)
    assert verdict(os.environ["FAILED"], HADOOP_CONF_DIR=settings) == verdict(os.environ["FAILED"])
