#!/usr/bin/env python3
"""What a region's begin and end cost together, while recording and when off."""

import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

BUILD = Path(__file__).resolve().parent.parent / "build"
IOTIDE, PROGRAM = BUILD / "bin" / "iotide", BUILD / "bin" / "regioncost"


def cases(*launcher: str | Path) -> list[list[str]]:
    text = subprocess.check_output([*launcher, PROGRAM], text=True)
    return [line.split("\t") for line in text.splitlines()]


def pairs_in(log: Path) -> Counter[str]:
    pairs: Counter[str] = Counter()
    tree = json.loads(subprocess.check_output([IOTIDE, "regions", log, "--json"]))
    for region in tree["regions"]:
        counted = region["calls"] if region["depth"] > 1 else region["iterations"]
        pairs[region["path"].split("/")[0]] += counted["total"] or 0
    return pairs


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "regions.iotide"
        recording = cases(IOTIDE, "run", "--quiet", "-o", log, "--")
        recorded = pairs_in(log)
    print(f"{'ns a pair':24}{'recording':>10}{'off':>6}")
    for (name, cost, pairs), (_, cost_off, _) in zip(recording, cases(), strict=True):
        if recorded[name] != int(pairs):
            raise SystemExit(f"{name}: {pairs} pairs were made, but {recorded[name]} recorded")
        print(f"{name:24}{cost:>10}{cost_off:>6}")


if __name__ == "__main__":
    main()
