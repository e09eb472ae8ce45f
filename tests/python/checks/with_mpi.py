"""What each of three MPI ranks runs. The argument is a folder with a file `data`."""

import os
import sys
import warnings
from pathlib import Path

from common import bytes_read, read
from mpi4py import MPI

import iotide

world, data = MPI.COMM_WORLD, Path(sys.argv[1], "data")
rank = world.rank
if rank > 0:
    os.environ["IOTIDE_GATHER"] = "no"  # Only rank 0's has a say.

assert bytes_read(world) == {}
with iotide.configure_io_summary(world, include=data):
    read(data, 10 * rank)
    assert bytes_read(world) == bytes_read(world, clear=True) == {0: 0, 1: 10, 2: 20}
    read(data, 1 + rank)
    assert bytes_read(world, root=1) == ({0: 1, 1: 2, 2: 3} if rank == 1 else {})
    assert bytes_read(world.Split(rank % 2)) == ({0: 2} if rank == 1 else {0: 1, 1: 3})

    iotide.configure_io_summary(world, rank != 1)
    iotide.configure_io_summary(world)
    read(data, 5)
    read(__file__, 100)
    assert bytes_read(world) == {0: 5, 2: 5}
assert bytes_read(world) == {}

try:
    iotide.configure_io_summary(world, include="[" if rank == 2 else data)
    raise AssertionError("a bad pattern was taken")
except iotide.Error as error:
    assert "rank 2" in str(error)
assert bytes_read(world) == {}

# One rank leaves its block early, through a failure, while the others are still gathering.
with iotide.configure_io_summary(world, False):
    try:
        with iotide.configure_io_summary(world, True):
            if rank == 1:
                raise KeyError
            assert set(bytes_read(world)) == {0, 2}
    except KeyError:
        assert set(bytes_read(world)) == {0, 2}

with (
    warnings.catch_warnings(record=True) as warned,
    iotide.Sweep(data.with_name("runs.jsonl"), world, include=data) as sweep,
):
    for query in 1, 2:
        with sweep.measure(query):
            read(data, 1 + rank)
            assert (query, rank) != (2, 2), "rank 2 failed"
assert [each.category for each in warned] == [iotide.QueryWarning]
