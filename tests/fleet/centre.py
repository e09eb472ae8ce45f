"""Made-up centres, and looking into their databases."""

import contextlib
import fcntl
import os
import signal
import sqlite3
import time
from pathlib import Path

from support import BUILD, execute, iotide_json

JOB_TABLES = ("layers", "file_systems", "timeline", "findings", "periods")


def make_logs(folder, count, extension="darshan", mix="kinds", first=0):
    """Returns all logs in the folder, in the order of their numbers."""
    execute(BUILD / "bin" / "fleet_logs", folder, count, extension, mix, first)
    return sorted(folder.glob("*/*_*.*"), key=lambda log: int(log.stem.split("_")[1]))


def kind_of(log):
    return Path(log).name.split("_")[0]


def fleet(verb, database, *arguments, **options):
    return iotide_json("fleet", verb, "--db", database, *arguments, **options)


def rows(database, sql, *values):
    """Through Python's SQLite, as any other program would read it."""
    with contextlib.closing(sqlite3.connect(database)) as connection, connection:
        connection.row_factory = sqlite3.Row
        return [dict(row) for row in connection.execute(sql, values)]


def contents(database):
    """All that is stored, by each job's key in place of its id, which depends on the order."""
    found = {"jobs": rows(database, "SELECT * FROM jobs ORDER BY key")}
    keys = {job.pop("id"): job["key"] for job in found["jobs"]} | {None: None}
    for table in (*JOB_TABLES, "logs"):
        named = [
            row | {"job": keys[row["job"]], "id": None}
            for row in rows(database, f"SELECT * FROM {table}")
        ]
        found[table] = sorted(named, key=repr)
    return found


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return result


@contextlib.contextmanager
def held(log):
    """A lease makes whoever opens the log wait. Yields a test of whether somebody does."""
    before = signal.signal(signal.SIGIO, signal.SIG_IGN)
    descriptor = os.open(log, os.O_RDWR)
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_WRLCK)
        yield lambda: fcntl.fcntl(descriptor, fcntl.F_GETLEASE) != fcntl.F_WRLCK
    finally:
        os.close(descriptor)
        signal.signal(signal.SIGIO, before)


def children_of(process):
    listed = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
    return [int(pid) for pid in listed.split()]
