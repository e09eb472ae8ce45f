"""Fixtures that the end-to-end tests share. Plain helpers are in support.py."""

import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def corpus():
    """The folder of real files from other tools. It is not part of the project."""
    folder = os.environ.get("IOTIDE_CORPUS")
    if not folder:
        pytest.skip("IOTIDE_CORPUS is not set")
    return Path(folder)
