"""Two NameNodes and two ResourceManagers. Of each pair, the one listed first is the standby."""

import shutil

from .. import LAB, cluster
from ..cluster import DAEMONS
from . import LOGS
from .applications import ResourceManager, fill_hdfs
from .history import HISTORY

MISSING_MODULE = "python3 -c 'import tariffs'"


def start() -> dict[str, str]:
    daemons = cluster.prepare("ha", LOGS)
    for n in (1, 2):
        daemons.start(f"rm{n}", "hadoop", DAEMONS["resourcemanager"], f"-Dyarn.resourcemanager.ha.id=rm{n}")

    def namenode(name: str) -> list[str]:
        return ["hadoop", DAEMONS["namenode"], f"-Ddfs.ha.namenode.id={name}", f"-Ddfs.namenode.name.dir=/srv/{name}"]

    daemons.finish("format", *namenode("nn1"), "-format")
    shutil.copytree("/srv/nn1", "/srv/nn2")
    for name in ("nn1", "nn2"):
        daemons.start(name, *namenode(name))
    daemons.start("datanode", "hadoop", DAEMONS["datanode"])
    # Each of these commands also asks the other daemon of the pair.
    for name in ("nn1", "nn2"):
        daemons.await_line(name, "Starting services required for standby state")
    daemons.finish("activate-nn2", "hdfs", "haadmin", "-transitionToActive", "nn2")
    for name in ("rm1", "rm2"):
        daemons.await_line(name, "Starting Socket Reader #1 for port 8033")
    daemons.finish("activate-rm1", "yarn", "rmadmin", "-transitionToActive", "rm1")
    daemons.await_line("nn2", "BLOCK* processReport")
    fill_hdfs(daemons, HISTORY)
    daemons.start("nodemanager", "hadoop", DAEMONS["nodemanager"])
    cluster.await_workers(daemons)

    # These ResourceManagers share no store, so the second knows nothing that ran under the first.
    first = ResourceManager("http://master1.example.com:8088", daemons)
    first.submit_command("prices", MISSING_MODULE)
    first.submit_command("rates", MISSING_MODULE, user="alice")
    applications = {"FORGOTTEN": first.await_logs("prices"), "FORGOTTEN_OF_ALICE": first.await_logs("rates")}
    daemons.finish("demote-rm1", "yarn", "rmadmin", "-transitionToStandby", "rm1")
    daemons.finish("activate-rm2", "yarn", "rmadmin", "-transitionToActive", "rm2")
    daemons.await_line("rm2", "registered with capability")

    second = ResourceManager("http://master2.example.com:8088", daemons)
    applications |= second.run_jobs()
    second.submit_command("backfill", "true", queue="reports")
    applications["STUCK"] = second.await_report("backfill", "diagnostics", "AM resource limit exceeded")
    return applications | {"HADOOP_CONF_DIR": str(LAB / "conf/gateway"), "CLUSTER_DOMAIN": "example.com"}
