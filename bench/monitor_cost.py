#!/usr/bin/env python3
"""What a monitor adds to a call, beside `iotide run`, and how long a reading takes."""

import argparse
import statistics
import tempfile
from pathlib import Path

from overhead import BIN, our_cost, output

CASES = ["pread", "pread_random", "pwrite", "pread_2threads", "fwrite", "open_close", "stat"]
KINDS = ["plain", "filter", "timeline", "children"]
FILES = 100_000


def monitor_cost(folder: Path, case: str, kind: str, *launcher: str | Path) -> float:
    text = output(*launcher, BIN / "callcost_monitored", folder, case, MONITOR=kind)
    *_, added, calls, counted = text.split()
    if case.startswith("p") and counted != calls:
        raise SystemExit(f"{case}: {calls} calls were made, but {counted} were counted")
    return float(added)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=CASES, help="of callcost")
    parser.add_argument("--runs", type=int, default=1, help="of each case; the median is shown")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run: list[str | Path] = [BIN / "iotide", "run", "-q", "-f", "-o", folder / "log", "--"]
        print(f"{'added, ns':16}" + "".join(f"{one:>10}" for one in ["run", *KINDS, "with run"]))
        for case in arguments.cases:
            rows = [
                [
                    our_cost(folder, case, trace=False),
                    *(monitor_cost(folder, case, kind) for kind in KINDS),
                    monitor_cost(folder, case, "plain", *run),
                ]
                for _ in range(arguments.runs)
            ]
            medians = (statistics.median(column) for column in zip(*rows, strict=True))
            print(f"{case:16}" + "".join(f"{one:10.0f}" for one in medians), flush=True)
        print(f"\n{f'get() after {FILES:,} files':28}{'median, ns':>12}{'99 %, ns':>10}")
        for setting, launcher in ("alone", []), ("with run", run):
            for line in output(*launcher, BIN / "readingcost", folder, str(FILES)).splitlines():
                kind, median, high = line.split()
                print(f"{f'{kind}, {setting}':28}{median:>12}{high:>10}")


if __name__ == "__main__":
    main()
