"""Submits spark/scan.py to the group's YARN."""

from gateway import run

from yarnlab import engines

# Logs that no longer change: /app-logs also gets those of the Spark job itself.
ROOTS = ["hdfs:///app-logs/carol", "hdfs:///app-logs/etl/bucket-logs-ifile/0007"]


def command(spark_options, arguments):
    settings = [
        "spark.executor.memory=512m",
        "spark.driver.memory=512m",
        "spark.yarn.maxAppAttempts=1",
        "spark.yarn.am.waitTime=400s",
        "spark.network.timeout=400s",
    ]
    options = [word for setting in settings for word in ("--conf", setting)]
    return ["spark-submit", "--master", "yarn", *options, *spark_options, "/opt/spark/scan.py", *arguments]


def environment():
    return engines.environment("spark-3.5") | {"PYTHONPATH": ""}


def written(folder):
    return sorted(run("hadoop", "fs", "-cat", f"{folder}/part-*").stdout.splitlines())


def scanned_here(out, *arguments):
    run("yarndiag", "scan", *arguments, "--out", out)
    return sorted(out.read_bytes().splitlines())
