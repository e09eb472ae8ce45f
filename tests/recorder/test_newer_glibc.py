"""The same build in a Debian 13 tree, whose glibc has reworked stdio and the C23 names."""

import os
import shutil
from pathlib import Path

import pytest
from libc_names import unwrapped
from recording import Log
from support import IOTIDE, LIBRARY, ROOT, execute
from test_stdio_counters import check_stdio_calls

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.skipif(os.geteuid() != 0, reason="debootstrap needs root"),
]


def debian_mirror():
    sites = execute("apt-get", "indextargets", "--format", "$(REPO_URI) $(LABEL)").stdout
    return next(line.split()[0] for line in sites.splitlines() if line.endswith(" Debian"))


@pytest.fixture
def tree(tmp_path):
    root = tmp_path / "trixie"
    packages = "--include=gcc,libc6-dev"
    execute(
        "debootstrap", "--variant=minbase", packages, "trixie", root, debian_mirror(), timeout=900
    )
    yield root
    shutil.rmtree(root)


def test_debian_13(tree, tmp_path, spool):
    work = tmp_path / "work"
    work.mkdir()
    (work / "in").write_text("".join(f"{number} x\n" for number in range(50_000)))
    shared = [
        word for path in (work, spool, ROOT, LIBRARY.parent) for word in ("--bind", path, path)
    ]
    inside = (
        "bwrap",
        "--bind",
        tree,
        "/",
        "--proc",
        "/proc",
        "--dev",
        "/dev",
        *shared,
        "--chdir",
        work,
    )

    def record_inside(name, *command):
        execute(IOTIDE, "run", "-q", "-o", work / name, "--", *inside, *command)
        return Log(work / name)

    (libc,) = tree.glob("usr/lib/*/libc.so.6")
    names = [execute("nm", "-D", "--defined-only", path).stdout for path in (libc, LIBRARY)]
    assert "__isoc23_fscanf" in names[0]
    assert unwrapped(*names) == set()

    source = Path(ROOT, "tests", "programs", "stdio_calls.c")
    execute(*inside, "gcc", "-O2", "-std=gnu23", "-D_GNU_SOURCE", "-D_FORTIFY_SOURCE=3", source)
    log = record_inside("calls.iotide", "./a.out")
    check_stdio_calls(log, work)
    assert "inferred" not in str(log.summary["notes"])

    log = record_inside("tools.iotide", "sh", "-c", "sed s/x/yy/ in | cut -c2- | sort >out")
    assert log.bytes_of(work / "in") == ((work / "in").stat().st_size, 0)
    assert log.bytes_of(work / "out") == (0, (work / "out").stat().st_size)
