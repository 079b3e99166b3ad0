"""Lists the parents of exceptions and the SQLSTATEs of Spark's and Hive's error codes, and writes them to data/."""

import argparse
import json
import re
import shutil
import struct
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import ZipFile

from . import LAB, keys, read_toml

DATA = LAB.parent / "data"
JDK_MODULES = ["java.base", "java.naming", "java.security.jgss", "java.security.sasl", "java.sql"]
# To extend one of these says nothing about a fault.
ROOTS = {f"java.lang.{name}" for name in ("Throwable", "Error", "Exception", "RuntimeException")}
# A library that was moved into a product's package.
SHADED = re.compile(r"\.(shaded?|relocated|vendor|thirdparty|sparkproject|org|com|javax)\.")
SPARK_CONDITIONS = ["error/error-classes.json", "error/error-conditions.json"]
# In javap's listing of ErrorMsg: a number, its message, and the SQLSTATE that only some have.
HIVE_ERROR = re.compile(r"(?:sipush +|// int )(\d{5})\n.*// String .*\n.*// String ([0-9A-Z]{5})\n")
# Hive also gives this to every error that names none.
HIVE_DEFAULT = "42000"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path.home() / ".cache/yarndiag-lab", help="where the jars go")
    work = parser.parse_args().work.resolve()
    products = read_toml(LAB / "conf/keys.toml")

    def jars(*names: str) -> list[Path]:
        return [jar for name in names for jar in keys.jars(work / "keys" / name, products[name])]

    write("exception-parents.tsv", exception_parents([*jdk_modules(), *libraries(work), *jars(*newest(products))]))
    write("sqlstates.tsv", dict(spark_states(jars("spark-3.5", "spark-4.0"))) | dict(hive_states(jars("hive-4.0"))))


def newest(products: Iterable[str]) -> Iterable[str]:
    """The newest version of each product in conf/keys.toml, which lists them from the oldest on."""
    return {name.rpartition("-")[0]: name for name in products}.values()


def libraries(work: Path) -> list[Path]:
    tables = read_toml(LAB / "conf/errors.toml").items()
    return [jar for name, table in tables for jar in keys.jars(work / "errors" / name, table)]


def write(name: str, table: dict[str, str]) -> None:
    rows = "".join(f"{key}\t{value}\n" for key, value in sorted(table.items()))
    (DATA / name).write_text(f"# Written by lab/errors.\n{rows}", encoding="utf-8")
    print(f"{name}: {len(table)} rows", flush=True)


def jdk_modules() -> list[Path]:
    home = Path(shutil.which("javap") or "javap").resolve(strict=True).parent.parent
    return [home / "jmods" / f"{module}.jmod" for module in JDK_MODULES]


def exception_parents(archives: Iterable[Path]) -> dict[str, str]:
    """The superclass of each Throwable. Of two copies of a class the first counts, since later ones are in bundles."""
    parents: dict[str, str] = {}
    for path in archives:
        with ZipFile(path) as archive:
            for name in archive.namelist():
                if name.endswith(".class") and not name.endswith(("module-info.class", "java/lang/Object.class")):
                    parents.setdefault(*class_and_parent(archive.read(name)))

    def is_throwable(name: str) -> bool:
        return name in ROOTS or (name in parents and is_throwable(parents[name]))

    return {
        name: parent
        for name, parent in parents.items()
        if parent not in ROOTS and is_throwable(parent) and not SHADED.search(name)
    }


def class_and_parent(code: bytes) -> tuple[str, str]:
    pool, end = keys.constant_pool(code)
    this, parent = (pool[int.from_bytes(pool[index][1])][1] for index in struct.unpack_from(">HH", code, end + 2))
    return this.decode().replace("/", "."), parent.decode().replace("/", ".")


def spark_states(jars: Iterable[Path]) -> Iterator[tuple[str, str]]:
    for jar in jars:
        with ZipFile(jar) as archive:
            for name in filter(SPARK_CONDITIONS.__contains__, archive.namelist()):
                for condition, entry in json.loads(archive.read(name)).items():
                    if "sqlState" in entry and not condition.startswith("_LEGACY"):
                        yield condition, entry["sqlState"]


def hive_states(jars: Iterable[Path]) -> Iterator[tuple[str, str]]:
    javap = ["javap", "-c", "-classpath", ":".join(map(str, jars)), "org.apache.hadoop.hive.ql.ErrorMsg"]
    listing = subprocess.run(javap, check=True, capture_output=True, text=True).stdout
    return ((f"Hive {number}", state) for number, state in HIVE_ERROR.findall(listing) if state != HIVE_DEFAULT)
