"""Submits the applications that the tests ask about, and waits for their states."""

import json
import subprocess
from pathlib import Path
from typing import Any

from ..daemons import Daemons

JOBS = "/opt/lab/jobs/mapreduce"
# What the running application's task writes to its standard error, and nothing else does.
STILL_WAITING = "still waiting for the ledger"


class ResourceManager:
    def __init__(self, address: str, daemons: Daemons) -> None:
        self.address = address
        self.daemons = daemons

    def call(self, path: str, *options: str, user: str = "etl") -> Any:  # noqa: ANN401
        url = f"{self.address}/ws/v1/cluster/{path}?user.name={user}"
        curl = ["curl", "--silent", "--show-error", "--fail", "--negotiate", "--user", ":", url, *options]
        reply = subprocess.run(curl, env=self.daemons.environment, stdout=subprocess.PIPE, check=True).stdout
        return json.loads(reply or "null")

    def submit_command(self, name: str, command: str, queue: str = "default", user: str = "etl") -> None:
        """An application whose master is a shell command."""
        application = {
            "application-id": self.call("apps/new-application", "-X", "POST", user=user)["application-id"],
            "application-name": name,
            "queue": queue,
            "max-app-attempts": 1,
            "am-container-spec": {"commands": {"command": f"{command} 2> <LOG_DIR>/stderr"}},
            "resource": {"memory": 1536, "vCores": 1},
        }
        self.call("apps", "-H", "Content-Type: application/json", "-d", json.dumps(application), user=user)

    def submit_job(self, name: str, mapper: str, queue: str = "default") -> None:
        """A MapReduce job of one task."""
        settings = {
            "mapreduce.job.name": name,
            "mapreduce.job.queuename": queue,
            "mapreduce.job.maps": 1,
            "mapreduce.job.reduces": 0,
            "mapreduce.map.maxattempts": 1,
            "mapreduce.map.speculative": "false",
            "mapreduce.task.timeout": 0,
            "mapreduce.task.stuck.timeout-ms": 0,
        }
        (streaming,) = Path("/opt/hadoop/tools").glob("*.jar")
        command = ["hadoop", "jar", str(streaming), *(f"-D{key}={value}" for key, value in settings.items())]
        command += ["-files", f"{JOBS}/mapper.py", "-background", "-mapper", mapper]
        self.daemons.finish(f"submit-{name}", *command, "-input", "stock.csv", "-output", name)

    def await_report(self, name: str, field: str, text: str) -> str:
        """Waits until that field of the application's report holds the text, and returns its id."""

        def found() -> list[str]:
            reports = (self.call("apps")["apps"] or {}).get("app", [])
            return [app["id"] for app in reports if app["name"] == name and text in app.get(field, "")]

        self.daemons.await_that(f"the {field} of {name} is {text}", lambda: bool(found()))
        return found()[0]

    def await_logs(self, name: str) -> str:
        return self.await_report(name, "logAggregationStatus", "SUCCEEDED")

    def run_jobs(self) -> dict[str, str]:
        """Leaves a failed, a succeeded and a running job. The last fills its queue's share for masters."""
        self.submit_job("stock-totals", "mapper.py")
        self.submit_job("stock-copy", "cat")
        script = Path("/srv/ledger.sh")
        script.write_text(f"echo {STILL_WAITING} >&2; exec sleep infinity\n")
        self.submit_job("ledger", f"bash {script}", queue="reports")
        running = self.await_report("ledger", "state", "RUNNING")
        logs = Path("/srv/yarn/logs", running)
        self.daemons.await_that(
            "the task of ledger runs", lambda: any(STILL_WAITING in log.read_text() for log in logs.glob("*/stderr"))
        )
        return {
            "FAILED": self.await_logs("stock-totals"),
            "SUCCEEDED": self.await_logs("stock-copy"),
            "RUNNING": running,
        }


def fill_hdfs(daemons: Daemons, history: Path) -> None:
    """Gives HDFS the jobs' input and the logs of earlier years."""
    script = f"""
        hadoop fs -mkdir -p /user/etl
        hadoop fs -put {JOBS}/stock.csv & hadoop fs -put -d {history} /
        wait $!
        hadoop fs -chmod 1777 /app-logs
    """
    daemons.finish("fill", "bash", "-ec", script)
