"""Threads that contend for the recorder are counted exactly. The other platforms run this too."""

import pytest
from other_builds import CONTENDING
from recording import program, record
from scenarios import assert_exact, variant


@pytest.mark.parametrize("scenario", CONTENDING)
def test_counts_are_exact(tmp_path, scenario):
    assert_exact(record(tmp_path, program("contending"), scenario), tmp_path)


def test_program_built_with_thread_sanitizer(tmp_path):
    log = record(tmp_path, "setarch", "-R", variant(tmp_path, "plain", "-fsanitize=thread"))
    assert_exact(log, tmp_path, posix=7, stream=5, last=1)
    assert log.result.stderr == ""
