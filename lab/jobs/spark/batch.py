"""Runs steps in turn: NAME step..."""

import importlib
import sys
import traceback

from pyspark.sql import SparkSession
from pyspark.sql.functions import udf

spark = SparkSession.builder.appName(sys.argv[1]).getOrCreate()
rows = spark.sparkContext.parallelize([2, 1, 0, 4], 2)


def count() -> None:
    rows.count()


def prices() -> None:
    spark.range(4).select(udf(lambda quantity: 100 / quantity, "double")("id")).collect()


def geocode() -> None:
    rows.map(lambda row: importlib.import_module("regions").NAMES[row]).collect()


def visits() -> None:
    spark.read.csv("/data/visits/day=17").count()


def overrides() -> None:
    try:
        spark.read.json("/data/overrides").count()
    except Exception:  # noqa: BLE001 - the job is meant to go on
        traceback.print_exc()


def revenue() -> None:
    spark.sql("SELECT sum(amout) FROM VALUES (1, 2.5) AS orders(id, amount)").collect()


def quantities() -> None:
    spark.range(4).selectExpr("CAST(concat(id, ' pcs') AS INT)").collect()


def reconcile() -> None:
    if rows.count() != 5:
        raise ValueError("the export has 4 rows, but the manifest lists 5")


for step in sys.argv[2:]:
    globals()[step]()
spark.stop()
