#!/usr/bin/env python3
"""How logs scale: summarising up to a million records, and storing 20 million operations.

Usage: bench/log_scale.py [BUILD_FOLDER]     (after `make build-tests`)
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

FILES_PER_RANK = 1000
OPERATIONS = 20_000_000


class Cost(NamedTuple):
    cpu_s: float
    wall_s: float
    peak_mib: float


def measure(*command: object) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        sys.exit(f"failed: {command}")
    cpu_s = usage.ru_utime + usage.ru_stime
    return Cost(cpu_s, time.perf_counter() - start, usage.ru_maxrss / 1024)


def summaries(programs: Path, folder: Path) -> None:
    print("| Format | Records | Log, MB | CPU, s | Wall, s | CPU a record, us | Peak, MiB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for extension in ("iotide", "darshan"):
        for ranks in (125, 250, 500, 1000):
            log, records = folder / f"records.{extension}", ranks * FILES_PER_RANK
            measure(programs / "synthetic_log", log, ranks, FILES_PER_RANK)
            cost = min(measure(programs / "iotide", "summary", log) for _ in range(3))
            print(
                f"| .{extension} | {records:,} | {log.stat().st_size / 1e6:.0f} "
                f"| {cost.cpu_s:.2f} | {cost.wall_s:.2f} | {cost.cpu_s / records * 1e6:.2f} "
                f"| {cost.peak_mib:.0f} |"
            )


def trace(programs: Path, folder: Path) -> None:
    log = folder / "trace.iotide"
    cost = min(measure(programs / "synthetic_log", log, 1, 1, OPERATIONS) for _ in range(3))
    print(
        f"\n{OPERATIONS:,} operations: {log.stat().st_size / OPERATIONS:.2f} bytes each, made and "
        f"written in {cost.cpu_s:.2f} s of CPU ({cost.wall_s:.2f} s wall)"
    )


def main() -> None:
    build = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "build"
    with tempfile.TemporaryDirectory() as folder:
        summaries(build.resolve() / "bin", Path(folder))
        trace(build.resolve() / "bin", Path(folder))


if __name__ == "__main__":
    main()
