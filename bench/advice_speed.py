#!/usr/bin/env python3
"""What advice costs: beside a summary without it (--csv), up to a million records.

These jobs' I/O is negligible, so only `advise --all` applies the rules to them.

Usage: bench/advice_speed.py [BUILD_FOLDER]     (after `make build-tests`)
"""

import sys
import tempfile
from pathlib import Path

from log_scale import measure

SHAPES = ((125, 1000), (250, 1000), (500, 1000), (1000, 1000), (100_000, 10))
RUNS = 2
COMMANDS = (("summary", "--csv"), ("summary",), ("advise", "--all"))


def main() -> None:
    build = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "build"
    programs = build.resolve() / "bin"
    print("| Ranks | Records | Summary without advice, s | With, s | All rules, s | A record, us |")
    print("|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "records.iotide"
        for ranks, files in SHAPES:
            measure(programs / "synthetic_log", log, ranks, files)
            bare_s, summary_s, advise_s = (
                min(measure(programs / "iotide", *command, log).cpu_s for _ in range(RUNS))
                for command in COMMANDS
            )
            print(
                f"| {ranks:,} | {ranks * files:,} | {bare_s:.2f} | {summary_s:.2f} "
                f"| {advise_s:.2f} | {advise_s / ranks / files * 1e6:.2f} |"
            )


if __name__ == "__main__":
    main()
