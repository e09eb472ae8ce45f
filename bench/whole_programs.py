#!/usr/bin/env python3
"""Whole programs with no profiler, under `iotide run`, and with Darshan if its library is given."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from overhead import BIN, output, peer_variables

Command = list[str | Path]
IMPORTS = "argparse, asyncio, decimal, email.message, http.client, json, logging, sqlite3, unittest"


def cached_reads(folder: Path) -> Command:
    (folder / "data").write_bytes(os.urandom(64 << 20))
    # A thread, since Darshan writes no log for a child that ends by _exit().
    return [
        *("fio", "--name=cached", f"--filename={folder}/data", "--thread", "--ioengine=psync"),
        *("--rw=randread", "--bs=4k", "--invalidate=0", "--norandommap", "--io_size=2000M"),
    ]


def many_files(folder: Path) -> Command:
    for number in range(50_000):
        path = folder / "tree" / str(number // 500) / f"{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"x" * 1000)
    return ["tar", "cf", folder / "tree.tar", "-C", folder, "tree"]


def python_start(_folder: Path) -> Command:
    return [sys.executable, "-c", f"import {IMPORTS}"]


def parallel_build(folder: Path) -> Command:
    source = BIN.parent.parent / "src"
    (folder / "Makefile").write_text(
        f"VPATH = {source}/model\nCFLAGS = -D_GNU_SOURCE -I{source} -I{source}/../include\n"
        f"all: $(patsubst %.c,%.o,$(notdir $(wildcard {source}/model/*.c)))\n"
    )
    return ["make", "-B", "-C", folder, f"-j{os.cpu_count()}"]


PROGRAMS: dict[str, Callable[[Path], Command]] = {
    "fio": cached_reads,
    "tar": many_files,
    "python": python_start,
    "build": parallel_build,
}


def seconds(command: Command, variables: dict[str, str]) -> float:
    os.sync()  # or an earlier run's write-back would fall into this one
    start = time.perf_counter()
    subprocess.run(command, env=os.environ | variables, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def files_in(logs: Path) -> int:
    """A tool that stops recording early is cheaper, so its coverage is shown beside its cost."""
    paths = set()
    for log in logs.iterdir():
        paths |= {row["path"] for row in json.loads(output(BIN / "iotide", "files", "--json", log))}
    if not paths:
        raise SystemExit(f"{logs}: nothing was recorded")
    return len(paths)


def compare(name: str, folder: Path, peer: Path | None, span: float) -> None:
    command = PROGRAMS[name](folder)
    run: Command = [BIN / "iotide", "run", "-q", "-o", folder / "iotide" / "job.iotide", "--"]
    ways: dict[str, tuple[Command, dict[str, str]]] = {"iotide": (run + command, {})}
    if peer:
        ways["Darshan"] = command, peer_variables(folder / "Darshan") | {"LD_PRELOAD": str(peer)}
    seconds(command, {})
    plain: list[float] = []
    added: dict[str, list[float]] = {way: [] for way in ways}
    end = time.monotonic() + span
    while time.monotonic() < end or len(added["iotide"]) < 5:
        for way, (recorded, variables) in ways.items():
            shutil.rmtree(folder / way, ignore_errors=True)
            (folder / way).mkdir()
            plain.append(seconds(command, {}))
            added[way].append(seconds(recorded, variables) - plain[-1])
    base = statistics.median(plain)
    for way, values in added.items():
        low, middle, high = (100 * value / base for value in statistics.quantiles(values))
        print(
            f"{name:8}{base * 1000:10.0f}  {way:8}{middle * base * 10:10.1f}{middle:8.1f}"
            f"{low:9.1f} to {high:5.1f}{len(values):7}{files_in(folder / way):8}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", nargs="?", type=Path, help="libdarshan.so")
    parser.add_argument("--seconds", type=float, default=60, help="to spend on each program")
    parser.add_argument("--only", choices=PROGRAMS, action="append")
    arguments = parser.parse_args()
    print("program  plain, ms  tool     added, ms       %      quartiles, %  pairs   files")
    for name in arguments.only or PROGRAMS:
        with tempfile.TemporaryDirectory() as folder:
            compare(name, Path(folder), arguments.peer, arguments.seconds)


if __name__ == "__main__":
    main()
