#!/usr/bin/env python3
"""Indexing beside a PyDarshan loop over the same logs; a second pass; memory as logs grow.

Usage: .venv/bin/python bench/fleet_index.py [LOGS [FOLDER]]     (after `make build-tests`)

LOGS is 100,000 unless given. PyDarshan then takes minutes, so it is timed on an even sample of
SAMPLE logs. A FOLDER keeps the logs for another run.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from log_scale import Cost, measure

PROGRAMS = Path(__file__).resolve().parent.parent / "build" / "bin"
IOTIDE = PROGRAMS / "iotide"
SAMPLE = int(os.environ.get("SAMPLE", "10000"))


def generate(folder: Path, count: int, mix: str = "kinds") -> None:
    """The first tenth goes into a folder of its own."""
    if folder.exists():
        return
    folder.mkdir(parents=True)
    tenth = count // 10
    measure(PROGRAMS / "fleet_logs", folder / "first", tenth, "darshan", mix)
    measure(PROGRAMS / "fleet_logs", folder / "rest", count - tenth, "darshan", mix, tenth)


def pydarshan_loop(logs: list[Path]) -> tuple[Cost, dict[str, int]]:
    """Reads each log's records and adds up its bytes: less than the index works out."""
    import darshan  # type: ignore[import-untyped]

    names = darshan.backend.cffi_backend.counter_names("POSIX")
    read, written = names.index("POSIX_BYTES_READ"), names.index("POSIX_BYTES_WRITTEN")
    totals = {}
    cpu_s, wall_s = time.process_time(), time.perf_counter()
    for log in logs:
        with darshan.DarshanReport(str(log), read_all=True) as report:
            records = report.records["POSIX"].to_numpy()
            totals[str(log)] = sum(
                int(r["counters"][read] + r["counters"][written]) for r in records
            )
    return Cost(time.process_time() - cpu_s, time.perf_counter() - wall_s, 0), totals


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

        sample = sorted(folder.rglob("*.darshan"))[:: max(count // SAMPLE, 1)]
        theirs, totals = pydarshan_loop(sample)
        show("PyDarshan loop", len(sample), theirs)
        indexed = indexed_totals(database)
        if len(indexed) != count or any(indexed[log] != totals[log] for log in totals):
            sys.exit("the index and PyDarshan disagree")
        scale = count / len(sample)
        print(
            f"\n{theirs.wall_s * scale / ours.wall_s:.1f} times as fast by the wall clock on "
            f"{len(os.sched_getaffinity(0))} cores, and {theirs.cpu_s * scale / ours.cpu_s:.1f} "
            f"by CPU time; the database takes {database.stat().st_size / count:,.0f} bytes a job"
        )


if __name__ == "__main__":
    main()
