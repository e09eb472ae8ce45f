"""What every way of installing iotide must be able to do."""

import json
import os
import shutil

from support import BUILD, execute

SIZE = 5 * 4096
JOB = ["dd", "if=/dev/zero", "of=data", "bs=4096", "count=5"]
SYSTEM_PATH = "/usr/bin:/bin"


def bare(**variables):
    """An environment that leads to no iotide but the one under test."""
    own = {name: value for name, value in os.environ.items() if name.startswith("IOTIDE_")}
    return {**own, "PATH": SYSTEM_PATH, **{name: str(value) for name, value in variables.items()}}


def install(prefix, build=BUILD):
    """Installs elsewhere first, so that whatever remembers its place fails."""
    first = prefix.with_name("first-place")
    execute("cmake", "--install", build, "--prefix", first)
    return first.rename(prefix)


def libraries_of(prefix):
    (library,) = prefix.rglob("libiotide-log.so")
    return library.parent


def check_log(command, log):
    files = json.loads(execute(command, "files", log, "--json", env=bare()).stdout)
    assert [row["bytes_written"] for row in files if row["path"].endswith("/data")] == [SIZE]


def check_analysis(command, log):
    options = {"cwd": log.parent, "env": bare()}
    check_log(command, log)
    assert "I/O summary of dd" in execute(command, "summary", log, **options).stdout
    execute(command, "report", log, "-o", "job.html", **options)
    assert "of=data" in (log.parent / "job.html").read_text()


def check_main_job(command, folder):
    run = execute(command, "run", "-o", "job.iotide", "--", *JOB, cwd=folder, env=bare())
    assert "I/O summary" in run.stderr
    check_analysis(command, folder / "job.iotide")


def check_leaves_a_log(command, folder, *words, **variables):
    """With no `run`, so that the last process has to find the command."""
    logs = folder / "logs"
    logs.mkdir()
    result = execute(*words, cwd=folder, env=bare(IOTIDE_LOG_DIR=logs, **variables))
    assert "iotide" not in result.stderr
    (log,) = logs.iterdir()
    check_log(command, log)
    shutil.rmtree(logs)
