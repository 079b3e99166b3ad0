"""A cluster with Kerberos, SPNEGO, HTTPS alone and encrypted HDFS traffic. It aggregates logs as IFiles."""

from .. import cluster
from ..cluster import DAEMONS
from . import LOGS
from .applications import ResourceManager, fill_hdfs
from .history import HISTORY

AUTHORITY = "/etc/security/tls/ca.pem"


def start() -> dict[str, str]:
    daemons = cluster.prepare("https", LOGS)
    daemons.finish("certificates", "/opt/lab/conf/make-certificates")
    # In the place of the jar that lab/run builds with all the jobs.
    daemons.finish("node", "javac", "-d", "/srv/web", "/opt/lab/jobs/node/SecureIOUtils.java")
    daemons.environment["CURL_CA_BUNDLE"] = AUTHORITY
    daemons.finish("format", "hadoop", DAEMONS["namenode"], "-format")
    for name in ("namenode", "datanode", "resourcemanager"):
        daemons.start(name, "hadoop", DAEMONS[name])
    daemons.await_line("datanode", "Successfully sent block report")
    daemons.start("nodemanager", "hadoop", DAEMONS["nodemanager"])
    fill_hdfs(daemons, HISTORY)
    cluster.await_workers(daemons)
    applications = ResourceManager("https://master1.example.com:8090", daemons).run_jobs()
    return applications | {"CURL_CA_BUNDLE": AUTHORITY}
