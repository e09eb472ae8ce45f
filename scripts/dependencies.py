#!/usr/bin/env python3
"""Checks that each folder of src/ includes only what the table in docs/architecture.md allows.

That table is the only statement of the rule.

Usage: scripts/dependencies.py [CHECKOUT]
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PAGE = "docs/architecture.md"
PUBLIC = "include"
ROW = re.compile(r"^\| `(\w+)/` \|.*\|([^|]*)\|$", re.MULTILINE)
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')

Rules = dict[str, set[str]]


def read_rules(root: Path) -> Rules:
    """Maps each folder to the others that it may use."""
    rows = ROW.findall((root / PAGE).read_text(encoding="utf-8"))
    return {folder: set(re.findall(r"\w+", uses)) for folder, uses in rows}


def folder_of(root: Path, path: Path) -> str:
    parts = path.relative_to(root).parts
    return parts[1] if parts[0] == "src" else parts[0]


def includes(root: Path) -> Iterator[tuple[Path, int, Path]]:
    """Yields a file, a line, and the header of this project that the line includes."""
    public = root / PUBLIC
    for file in sorted([*(root / "src").rglob("*"), *public.rglob("*")]):
        if file.suffix not in {".c", ".h", ".hpp", ".inc"}:
            continue
        search = file.parent, root / "src", public, public / "iotide-caliper"
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            if named := INCLUDE.match(line):
                found = [path for folder in search if (path := folder / named[1]).is_file()]
                if found and found[0].resolve().is_relative_to(root):
                    yield file, number, found[0].resolve()


def faults(root: Path) -> Iterator[str]:
    rules = read_rules(root)
    folders = {PUBLIC} | {
        path.name for path in (root / "src").iterdir() if any(path.rglob("*.[ch]"))
    }
    for folder in sorted(folders - set(rules)):
        yield f"{PAGE}: {folder}/ has no row"
    for folder in sorted(set(rules) - folders):
        yield f"{PAGE}: {folder}/ has a row, but does not exist"
    try:
        graphlib.TopologicalSorter(rules).prepare()
    except graphlib.CycleError as cycle:
        yield f"{PAGE}: these use each other: {', '.join(sorted(set(cycle.args[1])))}"

    unused = {(user, used) for user, allowed in rules.items() for used in allowed}
    for file, line, header in includes(root):
        user, used = folder_of(root, file), folder_of(root, header)
        unused.discard((user, used))
        if used != user and used not in rules.get(user, ()):
            place = f"{file.relative_to(root)}:{line}"
            yield f"{place}: {user}/ may not use {header.relative_to(root)} (see {PAGE})"
    for user, used in sorted(unused):
        yield f"{PAGE}: {user}/ no longer uses {used}/"


def main() -> None:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent.parent).resolve()
    sys.exit("\n".join(faults(root)) or 0)


if __name__ == "__main__":
    main()
