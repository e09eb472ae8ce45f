#!/usr/bin/env python3
"""Runs every reading command with two builds of iotide, and lists the outputs that differ.

The inputs are the stored files of each release and, if IOTIDE_CORPUS is set, the corpus. Outputs
are kept in OUT/old and OUT/new for `diff -r`. Those of the old build are made only once. Decimal
numbers are compared to eight digits.

Usage: scripts/compare_builds.py OLD_IOTIDE NEW_IOTIDE OUT [PATTERN]
"""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

RELEASES = Path(__file__).resolve().parent.parent / "tests/compatibility/releases"
TEXT_AND_JSON = "", "--json"
ALL_FORMS = "", "--json", "--csv"
FOR_EACH_INPUT = [
    *(
        f"{command} {form}"
        for command in ("summary", "files", "regions", "runs")
        for form in ALL_FORMS
    ),
    *(f"{command} {form}" for command in ("advise --all", "period") for form in TEXT_AND_JSON),
    "summary --all --by-process",
    "files --by-folder",
    "files --rank 0 --sort time",
    "report -o -",
    "dump --all",
    "dump --trace --show-incomplete",
    "dump --operations --show-incomplete",
    *(f"convert -o converted --to {to}" for to in ("darshan", "perfetto", "cali", "iotide --fold")),
]
FOR_A_FLEET = [
    *(f"fleet {verb} {form}" for verb in ("top", "top jobs -a", "cluster") for form in ALL_FORMS),
    *(
        f"fleet query --csv 'SELECT * FROM {table}'"
        for table in ("jobs", "layers", "file_systems", "findings", "periods", "timeline")
    ),
]
# Another order of additions changes the last digits of a sum.
LONG_NUMBER = re.compile(rb"\b\d+\.\d+(?:e[-+]\d+)?\b")
LONGEST_KEPT = 2 << 20  # bytes; the rest of an output is compared by its hash


def inputs() -> list[Path]:
    found = [*RELEASES.glob("*/*.iotide"), *RELEASES.glob("*/*.parts"), *RELEASES.glob("*/*.jsonl")]
    if corpus := os.environ.get("IOTIDE_CORPUS"):
        patterns = "darshan/*/*.darshan cali/*.cali cali/*.json traces/tmio/* traces/custom/*"
        patterns += " traces/proxy/* traces/gekkofs traces/recorder/* traces/recorder/*/_text"
        found += [path for pattern in patterns.split() for path in Path(corpus).glob(pattern)]
    return sorted(found)


def cases() -> Iterator[tuple[str, list[str]]]:
    """Yields the name of each output, and the commands whose output it is."""
    paths = inputs()
    quoted = [shlex.quote(str(path)) for path in paths]
    for index, path in enumerate(paths):
        for command in FOR_EACH_INPUT:
            yield f"{command} {path.parent.name} {path.name}", [f"{command} {quoted[index]}"]
        pair = f"{quoted[index - 1]} {quoted[index]}"
        for command in "diff", "diff --json", "runs", "report -o -":
            yield f"{command} pair {path.parent.name} {path.name}", [f"{command} {pair}"]
    logs = shlex.join(str(path) for path in paths if path.suffix in {".iotide", ".darshan"})
    commands = [f"{command} --db fleet.db" for command in FOR_A_FLEET] + ["report fleet.db -o -"]
    yield "fleet indexed", [f"fleet index -q -j 1 --db fleet.db {logs}", *commands]
    for stored in RELEASES.glob("*/fleet.db"):
        yield f"fleet {stored.parent.name}", [f"fleet merge -q --db fleet.db {stored}", *commands]


def run(iotide: str, commands: list[str], output: Path) -> bytes:
    scratch = output.with_name(output.name + ".cwd")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    text = b""
    for command in commands:
        done = subprocess.run(
            [iotide, *shlex.split(command)], cwd=scratch, capture_output=True, check=False
        )
        text += done.stdout + done.stderr + b"exit %d\n" % done.returncode
    if (converted := scratch / "converted").exists():
        text += converted.read_bytes()
    shutil.rmtree(scratch)
    text = text.replace(bytes(RELEASES), b"RELEASES").replace(bytes(scratch), b"CWD")
    text = LONG_NUMBER.sub(lambda number: b"%.8g" % float(number[0]), text)
    if len(text) > LONGEST_KEPT:
        text = text[:LONGEST_KEPT] + b"\n" + hashlib.sha256(text).hexdigest().encode()
    output.write_bytes(text)
    return text


def main() -> None:
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    old, new, out = (Path(word).resolve() for word in sys.argv[1:4])
    pattern = sys.argv[4] if len(sys.argv) > 4 else ""
    chosen = {re.sub(r"[^\w.]+", "_", name): commands for name, commands in cases()}
    names = [name for name in chosen if re.search(pattern, name)]

    def differs(name: str) -> bool:
        kept = out / "old" / name
        before = kept.read_bytes() if kept.exists() else run(str(old), chosen[name], kept)
        return before != run(str(new), chosen[name], out / "new" / name)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        different = [
            name for name, verdict in zip(names, pool.map(differs, names), strict=True) if verdict
        ]
    print(*different, f"{len(different)} of {len(names)} outputs differ", sep="\n")
    sys.exit(bool(different) or not names)


if __name__ == "__main__":
    main()
