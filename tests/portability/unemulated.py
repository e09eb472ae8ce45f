"""A pytest plugin for an aarch64 build. It skips a test that records a program of this machine,
such as Python, whose loader cannot take that recorder."""

import subprocess

import pytest


@pytest.fixture(autouse=True)
def skip_unemulated_programs(monkeypatch):
    def run(*words, real=subprocess.run, **options):
        result = real(*words, **options)
        if "libiotide.so' from LD_PRELOAD cannot be preloaded" in str(result.stderr):
            pytest.skip("it records a program that is not for aarch64")
        return result

    monkeypatch.setattr(subprocess, "run", run)
