"""Recording real programs, and reading what was recorded."""

from collections import Counter, defaultdict
from functools import cached_property
from itertools import count

import pytest
from support import BUILD, iotide, iotide_json

_serials = count()


def program(name):
    """The build of tests/programs/NAME.c."""
    return BUILD / "tests" / "programs" / name


class Log:
    def __init__(self, path, result=None):
        self.path = path
        self.result = result

    @cached_property
    def summary(self):
        return iotide_json("summary", self.path)

    @cached_property
    def processes(self):
        return iotide_json("summary", self.path, "--by-process", "--all")["ranks"]

    @cached_property
    def files(self):
        return iotide_json("files", self.path)

    def bytes_of(self, path):
        """(read, written), over the layers that reach storage."""
        rows = [
            row
            for row in self.files
            if row["path"] == str(path) and row["layer"] in ("POSIX", "STDIO")
        ]
        return sum(row["bytes_read"] for row in rows), sum(row["bytes_written"] for row in rows)

    @cached_property
    def _records(self):
        records = defaultdict(lambda: defaultdict(Counter))
        for line in iotide("dump", "--base", "--show-incomplete", self.path).stdout.splitlines():
            if line and not line.startswith(("#", "HEATMAP")):
                layer, rank, _, name, value, path = line.split("\t")[:6]
                name = name.removeprefix(layer.replace("-", "") + "_")
                number = float(value) if "." in value else value
                if value.lstrip("-").isdigit():
                    number = int(value)
                records[layer, path][int(rank)][name] = number
        return records

    def by_rank(self, path, layer="POSIX"):
        """{rank: counters}; a counter that is absent reads as 0."""
        return dict(self._records[layer, str(path)])

    def counters(self, path, layer="POSIX"):
        """The counters of a file that exactly one rank used."""
        (counters,) = self.by_rank(path, layer).values()
        return counters

    def total(self, path, name, layer="POSIX"):
        return sum(counters[name] for counters in self.by_rank(path, layer).values())

    def operations(self, *filters):
        """The trace, as dictionaries of text."""
        heading, *lines = iotide("dump", "--operations", self.path, *filters).stdout.splitlines()
        return [dict(zip(heading[1:].split("\t"), line.split("\t"), strict=True)) for line in lines]


def record(folder, *command, flags=(), **options):
    """Runs a command in `folder` under `iotide run`; `options` are those of execute()."""
    path = folder / f"log-{next(_serials)}.iotide"
    options.setdefault("cwd", folder)
    return Log(path, iotide("run", "--quiet", "-o", path, *flags, "--", *command, **options))


def built(name):
    if not program(name).exists():
        pytest.skip(f"{name} was not built: its libraries are not installed")
    return program(name)
