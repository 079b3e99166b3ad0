"""Downloads Hadoop, the engines and the other servers. Nothing else in the lab uses the network."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

from . import LAB, read_toml

SOFTWARE = read_toml(LAB / "conf/software.toml")
NAMES = {name for source in SOFTWARE.values() for name in source}
COPY_DEPENDENCIES = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies"
NO_DEPENDENCIES = "<exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>"


def install(work: Path, names: Collection[str]) -> dict[str, Path]:
    """Installs those of `names` that are missing or have changed, and returns the folders that make up /opt."""
    opt = {}
    for name, package in SOFTWARE["pypi"].items():
        if name in names:
            packages = fill(work / "software" / name, package["install"], from_pypi)
            opt[name] = packages / package["home"]
            opt[f"python/{name}"] = packages
    downloads: dict[str, Callable[[Path, list[str]], None]]
    downloads = {"maven": from_maven, "jars": from_maven_alone, "conda": from_conda_forge, "npm": from_npm}
    for source, download in downloads.items():
        for name, wanted in SOFTWARE[source].items():
            if name in names:
                opt[name] = fill(work / "software" / name, wanted, download)
    return opt


def fill(folder: Path, wanted: list[str], download: Callable[[Path, list[str]], None]) -> Path:
    stamp = folder.parent / f"{folder.name}.json"
    if not stamp.exists() or json.loads(stamp.read_text()) != wanted:
        print(f"installing {folder}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        download(folder, wanted)
        stamp.write_text(json.dumps(wanted))
    return folder


def from_pypi(folder: Path, arguments: list[str]) -> None:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-cache-dir", "--use-pep517"]
    subprocess.run([*pip, "--target", folder, *arguments], check=True)


def from_conda_forge(folder: Path, packages: list[str]) -> None:
    folder.rmdir()
    options = ["--yes", "--quiet", "--always-copy", "--override-channels", "--channel", "conda-forge"]
    subprocess.run(["micromamba", "create", *options, "--prefix", folder, *packages], check=True)


def from_npm(folder: Path, packages: list[str]) -> None:
    """Uses the Node.js that is installed beside `folder`."""
    environment = os.environ | {"PATH": f"{folder.parent / 'nodejs/bin'}:{os.environ['PATH']}"}
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"]
    subprocess.run(["npm", "install", *options, "--prefix", folder, *packages], env=environment, check=True)


def from_maven(folder: Path, coordinates: list[str], exclusions: str = "") -> None:
    dependency = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version>{}</dependency>"
    dependencies = "".join(dependency.format(*jar.split(":"), exclusions) for jar in coordinates)
    with tempfile.TemporaryDirectory() as project:
        Path(project, "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>lab</groupId><artifactId>lab</artifactId>"
            f"<version>1</version><dependencies>{dependencies}</dependencies></project>"
        )
        options = [f"-DoutputDirectory={folder}", "-DincludeScope=runtime"]
        subprocess.run(["mvn", "--batch-mode", "--quiet", COPY_DEPENDENCIES, *options], cwd=project, check=True)


def from_maven_alone(folder: Path, coordinates: list[str]) -> None:
    from_maven(folder, coordinates, NO_DEPENDENCIES)
