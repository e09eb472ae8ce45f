"""Running checks that attach the recorder or start a cluster, away from the other tests."""

import os
import sys

import pytest
from support import PYTHON_PATH, ROOT, execute

EXAMPLES = ROOT / "examples" / "gather"
CHECKS = ROOT / "tests" / "python" / "checks"
# A network with nothing but loopback, and no process left behind.
NAMESPACE = [
    *("unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"),
    *("sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && "$@"', "sh"),
]


def loopback_only():
    if execute(*NAMESPACE, "true", status=None).returncode:
        pytest.skip("cannot make network namespaces")
    return NAMESPACE


def run_checks(name, folder, before=(), env=None):
    """Runs checks/NAME.py in a pytest of its own."""
    paths = os.pathsep.join(map(str, [PYTHON_PATH, EXAMPLES, CHECKS]))
    words = ["-m", "pytest", "-q", "-p", "no:cacheprovider", f"--basetemp={folder / 'checks'}"]
    env = {**os.environ, **(env or {}), "PYTHONPATH": paths}
    result = execute(*before, sys.executable, *words, CHECKS / f"{name}.py", env=env, status=None)
    assert result.returncode == 0, result.stdout + result.stderr
