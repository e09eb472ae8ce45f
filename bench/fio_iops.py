#!/usr/bin/env python3
"""What recording costs fio's IOPS, in random 4 KiB reads of a cached file."""

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

IOTIDE = Path(__file__).resolve().parent.parent / "build" / "bin" / "iotide"
ENGINES = ["psync", "pvsync2", "posixaio", "libaio", "io_uring", "mmap"]
COUNTED = ENGINES[:4]
FILE_SIZE = 64 << 20


def fio(folder: Path, engine: str, milliseconds: int, *launcher: str) -> tuple[float, int]:
    """IOPS, and the number of reads."""
    job = ["--name=job", "--filename=data", "--rw=randread", "--bs=4k", "--invalidate=0"]
    job += [f"--ioengine={engine}", "--time_based", f"--runtime={milliseconds}ms"]
    job += ["--iodepth=1" if engine in ("psync", "pvsync2", "mmap") else "--iodepth=16"]
    command = [*launcher, "fio", *job, "--output-format=json"]
    text = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
    reads = json.loads(text)["jobs"][0]["read"]
    return reads["iops"], reads["total_ios"]


def recorded_iops(folder: Path, engine: str, milliseconds: int) -> float:
    log = str(folder / "fio.iotide")
    iops, reads = fio(folder, engine, milliseconds, str(IOTIDE), "run", "-q", "-f", "-o", log, "--")
    rows = json.loads(subprocess.check_output([IOTIDE, "files", "--json", log]))
    counted = sum(row["reads"] for row in rows if row["path"] == str(folder / "data"))
    if engine in COUNTED and counted != reads:
        raise SystemExit(f"{engine}: fio made {reads} reads, but {counted} were counted")
    return iops


def compare(folder: Path, engine: str, pairs: int, milliseconds: int) -> None:
    """Short runs by turns, so that a shared machine's drift cancels."""
    plain, recorded = [], []
    for _ in range(pairs):
        plain.append(fio(folder, engine, milliseconds)[0])
        recorded.append(recorded_iops(folder, engine, milliseconds))
    drops = [100 * (1 - ours / bare) for ours, bare in zip(recorded, plain, strict=True)]
    low, middle, high = statistics.quantiles(drops)
    rates = f"{statistics.median(plain):12,.0f}{statistics.median(recorded):12,.0f}"
    print(f"{engine:10}{rates}{middle:9.1f}{low:8.1f} to {high:.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="*", default=ENGINES)
    parser.add_argument("--pairs", type=int, default=15, help="of runs, for each engine")
    parser.add_argument("--milliseconds", type=int, default=200, help="of each run")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (folder / "data").write_bytes(bytes(FILE_SIZE))
        print(f"{'engine':10}{'plain':>12}{'recorded':>12}{'drop, %':>9}   quartiles")
        for engine in arguments.engines:
            compare(folder, engine, arguments.pairs, arguments.milliseconds)


if __name__ == "__main__":
    main()
