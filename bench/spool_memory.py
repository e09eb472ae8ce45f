#!/usr/bin/env python3
"""How much memory the spool takes from a job that has a /dev/shm of 64 MiB, as under Docker.

    bench/spool_memory.py processes --count 100000
    bench/spool_memory.py loader --python PYTHON_WITH_TORCH --count 200000 --epochs 20

Each job runs in a mount namespace of its own: alone, under `iotide run` and plainly preloaded.
The spool is sampled from outside the job. The exit status is 1 if a job's output differs from
the first's, or if a log lacks a process or a byte. `--cgroup MIB` also confines each job to a new
memory cgroup (v1) below this process's own, which needs root.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

BUILD = Path(__file__).resolve().parent.parent / "build"
IOTIDE = BUILD / "bin" / "iotide"
MIB = 2**20
SAMPLE = 64
WORKERS = 2
HEAD = """| Mode | Status | Wall, s | Peak spool, MiB | Peak disk, MiB | Processes | Bytes read |
|---|--:|--:|--:|--:|--:|--:|"""
PROCESSES = (
    'i=0; while [ $i -lt "$0" ]; do cat data/0/0 >/dev/null || exit; i=$((i+1)); done; echo $i'
)
# Each batch is padded to 4 MiB, so that the workers need /dev/shm as an image loader's do.
LOADER = f"""
import sys, torch

class Samples(torch.utils.data.Dataset):
    def __len__(self):
        return int(sys.argv[1])

    def __getitem__(self, i):
        with open(f"data/{{i // 1000}}/{{i % 1000}}", "rb", buffering=0) as file:
            return file.read({SAMPLE})[0]

def collate(values):
    batch = torch.zeros(4 << 20, dtype=torch.uint8)
    batch[:len(values)] = torch.tensor(values, dtype=torch.uint8)
    return batch, len(values)

torch.manual_seed(0)
torch.set_num_threads(1)
loader = torch.utils.data.DataLoader(
    Samples(), batch_size=2000, shuffle=True, num_workers={WORKERS}, prefetch_factor=4,
    collate_fn=collate, multiprocessing_context="fork")
for epoch in range(int(sys.argv[2])):
    print(epoch, sum(n * int(batch[:size].sum()) for n, (batch, size) in enumerate(loader, 1)))
"""


def make_samples(folder: Path, count: int) -> None:
    for i in range(count):
        if i % 1000 == 0:
            (folder / "data" / str(i // 1000)).mkdir(parents=True)
        (folder / "data" / str(i // 1000) / str(i % 1000)).write_bytes(bytes([i % 251]) * SAMPLE)


def allocated(root: str | Path) -> int:
    total = 0
    for folder, _, names in os.walk(root):
        for name in names:
            with suppress(OSError):
                total += os.stat(os.path.join(folder, name)).st_blocks * 512
    return total


@contextmanager
def memory_cgroup(mib: int | None) -> Iterator[list[str]]:
    """Yields the words that run a command in it."""
    if not mib:
        yield []
        return
    own = Path("/proc/self/cgroup").read_text().partition(":memory:/")[2].split("\n")[0]
    group = Path("/sys/fs/cgroup/memory") / own / f"iotide-bench-{os.getpid()}"
    group.mkdir()
    try:
        (group / "memory.limit_in_bytes").write_text(str(mib * MIB))
        yield ["sh", "-c", 'echo $$ >"$0/cgroup.procs" && exec "$@"', str(group)]
    finally:
        group.rmdir()


def run(
    folder: Path, mode: str, command: list[str], confined: list[str]
) -> tuple[int, bytes, float, int, int]:
    """Returns the exit status, the output, the seconds, and the peaks of spool and disk."""
    disk = folder / "disk"
    disk.mkdir(exist_ok=True)
    prefix = {
        "alone": [],
        "run": [str(IOTIDE), "run", "--quiet", "--"],
        "preload": ["env", f"LD_PRELOAD={BUILD / 'lib' / 'libiotide.so'}"],
    }[mode]
    mount = 'mount -t tmpfs -o size=64m none /dev/shm && echo && exec "$@"'
    words = [*confined, "unshare", "--map-root-user", "--mount", "sh", "-c", mount, "sh"]
    settings = {"SPOOL": "/dev/shm", "TRACE_DIR": disk, "LOG_DIR": folder / mode}
    env = os.environ | {f"IOTIDE_{name}": str(value) for name, value in settings.items()}
    start, spool_peak, disk_peak = time.monotonic(), 0, 0
    with subprocess.Popen(
        [*words, *prefix, *command], cwd=folder, env=env, stdout=subprocess.PIPE, bufsize=0
    ) as job:
        assert job.stdout
        job.stdout.read(1)
        while job.poll() is None:
            spool_peak = max(spool_peak, allocated(f"/proc/{job.pid}/root/dev/shm/iotide-0"))
            disk_peak = max(disk_peak, allocated(disk))
            time.sleep(0.1)
        return job.returncode, job.stdout.read(), time.monotonic() - start, spool_peak, disk_peak


def logged(folder: Path, mode: str) -> tuple[int, int, bool]:
    """The processes, the bytes read from samples, and whether the log is complete."""

    def ask(*words: str | Path) -> Any:
        return json.loads(subprocess.check_output([IOTIDE, *words, "--json"]))

    logs = list((folder / mode).glob("*.iotide"))
    if len(logs) != 1:
        return 0, 0, False
    job = ask("summary", logs[0])["job"]
    samples = [row for row in ask("files", logs[0]) if row["path"].startswith(f"{folder}/data")]
    return job["processes"], sum(row["bytes_read"] for row in samples), job["complete"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=["processes", "loader"])
    parser.add_argument("--count", type=int, default=100_000, help="of processes, or of files")
    parser.add_argument("--epochs", type=int, default=20)
    parser.add_argument("--python", default=sys.executable, help="one that can import torch")
    parser.add_argument("--modes", default="alone,run,preload")
    parser.add_argument("--cgroup", type=int, metavar="MIB")
    options = parser.parse_args()
    if options.job == "loader":
        command = [options.python, "-c", LOADER, str(options.count), str(options.epochs)]
        files, children, reads = options.count, WORKERS * options.epochs, options.epochs
    else:
        command = ["sh", "-c", PROCESSES, str(options.count)]
        files, children, reads = 1, options.count, options.count
    print(HEAD)
    outputs, is_right = set(), True
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        folder = Path(name)
        make_samples(folder, files)
        for mode in options.modes.split(","):
            with memory_cgroup(options.cgroup) as confined:
                status, output, seconds, spool, disk = run(folder, mode, command, confined)
            outputs.add(output)
            is_right &= status == 0
            counts = "-", "-"
            if mode != "alone":
                processes, read, complete = logged(folder, mode)
                is_right &= complete and processes > children and read == files * reads * SAMPLE
                counts = str(processes), str(read)
            cells = mode, status, f"{seconds:.0f}", f"{spool / MIB:.1f}", f"{disk / MIB:.1f}"
            print("|", " | ".join(map(str, [*cells, *counts])), "|", flush=True)
    print("outputs agree" if len(outputs) == 1 else "outputs differ")
    return 0 if is_right and len(outputs) == 1 else 1


if __name__ == "__main__":
    sys.exit(main())
