"""The data and the query that the three examples share."""

from pathlib import Path

import pyarrow
import pyarrow.parquet

import iotide


def write(folder: Path, count: int) -> list[Path]:
    """File k is about k + 1 times the size of the first, so there is some skew to find."""
    paths = [folder / f"part-{number}.parquet" for number in range(count)]
    for number, path in enumerate(paths):
        table = pyarrow.table({"value": range(200_000 * (number + 1))})
        pyarrow.parquet.write_table(table, path, compression="none", use_dictionary=False)
    return paths


def scan(path: Path) -> int:
    return len(pyarrow.parquet.ParquetFile(path).read())


def show(summaries: dict[int, iotide.Summary]) -> None:
    for rank, summary in summaries.items():
        print(f"rank {rank} read {summary.bytes_read} bytes in {summary.num_reads} calls")
    print(iotide.combine(summaries))
