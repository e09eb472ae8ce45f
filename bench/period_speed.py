#!/usr/bin/env python3
"""What `iotide period` costs as a whole process: against FTIO, and on up to ten million intervals.

period_speed.py against build/bin/iotide PATH/TO/ftio TRACE
period_speed.py scale build/bin/iotide
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import tempfile
from pathlib import Path

from cost import Cost, measure

PERIOD_S = 7.3
SIZES = (1_250_000, 2_500_000, 5_000_000, 10_000_000)


def median_of(costs: list[Cost]) -> Cost:
    return Cost(*(statistics.median(column) for column in zip(*costs, strict=True)))


def against(iotide: Path, ftio: Path, trace: Path) -> None:
    commands: dict[str, list[object]] = {
        "ftio -e no": [ftio, trace, "-e", "no"],
        "iotide period": [iotide, "period", "--json", trace],
        "iotide period -o z-score -f 10": [
            *(iotide, "period", "--json", trace),
            *("-m", "write_sync", "-o", "z-score", "-f", 10),
        ],
    }
    rounds = [[measure(*command) for command in commands.values()] for _ in range(7)]
    costs = [median_of(list(column)) for column in zip(*rounds, strict=True)]
    print("| Command | Wall, ms | CPU, ms | Times as fast, wall | CPU |\n|---|--:|--:|--:|--:|")
    for name, cost in zip(commands, costs, strict=True):
        print(
            f"| `{name}` | {cost.wall_s * 1e3:.1f} | {cost.cpu_s * 1e3:.1f} "
            f"| {costs[0].wall_s / cost.wall_s:.0f} | {costs[0].cpu_s / cost.cpu_s:.0f} |"
        )


def write_trace(path: Path, count: int, each_burst: int) -> None:
    draw = random.Random(1).random
    with path.open("w") as out:
        out.write("start,end,bytes\n")
        for burst in range(count // each_burst):
            starts = [(burst + draw() / 10) * PERIOD_S for _ in range(each_burst)]
            out.writelines(f"{start:.4f},{start + 0.2:.4f},1048576\n" for start in starts)


def scale(iotide: Path) -> None:
    print("| Intervals | A burst | Period, s | CPU, s | Wall, s | CPU each, ns | Peak, MiB |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    path = Path("trace.csv")
    for count, each_burst in [*((count, 1000) for count in SIZES), (SIZES[-1], 1)]:
        write_trace(path, count, each_burst)
        command = [str(iotide), "period", "--json", str(path)]
        period_s = json.loads(subprocess.check_output(command))["period_s"]
        cost = measure(*command)
        print(
            f"| {count:,} | {each_burst} | {period_s and round(period_s, 4)} | {cost.cpu_s:.2f} "
            f"| {cost.wall_s:.2f} | {cost.cpu_s / count * 1e9:.0f} | {cost.peak_mib:.0f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["against", "scale"])
    parser.add_argument("paths", nargs="+", type=lambda path: Path(path).absolute())
    args = parser.parse_args()
    if len(args.paths) != (3 if args.what == "against" else 1):
        parser.error("wrong number of paths")
    # FTIO leaves a file in the folder that it runs in.
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        if args.what == "against":
            against(*args.paths)
        else:
            scale(*args.paths)


if __name__ == "__main__":
    main()
