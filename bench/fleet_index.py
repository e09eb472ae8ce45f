#!/usr/bin/env python3
"""Indexing beside a PyDarshan loop over the same logs; a second pass; memory as logs grow.

Usage: .venv/bin/python bench/fleet_index.py [LOGS [FOLDER]]     (after `make build-tests`)

LOGS is 100,000 unless given. PyDarshan then takes minutes, so it is timed on an even sample of
SAMPLE logs (5,000). A FOLDER keeps the logs for another run.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from cost import Cost, measure

PROGRAMS = Path(__file__).resolve().parent.parent / "build" / "bin"
IOTIDE = PROGRAMS / "iotide"
SAMPLE = int(os.environ.get("SAMPLE", "5000"))


def generate(folder: Path, count: int, mix: str = "kinds") -> None:
    """The first tenth goes into a folder of its own."""
    if folder.exists():
        return
    folder.mkdir(parents=True)
    tenth = count // 10
    measure(PROGRAMS / "fleet_logs", folder / "first", tenth, "darshan", mix)
    measure(PROGRAMS / "fleet_logs", folder / "rest", count - tenth, "darshan", mix, tenth)


def only_load(log: str) -> None:
    import darshan  # type: ignore[import-untyped]

    with darshan.DarshanReport(log, read_all=True):
        pass


def sum_frames(log: str) -> int:
    """The usual loop. It works out far less than the index does."""
    import darshan

    with darshan.DarshanReport(log, read_all=True) as report:
        sums = report.records["POSIX"].to_df()["counters"].sum()
    return int(sums["POSIX_BYTES_READ"] + sums["POSIX_BYTES_WRITTEN"])


def job_stats(log: str) -> int:
    """What PyDarshan's own command for many logs does with each."""
    from darshan.cli.job_stats import process_logfile  # type: ignore[import-untyped]

    return int(process_logfile(log, "POSIX", None, None)["total_bytes"].iloc[0])


LOOPS: dict[str, Callable[[str], int | None]] = {
    "summing data frames": sum_frames,
    "`job_stats`": job_stats,
    "loading only": only_load,
}


def time_loop(read: Callable[[str], int | None], logs: list[str], indexed: dict[str, int]) -> Cost:
    read(logs[0])  # imports are not timed
    cpu_s, wall_s = time.process_time(), time.perf_counter()
    if any(read(log) not in (None, indexed[log]) for log in logs):
        sys.exit("the index and PyDarshan disagree")
    return Cost(time.process_time() - cpu_s, time.perf_counter() - wall_s, 0)


def indexed_totals(database: Path) -> dict[str, int]:
    sql = "SELECT log, bytes_read + bytes_written AS bytes FROM jobs"
    answer = subprocess.check_output([IOTIDE, "fleet", "query", "--db", database, "--json", sql])
    return {row["log"]: row["bytes"] for row in json.loads(answer)}


def show(label: str, count: int, cost: Cost) -> None:
    peak = f"{cost.peak_mib:.0f}" if cost.peak_mib else ""
    print(
        f"| {label} | {count:,} | {cost.wall_s:.2f} | {cost.cpu_s:.2f} "
        f"| {count / cost.wall_s:,.0f} | {peak} |",
        flush=True,
    )


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        folder = (Path(sys.argv[2]) if len(sys.argv) > 2 else scratch / "logs").resolve()
        generate(folder, count)
        index, database = (IOTIDE, "fleet", "index", "-q", "--db"), scratch / "all.db"
        print("| | Logs | Wall, s | CPU, s | Logs a second | Largest process, MiB |")
        print("|---|--:|--:|--:|--:|--:|")
        show("index", count // 10, measure(*index, scratch / "tenth.db", folder / "first"))
        ours = measure(*index, database, folder)
        show("index", count, ours)
        show("second pass", count, measure(*index, database, folder))

        indexed = indexed_totals(database)
        if len(indexed) != count:
            sys.exit(f"{len(indexed)} jobs were indexed")
        sample = sorted(indexed)[:: max(count // SAMPLE, 1)]
        costs = {label: time_loop(read, sample, indexed) for label, read in LOOPS.items()}
        for label, theirs in costs.items():
            show(f"PyDarshan, {label}", len(sample), theirs)
        print(f"\nThe database takes {database.stat().st_size / count:,.0f} bytes a job.")
        scale = count / len(sample)
        for label, theirs in costs.items():
            print(
                f"Against {label}: {theirs.wall_s * scale / ours.wall_s:.1f} times as fast on "
                f"{len(os.sched_getaffinity(0))} cores; "
                f"{theirs.cpu_s * scale / ours.cpu_s:.1f} by CPU time."
            )


if __name__ == "__main__":
    main()
