"""Programs that use the Python package, for the stored files: python_jobs.py NAME."""

import json
import mmap
import os
import pickle
import signal
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import iotide

BACKENDS: tuple[Any, ...] = ("GDS", "MMAP", "REMOTE_HTTP", "REMOTE_HDFS")


def marked() -> None:
    iotide.metadata(cells=4096, step=0.25, solver="grün", restart=False)
    with iotide.phase("prepare"):
        Path("input \x1b\udcff.bin").write_bytes(bytes(1 << 16))
    for _ in iotide.loop(range(10), "steps"):
        time.sleep(0.03)
        with iotide.region("checkpoint"):
            Path("state.bin").write_bytes(bytes(1 << 20))
    with open("state.bin", "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        for offset in iotide.batches(range(0, 1 << 18, 1 << 16), "scan"):
            mapped[offset] += 1
        mapped.flush()


def killed() -> None:
    os.mkdir("again")
    with iotide.phase("prepare"), iotide.region("checkpoint"):
        Path("again/state.bin").write_bytes(bytes(5000))
        os.kill(os.getpid(), signal.SIGKILL)


def running() -> None:
    """Keeps the first snapshot of its own log."""
    with iotide.phase("solve"):
        Path("partial.bin").write_bytes(bytes(7000))
        while not os.path.exists("snapshot.iotide"):
            time.sleep(0.1)
        (Path.home() / "running.iotide").write_bytes(Path("snapshot.iotide").read_bytes())


def folded() -> None:
    os.mkdir("many")
    for number in range(300):
        Path(f"many/{number}").write_bytes(bytes(number))


def _summary(timeline: bool) -> iotide.Summary:
    with iotide.SummaryMonitor(timeline=timeline) as monitor:
        for size in (100, 20_000, 300_000):
            Path("counted.bin").write_bytes(bytes(size))
            Path("counted.bin").read_bytes()
            time.sleep(0.002)
        for number, backend in enumerate(BACKENDS, 1):
            with iotide.Operation(backend, "read", "counted.bin", size=1000 * number):
                pass
    return monitor.get()


def summaries() -> None:
    timed = _summary(timeline=True)
    Path("plain.summary").write_bytes(_summary(timeline=False).serialize())
    Path("timeline.summary").write_bytes(timed.serialize())
    both = iotide.combine([timed, _summary(timeline=True)])
    period = iotide.period(range(0, 200, 10), [4096] * 20)
    objects = {"Summary": timed, "Combination": both, "Answer": period}
    Path("objects.pickle").write_bytes(pickle.dumps(objects, protocol=4))


def sweep() -> None:
    warnings.simplefilter("ignore", iotide.QueryWarning)
    for scale in (1, 2):
        with iotide.Sweep(
            "results.jsonl", dataset_path="/data", scale_factor=scale, metadata={"cache": "warm"}
        ) as run:
            for _ in range(2):
                with run.measure(1):
                    Path("table.json").write_text(json.dumps(list(range(1000 * scale))))
                    Path("table.json").read_text()
            with run.measure("absent"):
                Path("absent").read_text()


if __name__ == "__main__":
    globals()[sys.argv[1]]()
