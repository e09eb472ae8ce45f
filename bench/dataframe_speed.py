"""How long a recorded trace of a million rows takes to become a DataFrame.

PYTHONPATH=build/python .venv/bin/python bench/dataframe_speed.py
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sized
from pathlib import Path

import duckdb
import pandas
import polars

import iotide

# Reads of many sizes at scattered places in 1,000 files, so that no column is constant.
WORKLOAD = """
import os, random
files = [os.open(f"part-{n}", os.O_RDWR | os.O_CREAT) for n in range(1000)]
for file in files:
    os.write(file, bytes(8192))
for _ in range(1_000_000):
    os.pread(random.choice(files), random.getrandbits(8), random.getrandbits(12))
"""

CONSUMERS: dict[str, Callable[[iotide.Table], Sized]] = {
    "to_pandas()": iotide.Table.to_pandas,
    "pandas.DataFrame.from_arrow()": pandas.DataFrame.from_arrow,
    "polars.DataFrame()": polars.DataFrame,
    "DuckDB, df()": lambda table: duckdb.from_arrow(table).df(),
    "to_arrow()": iotide.Table.to_arrow,
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "trace.iotide")
        run = [Path(__file__).resolve().parents[1] / "build/bin/iotide", "run", "--quiet"]
        words = [*map(str, run), "--trace", "-o", str(log), sys.executable, "-c", WORKLOAD]
        subprocess.run(words, cwd=folder, check=True)
        for name, consume in CONSUMERS.items():
            runs = []
            for _ in range(5):
                wall, cpu = time.perf_counter(), time.process_time()
                rows = len(consume(iotide.open(log).trace()))
                runs.append((time.perf_counter() - wall, time.process_time() - cpu))
            wall, cpu = sorted(runs)[2]
            print(f"{name:30} {rows:,} rows in {wall:.3f} s ({cpu:.3f} s of CPU), median of 5")


if __name__ == "__main__":
    main()
