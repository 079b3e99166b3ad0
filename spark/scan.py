"""Runs `yarndiag scan` on Spark's executors, and writes its lines. See README.md beside this file."""

from __future__ import annotations

import argparse
import math
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from pyspark import SparkConf, SparkContext, SparkFiles

# Where Spark on YARN puts its copy of the submitter's HADOOP_CONF_DIR, in each container.
SHIPPED_CONF = Path("__spark_conf__/__hadoop_conf__")
# Whatever the site's defaults are: an existing output is refused, and only a task that finished leaves lines.
SAFE_OUTPUT = [
    ("spark.hadoop.validateOutputSpecs", "true"),
    ("spark.hadoop.mapreduce.fileoutputcommitter.algorithm.version", "1"),
]


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Writes a verdict for each application below the roots, one a line.")
    parser.add_argument("roots", nargs="+", metavar="ROOT", help="a folder of logs that every executor can read")
    parser.add_argument("--out", required=True, metavar="FOLDER", help="a new folder for the part files")
    parser.add_argument("--yarndiag", default="yarndiag", metavar="PATH", help="the binary (default: from PATH)")
    parser.add_argument("--batch", type=int, default=200, metavar="N", help="applications in a task (default: 200)")
    for option in ("--since", "--until", "--user"):
        parser.add_argument(option, action="append", default=[], help="as for yarndiag scan")
    parser.add_argument("--failed", action="store_true", help="as for yarndiag scan")
    parser.add_argument("--patterns", type=Path, metavar="DIR", help="a folder on the driver, as for yarndiag scan")
    args = parser.parse_args()
    if args.batch < 1:
        parser.error("--batch must be at least 1")
    if args.patterns and not args.patterns.is_dir():
        parser.error(f"{args.patterns} is not a folder")
    if not shutil.which(args.yarndiag):
        parser.error(f"{args.yarndiag} is not a program: give the binary's path with --yarndiag")
    args.yarndiag = os.path.abspath(str(shutil.which(args.yarndiag)))
    return args


def scan(binary: str, options: list[str], lines: Iterable[bytes] = ()) -> list[bytes]:
    """All that `yarndiag scan` prints. If it fails this raises, so half of its lines never count as all."""
    environment = dict(os.environ)
    if SHIPPED_CONF.is_dir():
        environment["HADOOP_CONF_DIR"] = str(SHIPPED_CONF.absolute())
    stdin = b"".join(line + b"\n" for line in lines)
    done = subprocess.run([binary, "scan", *options], input=stdin, capture_output=True, env=environment, check=False)
    messages = done.stderr.decode(errors="replace")
    if done.returncode:
        raise ChildProcessError(f"yarndiag ended with status {done.returncode}: {messages}")
    sys.stderr.write(messages)
    return done.stdout.splitlines()


def verdicts(name: str, options: list[str], patterns: dict[Path, bytes], applications: Iterable[bytes]) -> list[bytes]:
    """One task. Spark can't ship a local folder, so the patterns travel with it."""
    with tempfile.TemporaryDirectory() as folder:
        for path, text in patterns.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text)
        own = ["--patterns", folder] if patterns else []
        return scan(SparkFiles.get(name), ["--from-list", "-", "--out", "-", *options, *own], applications)


def main() -> None:
    args = arguments()
    filters = [f"--{name}={value}" for name in ("since", "until", "user") for value in getattr(args, name)]
    files = args.patterns.rglob("*.toml") if args.patterns else []
    patterns = {file.relative_to(args.patterns): file.read_bytes() for file in files}

    conf = SparkConf().setAll(SAFE_OUTPUT)
    # Before the listing, which can take longer than YARN waits for a driver's context.
    with SparkContext(appName="yarndiag scan", conf=conf) as spark:
        applications = scan(args.yarndiag, ["--list", *filters, "--", *args.roots])
        options = [*filters, "--threads", spark.getConf().get("spark.task.cpus", "1")]
        options += ["--failed"] if args.failed else []
        spark.addFile(Path(args.yarndiag).as_uri())
        batches = spark.parallelize(applications, max(1, math.ceil(len(applications) / args.batch)))
        task = partial(verdicts, os.path.basename(args.yarndiag), options, patterns)
        batches.mapPartitions(task).saveAsTextFile(args.out)


if __name__ == "__main__":
    main()
