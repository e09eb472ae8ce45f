#!/usr/bin/env python3
"""A report's time beside PyDarshan's, and its size and memory for very large jobs.

Usage: bench/report_scale.py [DARSHAN_LOG [PYTHON_WITH_PYDARSHAN]]     (after `make build-tests`)
"""

import random
import sys
import tempfile
from pathlib import Path

from cost import Cost, measure

PROGRAMS = Path(__file__).resolve().parent.parent / "build" / "bin"
OPERATIONS = 20_000_000
RANKS, FILES_PER_RANK, SCATTERED_ROWS = 100_000, 10, 1_000_000


def show(label: str, cost: Cost, output: Path) -> None:
    print(
        f"| {label} | {cost.cpu_s:.3f} | {cost.wall_s:.3f} | {cost.peak_mib:.0f} "
        f"| {output.stat().st_size / 1e6:.2f} |",
        flush=True,
    )


def report(label: str, log: Path | str, folder: Path, rounds: int = 1) -> Cost:
    """Gives the cost of the HTML."""
    costs = {}
    for kind in ("HTML", "PDF"):
        output = folder / f"report.{kind.lower()}"
        command = (PROGRAMS / "iotide", "report", log, "-o", output)
        costs[kind] = min(measure(*command) for _ in range(rounds))
        show(f"{label}, {kind}", costs[kind], output)
    return costs["HTML"]


def scattered(path: Path) -> Path:
    """The worst for size: every cell of the heatmaps differs, in both directions."""
    chance = random.Random(1)
    with path.open("w") as table:
        table.write("start,end,bytes,rank,direction,path\n")
        for _ in range(SCATTERED_ROWS):
            start, rank = chance.uniform(0, 1000), chance.randrange(RANKS)
            size, direction = chance.randrange(1, 1 << 24), chance.choice(("read", "write"))
            table.write(f"{start:.4f},{start + 0.5:.4f},{size},{rank},{direction},/data/{rank}\n")
    return path


def main() -> None:
    print("| | CPU, s | Wall, s | Peak, MiB | Report, MB |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for given in sys.argv[1:2]:
            ours = report(Path(given).name, given, folder, rounds=5)
            for python in sys.argv[2:3]:
                output = folder / "theirs.html"
                theirs = measure(python, "-m", "darshan", "summary", given, "--output", output)
                show(f"PyDarshan: {theirs.cpu_s / ours.cpu_s:.0f} times the CPU", theirs, output)
        log = folder / "large.iotide"
        measure(PROGRAMS / "synthetic_log", log, RANKS, FILES_PER_RANK)
        report(f"{RANKS:,} ranks of {FILES_PER_RANK} files", log, folder)
        measure(PROGRAMS / "synthetic_log", log, 1, 1, OPERATIONS)
        report(f"{OPERATIONS:,} traced operations", log, folder)
        report(f"{RANKS:,} ranks at random times", scattered(folder / "scattered.csv"), folder)


if __name__ == "__main__":
    main()
