"""Threads that contend for the recorder are counted exactly. The other platforms run this too."""

import pytest
from other_builds import CONTENDING
from recording import program, record
from scenarios import assert_exact, environment, variant
from support import execute


@pytest.mark.parametrize("scenario", CONTENDING)
def test_counts_are_exact(tmp_path, scenario):
    assert_exact(record(tmp_path, program("contending"), scenario), tmp_path)


@pytest.mark.parametrize("scenario", ["held_up", "killed"])
def test_a_reading_waits_for_a_writer(tmp_path, scenario):
    execute(program("held_writer"), scenario, cwd=tmp_path, env=environment(IOTIDE_DISABLE=1))


def test_program_built_with_thread_sanitizer(tmp_path):
    log = record(tmp_path, "setarch", "-R", variant(tmp_path, "plain", "-fsanitize=thread"))
    assert_exact(log, tmp_path, posix=7, stream=5, last=1)
    assert log.result.stderr == ""
