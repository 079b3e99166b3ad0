"""The command line: picks scenarios, and shares them out among sandboxes."""

import argparse
import dataclasses
import fnmatch
import json
import os
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from . import proof, sandbox, scenario, software
from .scenario import Scenario

SCENARIOS_PER_CLUSTER = 10
PROGRAMS = ("bwrap", "javac", "mvn", "curl", "pgrep")
ONLY_FOR_CHECKS = {"pytest", "seaweedfs"}
WORK = Path.home() / ".cache/yarndiag-lab"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="lab/run", description="Records scenarios on a real YARN cluster.")
    parser.add_argument("names", nargs="*", metavar="SCENARIO", help="a name or a glob; none lists them all")
    parser.add_argument("--jobs", type=int, default=1, help="clusters at once; each takes up to 6 GB")
    parser.add_argument(
        "--prove",
        type=Path,
        metavar="YARNDIAG",
        help="rerun those that have a proof, with the fix that this binary prints for their recording",
    )
    parser.add_argument(
        "--work",
        type=Path,
        default=WORK,
        help="the folder for software, cases and logs (default: %(default)s)",
    )
    return parser.parse_args()


def choose(known: dict[str, Scenario], globs: list[str]) -> list[Scenario]:
    for glob in globs:
        if not fnmatch.filter(known, glob):
            sys.exit(f"no scenario is called {glob}; lab/run alone lists them")
    return [known[name] for name in known if any(fnmatch.fnmatch(name, glob) for glob in globs)]


def batches(scenarios: list[Scenario], jobs: int) -> list[list[Scenario]]:
    size = min(SCENARIOS_PER_CLUSTER, -(-len(scenarios) // jobs))
    clusters: dict[str, list[Scenario]] = {}
    for each in scenarios:
        clusters.setdefault(each.cluster, []).append(each)
    return [alike[i : i + size] for alike in clusters.values() for i in range(0, len(alike), size)]


def prepare(work: Path) -> dict[str, Path]:
    """Installs the software and builds the jobs, and returns the folders that make up /opt."""
    if os.geteuid() == 0:
        sys.exit("run the lab as a user of its own, not root: a NodeManager signals processes and deletes folders")
    if missing := [program for program in PROGRAMS if not shutil.which(program)]:
        sys.exit(f"install {', '.join(missing)} first: lab/README.md has the command")

    opt = software.install(work, software.NAMES - ONLY_FOR_CHECKS) | {"jobs": work / "jobs"}
    for folder in (work / "out/cases", work / "out/logs", opt["jobs"]):
        folder.mkdir(parents=True, exist_ok=True)
    if sandbox.run(["/opt/lab/jobs/build"], opt, opt["jobs"], work):
        sys.exit("the jobs did not build")
    return opt


def main() -> int:
    args = arguments()
    known = scenario.load()
    if not args.names:
        print("\n".join(known))
        return 0
    chosen = choose(known, args.names)
    if args.prove:
        chosen = [proof.mended(each, args.prove.resolve()) for each in chosen if each.proof is not None]
        if not chosen:
            sys.exit("none of these scenarios has a proof")
    work = args.work.resolve()
    out = work / "out"
    opt = prepare(work)

    statuses: list[int] = []

    def record(batch: list[Scenario]) -> None:
        # Ctrl-C ends the sandboxes before this thread hears of it.
        if -signal.SIGINT in statuses:
            return
        fields = json.dumps([dataclasses.asdict(each) for each in batch])
        statuses.append(sandbox.run(["python3", "-m", "yarnlab.recording", fields], opt, out, work))

    with ThreadPoolExecutor(args.jobs) as pool:
        list(pool.map(record, batches(chosen, args.jobs)))
    print(f"cases are in {out / 'cases'}, and the logs of the lab and of failed recordings in {out / 'logs'}")
    return int(any(statuses))
