"""Fixtures that the end-to-end tests share. Plain helpers are in support.py."""

import os
import sys
import tempfile
from pathlib import Path

import pytest
from support import PYTHON_PATH

sys.path.insert(0, str(PYTHON_PATH))

TEST_VARIABLES = ("IOTIDE_CORPUS", "IOTIDE_TEST_BUILD")


@pytest.fixture(scope="session")
def corpus():
    """The folder of real files from other tools. It is not part of the project."""
    folder = os.environ.get("IOTIDE_CORPUS")
    if not folder:
        pytest.skip("IOTIDE_CORPUS is not set")
    return Path(folder)


@pytest.fixture(autouse=True)
def spool(tmp_path_factory, monkeypatch):
    """Keeps each test from the user's own spool and settings, and from any batch job around it."""
    for name in list(os.environ):
        is_setting = name.startswith("IOTIDE_") and name not in TEST_VARIABLES
        if is_setting or name.startswith(("SLURM_", "PMI_", "PMIX_", "OMPI_COMM_", "PBS_")):
            monkeypatch.delenv(name)
    with tempfile.TemporaryDirectory(prefix="iotide-test.", dir="/dev/shm") as folder:
        monkeypatch.setenv("IOTIDE_SPOOL", folder)
        monkeypatch.setenv("IOTIDE_TRACE_DIR", str(tmp_path_factory.mktemp("traces")))
        monkeypatch.setenv("IOTIDE_CONFIG", os.devnull)
        yield Path(folder)
