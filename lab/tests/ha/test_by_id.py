"""`yarndiag application_…`, where the first NameNode and the first ResourceManager are standbys."""

import json
import os
from pathlib import Path

import pytest
from gateway import cause, configuration, refusal, run, split, verdict, yarndiag

from yarnlab.groups.applications import STILL_WAITING

FAILED, SUCCEEDED, RUNNING, STUCK = (os.environ[name] for name in ("FAILED", "SUCCEEDED", "RUNNING", "STUCK"))
NODE_LOGS = Path("/srv/yarn/logs", RUNNING)


def test_the_first_of_each_pair_is_a_standby():
    assert run("hdfs", "haadmin", "-getServiceState", "nn1").stdout.strip() == b"standby"
    info = run("curl", "--silent", "http://master1.example.com:8088/ws/v1/cluster/info").stdout
    assert json.loads(info)["clusterInfo"]["haState"] == "STANDBY"


def test_a_failed_application_has_the_cause_that_yarn_logs_gives(failed_dump):
    found = verdict(FAILED)
    assert (found["outcome"], found["partial"], found["warnings"]) == ("failed", False, [])
    assert "invalid literal for int()" in found["root_cause"]["title"]
    assert cause(found) == cause(verdict(stdin=failed_dump))


def test_the_resourcemanager_adds_what_the_logs_lack():
    application = verdict(FAILED)["application"]
    assert (application["id"], application["name"], application["user"]) == (FAILED, "stock-totals", "etl")


def test_exit_code_tells_of_the_failure():
    assert yarndiag("--exit-code", FAILED, status=1).startswith(b"FAILED")


def test_split_gives_the_bytes_that_yarn_logs_gives(failed_dump, local, tmp_path):
    logs = split(tmp_path / "by-id", FAILED)
    assert logs == split(tmp_path / "from-files", local(FAILED))
    assert logs == split(tmp_path / "from-dump", stdin=failed_dump)


@pytest.mark.parametrize("command", [["ls", "--json"], ["cat"], ["cat", "--am", "--log-type", "syslog"]], ids=" ".join)
def test_ls_and_cat_print_the_same_as_for_the_aggregated_files(command, local):
    expected = yarndiag(*command, local(FAILED))
    assert b"container_" in expected
    assert yarndiag(*command, FAILED) == expected


def test_a_succeeded_application_has_no_cause():
    found = verdict(SUCCEEDED)
    assert (found["outcome"], found["root_cause"], found["partial"]) == ("succeeded", None, False)


def test_an_id_can_be_the_baseline():
    assert verdict(FAILED, "--baseline", SUCCEEDED)["baseline"]["application"]["id"] == SUCCEEDED


def test_a_running_application_is_read_from_its_nodemanager(tmp_path):
    found = verdict(RUNNING)
    assert (found["outcome"], found["root_cause"]) == ("running", None)
    logs = split(tmp_path / "logs", RUNNING)
    assert any(STILL_WAITING.encode() in text for text in logs.values())
    on_disk = {str(file.relative_to(NODE_LOGS)): file.read_bytes() for file in NODE_LOGS.glob("*/*")}
    assert logs.keys() == on_disk.keys()
    for name, text in logs.items():
        # Only these still grow.
        assert on_disk[name].startswith(text) and text if name.endswith("syslog") else on_disk[name] == text, name


def test_a_stuck_application_is_explained_with_its_queues_numbers():
    found = verdict(STUCK)
    assert (found["outcome"], found["root_cause"]["pattern"]) == ("stuck", "yarn.master-share-used-up")
    details = " ".join(detail["text"] for detail in found["root_cause"]["details"])
    # The running job holds 1536 MB for its master and 1024 MB for its task, of the node's 8192 MB.
    for numbers in ("1 active and 1 waiting", "1536 MB", "2560 MB", "8192 MB"):
        assert numbers in details


@pytest.mark.parametrize("name", ["FORGOTTEN", "FORGOTTEN_OF_ALICE"])
def test_a_forgotten_application_is_found_in_the_log_folder(name, local):
    application = os.environ[name]
    asked = run("curl", "--silent", f"http://master2.example.com:8088/ws/v1/cluster/apps/{application}").stdout
    assert b"NotFoundException" in asked
    found = verdict(application)
    assert "tariffs" in found["root_cause"]["title"]
    assert cause(found) == cause(verdict(local(application)))


@pytest.mark.parametrize("layout", ["carol/logs/*", "etl/bucket-logs-ifile/0007/*"])
def test_old_applications_are_found_in_the_older_layout_and_as_ifiles(layout, downloaded, tmp_path):
    folder = min(downloaded.glob(layout))
    assert split(tmp_path / "by-id", folder.name) == split(tmp_path / "from-files", folder)


def test_an_unknown_id_is_refused_with_the_places_that_were_asked():
    unknown = f"{FAILED[:-4]}0999"
    message = refusal(unknown)
    assert unknown in message
    assert "master2.example.com:8088" in message
    assert "/app-logs" in message


def test_the_log_folder_comes_from_the_configuration():
    assert "/elsewhere" in refusal(os.environ["FORGOTTEN"], LOG_FOLDER="/elsewhere")


def test_logs_that_the_user_may_not_read_leave_the_resourcemanagers_word_and_a_warning():
    found = verdict(FAILED, HADOOP_USER_NAME="bob")
    assert (found["outcome"], found["partial"]) == ("failed", True)
    assert any("denied" in warning.lower() and "/app-logs" in warning for warning in found["warnings"])


def test_an_owner_finds_a_forgotten_application_among_folders_that_are_closed_to_her():
    assert "tariffs" in verdict(os.environ["FORGOTTEN_OF_ALICE"], HADOOP_USER_NAME="alice")["root_cause"]["title"]


def test_a_standby_that_is_the_only_known_resourcemanager_still_leaves_the_logs(tmp_path, local):
    conf = configuration(tmp_path / "conf", "yarn-site.xml", {"yarn.resourcemanager.ha.rm-ids": "rm1"})
    assert cause(verdict(FAILED, HADOOP_CONF_DIR=conf)) == cause(verdict(local(FAILED)))


def test_a_user_who_may_not_view_the_application_still_gets_the_logs_that_hdfs_allows():
    url = f"http://master2.example.com:8088/ws/v1/cluster/apps/{FAILED}/appattempts?user.name=operator"
    assert json.loads(run("curl", "--silent", url).stdout)["appAttempts"]["appAttempt"][0]["containerId"] == ""
    found = verdict(FAILED, HADOOP_USER_NAME="operator")
    assert (found["partial"], found["warnings"], cause(found)) == (False, [], cause(verdict(FAILED)))


def test_a_running_application_that_the_user_may_not_view_is_partial_and_says_why():
    found = verdict(RUNNING, HADOOP_USER_NAME="operator")
    assert (found["outcome"], found["partial"]) == ("running", True)
    assert "does not let this caller view the application" in " ".join(found["warnings"])


def test_the_nodemanagers_redirect_for_a_container_that_it_lacks_is_no_failure():
    container = f"{FAILED.replace('application', 'container')}_01_000001"
    url = f"http://worker1.example.com:8042/ws/v1/node/containers/{container}/logs?user.name=etl"
    assert b" 307 " in run("curl", "--silent", "--include", url).stdout
    (warning,) = verdict(FAILED, LOG_FOLDER="/elsewhere")["warnings"]
    assert warning.endswith("/elsewhere holds no logs of it")


def test_yarns_own_command_reads_another_store_and_passes_a_closed_web_interface(tmp_path):
    closed = {f"yarn.resourcemanager.webapp.address.rm{n}": f"master{n}.example.com:1" for n in (1, 2)}
    conf = configuration(tmp_path / "conf", "yarn-site.xml", closed)
    folder = "webhdfs://master2.example.com:9870/app-logs"
    found = verdict(FAILED, HADOOP_CONF_DIR=conf, LOG_FOLDER=folder, PATH=os.environ["PATH"])
    assert [warning.endswith("was run instead") for warning in found["warnings"]] == [True, True], found["warnings"]
    assert (found["application"]["name"], found["partial"]) == ("stock-totals", False)
    assert cause(found) == cause(verdict(FAILED))
