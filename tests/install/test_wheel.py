"""The package as users install it, away from the checkout."""

import os
import shutil
import sys

import pytest
from installing import check_main_job
from support import ROOT, execute

pytestmark = pytest.mark.heavy

PROGRAM = """
import iotide, sys

assert iotide.__file__.startswith(sys.prefix)
with iotide.record("block.iotide"), iotide.SummaryMonitor(include="data") as monitor:
    open("data", "wb").write(bytes(1234))
assert monitor.get().bytes_written == 1234
log = iotide.open("block.iotide")
assert log.summary()["layers"]["POSIX"]["bytes_written"] == 1234
assert "arrow_array_stream" in repr(log.files().__arrow_c_stream__())
"""
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]
# Optimising would take most of the time, and all other tests run optimised code.
UNOPTIMISED = "--config-settings=cmake.define.CMAKE_C_FLAGS_RELEASE=-O0"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the checkout's files as they are now."""
    folder = tmp_path_factory.mktemp("source")
    for name in "cmake", "include", "packaging", "python", "src":
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in "CMakeLists.txt", "LICENSE", "README.md", "pyproject.toml", ".gitignore":
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in ["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "All"]:
        execute(*git, *words)
    return folder


def check_installation(what, folder):
    prefix = folder / "an environment"
    execute(sys.executable, "-m", "venv", "--without-pip", prefix)
    python = prefix / "bin/python"
    execute(*PIP, "--python", python, "install", UNOPTIMISED, what, timeout=900)
    options = {"cwd": folder, "env": {**os.environ, "PATH": f"{prefix}/bin:/usr/bin:/bin"}}

    (folder / "program.py").write_text(PROGRAM)
    execute(python, "program.py", **options)
    run = execute("iotide", "run", "-o", "all.iotide", "--", python, "program.py", **options)
    assert "I/O summary" in run.stderr
    assert str(folder / "data") in execute("iotide", "files", "all.iotide", **options).stdout
    execute("iotide", "run", "-o", "x.iotide", "sh", "-c", "exit 7", status=7, **options)
    check_main_job(prefix / "bin/iotide", folder)
    for name in "man/man1/iotide-run.1", "bash-completion/completions/iotide":
        assert (prefix / "share" / name).is_file()
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", python]
    execute(*mypy, "program.py", cwd=folder)


def test_a_built_wheel(source, tmp_path):
    execute(
        *PIP,
        "wheel",
        "--no-build-isolation",
        UNOPTIMISED,
        "--wheel-dir",
        tmp_path,
        source,
        timeout=900,
    )
    (wheel,) = tmp_path.glob("iotide-*-py3-none-linux_*.whl")
    check_installation(wheel, tmp_path)


def test_a_git_url(source, tmp_path):
    check_installation(f"git+file://{source}", tmp_path)
