"""Each rank scans a Parquet file:  mpiexec -n 2 python on_mpi.py"""

import tempfile
from pathlib import Path

import parquet_files
from mpi4py import MPI

import iotide

world = MPI.COMM_WORLD

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    paths = parquet_files.write(folder, world.rank + 1)
    with iotide.configure_io_summary(world, include=folder, timeline=True):
        parquet_files.scan(paths[world.rank])
        summaries = iotide.gather_io_summary(world)

if world.rank == 0:
    parquet_files.show(summaries)
