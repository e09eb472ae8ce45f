"""What a reading costs in Python, once 100,000 files have been seen.

PYTHONPATH=build/python .venv/bin/python bench/python_monitor.py
"""

import pickle
import tempfile
import timeit
from collections.abc import Callable
from pathlib import Path

import iotide

FILES, CALLS = 100_000, 2000


def main() -> None:
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        monitor = iotide.SummaryMonitor(include=Path(folder))
        for number in range(FILES):
            (path := Path(folder, str(number))).write_bytes(b"x")
            path.unlink()
    first = monitor.get()
    assert first.num_writes == FILES
    calls: dict[str, Callable[[], object]] = {
        "get()": monitor.get,
        "get().bytes_read": lambda: monitor.get().bytes_read,
        "since()": lambda: monitor.since(first),
        "pickling and back": lambda: pickle.loads(pickle.dumps(first)),
    }
    for name, call in calls.items():
        seconds = sorted(timeit.repeat(call, number=CALLS, repeat=9))[4]
        print(f"{name:20} {seconds / CALLS * 1e6:6.2f} us, median of 9")


if __name__ == "__main__":
    main()
