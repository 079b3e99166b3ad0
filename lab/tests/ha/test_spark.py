"""spark/scan.py with its driver in the cluster, against a nameservice."""

import json

import spark_job
from gateway import run

PATTERN = """
[[pattern]]
id = "acme.no-opening-balance"
role = "cause"
category = "data"
regex = 'has no opening balance'
title = "An account has no opening balance"
explanation = "The import of accounts has not run."
matches = ['java.lang.IllegalStateException: Account 4711 has no opening balance']
near_misses = ['Read the opening balance']
fix = [{ text = "Run the import." }]
"""


def test_filters_and_patterns_reach_the_executors(tmp_path):
    patterns = tmp_path / "patterns"
    (patterns / "accounts").mkdir(parents=True)
    (patterns / "accounts/balance.toml").write_text(PATTERN)
    run("tar", "--create", "--gzip", "--file", tmp_path / "patterns.tgz", "--directory", patterns, ".")
    roots = ["hdfs://warehouse/app-logs/carol", "hdfs://warehouse/app-logs/etl/bucket-logs-tfile/0004"]
    arguments = [*roots, "--failed", "--since", "2020-01-01"]

    options = ["--deploy-mode", "cluster", "--num-executors", "1", "--files", "/out/bin/yarndiag"]
    options += ["--archives", f"{tmp_path}/patterns.tgz#patterns"]
    for process in ("spark.yarn.appMasterEnv", "spark.executorEnv"):
        options += ["--conf", f"{process}.CLUSTER_DOMAIN=example.com"]
    own = ["--yarndiag", "./yarndiag", "--patterns", "patterns", "--out", "scan"]
    run(*spark_job.command(options, [*arguments, *own]), **spark_job.environment())

    written = spark_job.written("scan")
    assert written == spark_job.scanned_here(tmp_path / "local.jsonl", *arguments, "--patterns", patterns)
    assert b"acme.no-opening-balance" in b"".join(written)
    assert {json.loads(line)["outcome"] for line in written} == {"failed"}
    assert len(written) < len(spark_job.scanned_here(tmp_path / "all.jsonl", *roots))
