#!/usr/bin/env python3
"""What advice costs: beside a summary without it (--csv), up to a million records.

Usage: bench/advice_speed.py [BUILD_FOLDER]     (after `make build-tests`)
"""

import sys
import tempfile
from pathlib import Path

from log_scale import measure

SHAPES = ((125, 1000), (250, 1000), (500, 1000), (1000, 1000), (100_000, 10))
COMMANDS = (("summary", "--csv"), ("summary",), ("advise",))


def main() -> None:
    build = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "build"
    programs = build.resolve() / "bin"
    print("| Ranks | Records | Summary without advice, s | With, s | `advise`, s | A record, us |")
    print("|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "records.iotide"
        for ranks, files in SHAPES:
            measure(programs / "synthetic_log", log, ranks, files)
            bare_s, summary_s, advise_s = (
                min(measure(programs / "iotide", *command, log).cpu_s for _ in range(3))
                for command in COMMANDS
            )
            print(
                f"| {ranks:,} | {ranks * files:,} | {bare_s:.2f} | {summary_s:.2f} "
                f"| {advise_s:.2f} | {advise_s / ranks / files * 1e6:.2f} |"
            )


if __name__ == "__main__":
    main()
