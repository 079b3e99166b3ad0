"""The command line of lab/check: installs what the groups of servers need, and gives each a sandbox."""

import argparse
import os
import pwd
import shutil
import sys
import tempfile
import time
from pathlib import Path

from . import LAB, command, sandbox, software

HADOOP = ("hadoop/lib", "hadoop/tools", "spark-3.5")
SOFTWARE = {"ha": HADOOP, "kerberos": HADOOP, "s3": ("seaweedfs", "nodejs", "azurite")}
PROGRAMS = {
    "ha": ("javac", "mvn", "curl"),
    "kerberos": ("javac", "mvn", "curl", "openssl", "kinit", "/usr/sbin/krb5kdc", "/usr/sbin/kadmin.local"),
    "s3": ("micromamba", "openssl"),
}
# No other user can enter root's home.
ROOTS_WORK = Path("/var/cache/yarndiag-lab")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="lab/check", description="Tests yarndiag against real servers.")
    parser.add_argument("binary", type=Path, metavar="YARNDIAG")
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"{', '.join(SOFTWARE)}; none means all")
    parser.add_argument("-k", default="", metavar="EXPRESSION", help="only the tests that match, as for pytest")
    parser.add_argument("--run", type=Path, metavar="SCRIPT", help="run this bash script in place of the tests")
    parser.add_argument(
        "--work",
        type=Path,
        default=ROOTS_WORK if os.geteuid() == 0 else command.WORK,
        help="the folder for software and logs (default: %(default)s)",
    )
    args = parser.parse_args()
    args.groups = args.groups or list(SOFTWARE)
    for group in args.groups:
        if group not in SOFTWARE:
            parser.error(f"no group is called {group}: choose from {', '.join(SOFTWARE)}")
    for file in (args.binary, args.run):
        if file and not file.is_file():
            parser.error(f"{file} is not a file")
    return args


def main() -> int:
    args = arguments()
    programs = {"bwrap"}.union(*(PROGRAMS[group] for group in args.groups))
    if missing := sorted(program for program in programs if not shutil.which(program)):
        sys.exit(f"install {', '.join(missing)} first: lab/README.md has the command")
    os.umask(0o022)
    work = args.work.resolve()
    installed = software.install(work, {"pytest"}.union(*(SOFTWARE[group] for group in args.groups)))

    # Each run has a folder of its own, so that several can share the software.
    (work / "checks").mkdir(exist_ok=True)
    run = Path(tempfile.mkdtemp(dir=work / "checks", prefix=""))
    opt = installed | copy_inputs(run / "opt", args.run)
    for group in args.groups:
        (run / group / "bin").mkdir(parents=True)
        shutil.copy(args.binary, run / group / "bin/yarndiag")
    if os.geteuid() == 0:
        give_up_root(run)

    failed = []
    for group in args.groups:
        print(f"{group}: starting, with its logs in {run / group}", flush=True)
        start = time.monotonic()
        task = ["bash", "/opt/script/run"] if args.run else ["pytest", f"/opt/lab/tests/{group}", "-k", args.k]
        if sandbox.run(["python3", "-B", "-m", "yarnlab.groups", group, *task], opt, run / group, run):
            failed.append(group)
        print(f"{group}: {'FAILED' if group in failed else 'passed'} ({time.monotonic() - start:.0f} s)", flush=True)
    shutil.rmtree(run / "opt" if failed or args.run else run)
    return int(bool(failed))


def copy_inputs(opt: Path, script: Path | None) -> dict[str, Path]:
    """Copies what the sandbox needs of the caller's files, which its user may be unable to reach."""
    for name in ("lab", "spark", "testdata"):
        shutil.copytree(LAB.parent / name, opt / name, symlinks=True, ignore=shutil.ignore_patterns(".*_cache"))
    if script:
        (opt / "script").mkdir()
        shutil.copy(script, opt / "script/run")
    return {folder.name: folder for folder in opt.iterdir()}


def give_up_root(run: Path) -> None:
    """A NodeManager signals processes and deletes folders, so root only downloads."""
    nobody = pwd.getpwnam("nobody")
    for path in (run.parent, run, *run.rglob("*")):
        os.chown(path, nobody.pw_uid, nobody.pw_gid, follow_symlinks=False)
    os.chdir(run)
    os.setgroups([])
    os.setgid(nobody.pw_gid)
    os.setuid(nobody.pw_uid)
    if not os.access(run, os.W_OK):
        sys.exit(f"the user nobody can't reach {run}: choose another folder with --work")
