"""gather_io_summary and its examples, on real MPI, Dask and Ray."""

import json
import re

import pytest
from isolation import CHECKS, EXAMPLES, loopback_only, run_checks
from mpi_jobs import ENVIRONMENT, Mpi
from support import python

pytestmark = pytest.mark.heavy


def on_mpi(ranks, *arguments):
    """With `-m mpi4py`, an exception ends all ranks."""
    env = {**ENVIRONMENT, "MPI4PY_MPIABI": "openmpi"}
    launcher = [*loopback_only(), *Mpi("openmpi").launch(ranks)]
    return python("-m", "mpi4py", *arguments, before=launcher, env=env)


def test_mpi(tmp_path):
    (tmp_path / "data").write_bytes(bytes(1000))
    on_mpi(3, CHECKS / "with_mpi.py", tmp_path)
    run = json.loads((tmp_path / "runs.jsonl").read_text())
    assert (run["frontend"], run["n_workers"]) == ("mpi", 3)
    (done,), (failed,) = run["records"].values()
    assert [summary["bytes_read"] for summary in done["io_summaries"].values()] == [1, 2, 3]
    assert "rank 2 failed" in failed["traceback"]


def test_dask(tmp_path):
    run_checks("with_dask", tmp_path, loopback_only())


def test_ray(tmp_path):
    run_checks("with_ray", tmp_path, loopback_only())


@pytest.mark.parametrize("engine", ["mpi", "dask", "ray"])
def test_the_example_sees_each_parquet_file_read(engine):
    example = EXAMPLES / f"on_{engine}.py"
    result = on_mpi(2, example) if engine == "mpi" else python(example, before=loopback_only())
    found = dict(re.findall(r"^rank (\d) read (\d+) bytes", result.stdout, re.MULTILINE))
    assert list(found) == ["0", "1"]
    for rank, size in found.items():
        # Eight bytes a value, and the footer is looked for in the last 64 KiB.
        assert 0 < int(size) - 1_600_000 * (int(rank) + 1) < 80_000
    assert "skew" in result.stdout
