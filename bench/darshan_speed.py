#!/usr/bin/env python3
"""Reading a Darshan log beside Darshan's own tools; dumping a long trace; merging many ranks.

Usage: bench/darshan_speed.py LOG DARSHAN_PARSER [PYTHON_WITH_PYDARSHAN]  (after `make build-tests`)
"""

import sys
import tempfile
from pathlib import Path

from cost import Cost, measure

PROGRAMS = Path(__file__).resolve().parent.parent / "build" / "bin"
IOTIDE = PROGRAMS / "iotide"
OPERATIONS = 20_000_000
PARTS, RANKS_PER_PART, FILES_PER_RANK = 100, 1000, 10


def show(label: str, cost: Cost) -> None:
    print(f"| {label} | {cost.cpu_s:.3f} | {cost.wall_s:.3f} | {cost.peak_mib:.0f} |", flush=True)


def race(ours: tuple[object, ...], theirs: tuple[object, ...], name: str, rounds: int) -> None:
    """Takes turns, and keeps each side's least CPU time."""
    costs = [(measure(IOTIDE, *ours), measure(*theirs)) for _ in range(rounds)]
    our_best, their_best = (min(side) for side in zip(*costs, strict=True))
    show(name, their_best)
    show(f"`iotide {ours[0]}`: {their_best.cpu_s / our_best.cpu_s:.1f} times as fast", our_best)


def long_trace(folder: Path) -> None:
    log = folder / "trace.iotide"
    cost = measure(PROGRAMS / "synthetic_log", log, 1, 1, OPERATIONS)
    show(
        f"Writing {OPERATIONS:,} operations, {log.stat().st_size / OPERATIONS:.2f} bytes each", cost
    )
    for flag in ("--trace", "--operations"):
        show(f"`dump {flag}`, {OPERATIONS:,} operations", measure(IOTIDE, "dump", flag, log))


def many_ranks(folder: Path) -> None:
    part, parts = folder / "part.iotide", folder / "parts"
    parts.mkdir()
    measure(PROGRAMS / "synthetic_log", part, RANKS_PER_PART, FILES_PER_RANK)
    for i in range(PARTS):  # a key of its own gives each part other file names
        measure(IOTIDE, "convert", part, "-q", "--key", i, "-o", parts / f"{i}.iotide")
    cost = measure(IOTIDE, "convert", parts, "-q", "-o", folder / "merged.iotide")
    show(f"`convert`, {PARTS * RANKS_PER_PART:,} ranks of {FILES_PER_RANK} files", cost)


def main() -> None:
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    log, parser = sys.argv[1:3]
    print("| | CPU, s | Wall, s | Peak, MiB |\n|---|--:|--:|--:|")
    race(("dump", "--all", log), (parser, "--all", log), "`darshan-parser --all`", 9)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for python in sys.argv[3:]:
            report = (python, "-m", "darshan", "summary", log, "--output", folder / "report.html")
            race(("summary", log), report, "PyDarshan's `summary`", 2)
        long_trace(folder)
        many_ranks(folder)


if __name__ == "__main__":
    main()
