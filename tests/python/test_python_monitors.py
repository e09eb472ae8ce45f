"""Monitors, recorded blocks and sweeps. Attaching lasts, so they run in processes of their own."""

import ctypes

import pytest
from isolation import run_checks
from support import IOTIDE, ROOT, execute, iotide_json, python

from iotide import _log_library, _monitor_library


def test_monitors_with_no_preloading(tmp_path):
    run_checks("monitors", tmp_path)


def test_monitors_in_a_recorded_process(tmp_path):
    run_checks(
        "monitors", tmp_path, [IOTIDE, "run", "--quiet", "-o", tmp_path / "all.iotide", "--"]
    )


def test_gathering_and_sweeps_in_one_process(tmp_path):
    run_checks("one_process", tmp_path)


RECORDED_BLOCK = """
import iotide, os, subprocess, sys
open("before", "w").write("1")
with iotide.record("block.iotide", trace=True):
    open("inside", "w").write("22")
    subprocess.run("printf 333 > child", shell=True)
    if os.fork() == 0:
        sys.exit()
    os.wait()
    open("late", "w").write("4444")
    try:
        with iotide.record("other.iotide"):
            raise SystemExit("recorded twice at once")
    except iotide.Error:
        pass
    {ending}
open("after", "w").write("1")
"""


@pytest.mark.parametrize(("ending", "status"), [("pass", 0), ("1 / 0", 1)])
def test_a_block_is_recorded_however_it_ends(ending, status, tmp_path):
    python("-c", RECORDED_BLOCK.format(ending=ending), cwd=tmp_path, status=status)
    files = iotide_json("files", tmp_path / "block.iotide", "--include", tmp_path)
    written = {row["path"]: row["bytes_written"] for row in files if row["bytes_written"]}
    assert written == {f"{tmp_path}/inside": 2, f"{tmp_path}/child": 3, f"{tmp_path}/late": 4}
    python("-c", "import iotide; assert iotide.open('block.iotide').has_trace", cwd=tmp_path)


def test_a_log_that_cannot_be_written_is_refused_before_the_block(tmp_path):
    code = "import iotide\nwith iotide.record('absent/x.iotide'): print('ran')"
    result = python("-c", code, cwd=tmp_path, status=1)
    assert result.stdout == ""
    assert "absent" in result.stderr.splitlines()[-1]


def test_the_structures_are_those_of_the_headers(tmp_path):
    c = _monitor_library
    structures = {
        "iotide_backend_totals": c.BackendTotals,
        "iotide_busy_timeline": c.BusyTimeline,
        "iotide_io_summary": c.Summary,
        "iotide_io_combination": c.Combination,
        "iotide_monitor_options": c.MonitorOptions,
        "iotide_record_options": c.RecordOptions,
        "iotide_reason": c.Reason,
        "iotide_log_error": _log_library._Fault,
    }
    claims = [f"IOTIDE_{name} == {value}" for name, value in vars(c).items() if type(value) is int]
    claims.append(f"sizeof(struct ArrowArrayStream) == {ctypes.sizeof(_log_library._Stream)}")
    for name, structure in structures.items():
        claims.append(f"sizeof(struct {name}) == {ctypes.sizeof(structure)}")
        for field, _ in structure._fields_:
            claims.append(f"offsetof(struct {name}, {field}) == {getattr(structure, field).offset}")
    source = "#include <iotide.h>\n#include <iotide/log.h>\n"
    source += "".join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims)
    execute("cc", "-fsyntax-only", f"-I{ROOT}/include", "-xc", "-", input=source)
