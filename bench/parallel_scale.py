#!/usr/bin/env python3
"""What parallel jobs cost: merging up to 100,000 made-up ranks, and ending a real job.

Usage: bench/parallel_scale.py merge                      (after `make build-tests`)
       bench/parallel_scale.py end RANKS [LIBDARSHAN_FOR_MPICH]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cost import measure

BUILD = Path(__file__).resolve().parent.parent / "build"
IOTIDE = BUILD / "bin" / "iotide"
FILES, RUNS = 10, 41


def merge() -> None:
    print("| Ranks | Ranks a part | Records | CPU, s | Wall, s | CPU a record, us | Peak, MiB |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    per_part = 100
    for ranks in (12_500, 25_000, 50_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            parts = Path(folder) / f"job.iotide.{0:016}.parts"
            parts.mkdir(0o700)
            for first in range(0, ranks, per_part):
                part = parts / f"part-{first}-{per_part}-{ranks}-0.iotide"
                measure(BUILD / "bin" / "synthetic_log", part, per_part, FILES, 0, first)
            cost, records = measure(IOTIDE, "recover", parts), ranks * FILES
            if parts.exists():
                sys.exit("the merged log lacks ranks")
        print(
            f"| {ranks:,} | {per_part} | {records:,} | {cost.cpu_s:.2f} | {cost.wall_s:.2f} "
            f"| {cost.cpu_s / records * 1e6:.2f} | {cost.peak_mib:.0f} |"
        )


def ending_ms(ranks: str, outside: list[str], inside: list[str], logs: int) -> tuple[float, float]:
    """From the last rank's call of MPI_Finalize until all is over, and the whole job."""
    with tempfile.TemporaryDirectory() as folder:
        program = BUILD / "tests" / "programs" / "ending_job"
        words = [*outside, "mpiexec.mpich", "-n", ranks, *inside, str(program), str(FILES)]
        variables = os.environ | {"DARSHAN_LOGFILE": f"{folder}/job.darshan"}
        start = time.monotonic()
        job = subprocess.run(words, cwd=folder, env=variables, stdout=subprocess.PIPE, check=True)
        end = time.monotonic()
        if sum(path.suffix in (".iotide", ".darshan") for path in Path(folder).iterdir()) != logs:
            sys.exit(f"not {logs} log: {words}")
    return (end - max(map(float, job.stdout.split()))) * 1e3, (end - start) * 1e3


def end(ranks: str, darshan: str | None = None) -> None:
    run = [str(IOTIDE), "run", "--quiet", "--"]
    ways: dict[str, tuple[list[str], list[str]]] = {
        "Not recorded": ([], []),
        "`iotide run -- mpiexec`": (run, []),
        "`mpiexec iotide run --`": ([], run),
        "Preloaded into the ranks": ([], ["env", f"LD_PRELOAD={BUILD}/lib/libiotide.so"]),
    }
    if darshan:
        ways["Darshan"] = ([], ["env", f"LD_PRELOAD={darshan}"])
    rounds = [
        [ending_ms(ranks, *way, logs=int(any(way))) for way in ways.values()] for _ in range(RUNS)
    ]
    print("| Recording | Ending, ms | Quartiles | Whole job, ms |\n|---|--:|--:|--:|")
    for place, name in enumerate(ways):
        low, middle, high = statistics.quantiles(each[place][0] for each in rounds)
        whole = statistics.median(each[place][1] for each in rounds)
        print(f"| {name} | {middle:.1f} | {low:.1f} to {high:.1f} | {whole:.0f} |")


if __name__ == "__main__":
    if sys.argv[1:] == ["merge"]:
        merge()
    elif sys.argv[1:2] == ["end"] and len(sys.argv) in (3, 4):
        end(*sys.argv[2:])
    else:
        sys.exit(__doc__)
