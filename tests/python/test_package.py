"""The package, as the checkout has it."""

import os
import signal

from support import IOTIDE, ROOT, iotide, python

MAPPED = "print(sum('libiotide.so' in line and 'r-xp' in line for line in open('/proc/self/maps')))"


def test_importing_loads_no_library():
    assert python("-c", f"import iotide; {MAPPED}").stdout == "0\n"


def test_a_preloaded_recorder_is_shared(tmp_path):
    for name in "bin/iotide", "lib/libiotide.so":
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes((IOTIDE.parent.parent / name).read_bytes())
        (tmp_path / name).chmod(0o700)
    run = [tmp_path / "bin/iotide", "run", "-o", tmp_path / "log.iotide", "--"]
    code = f"from iotide import _native; _native.recorder(); {MAPPED}"
    assert python("-c", code, before=run).stdout == "1\n"


def test_the_module_is_the_command():
    assert python("-m", "iotide", "--version").stdout == iotide("--version").stdout


def test_python_leaves_no_mark_on_a_recorded_program(tmp_path):
    show = "echo ${LC_CTYPE-unset}; grep SigIgn /proc/self/status"
    plain = ["env", *(f"--unset={name}" for name in os.environ if name.startswith(("LC_", "LANG")))]
    words = ["-m", "iotide", "run", "-o", tmp_path / "log.iotide", "--", "sh", "-c", show]
    locale, _, ignored = python(*words, before=plain).stdout.split()
    assert locale == "unset"
    assert not int(ignored, 16) & (1 << signal.SIGPIPE - 1 | 1 << signal.SIGXFSZ - 1)


def test_a_package_without_its_libraries_says_what_to_do():
    result = python("-m", "iotide", env={"PYTHONPATH": str(ROOT / "python")}, status=1)
    assert "put build/python in PYTHONPATH" in result.stderr
