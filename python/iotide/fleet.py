"""Indexes an archive of logs into a fleet database, on this machine or over a Dask cluster."""

import functools
import importlib
import itertools
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any

from iotide._native import Error, UsageError, installed

__all__ = ["Tally", "index", "merge"]

Path = str | os.PathLike[str]

# A batch is one command line, so it stays well within what the kernel allows.
_MOST_BATCH_BYTES = 100_000


@dataclass(frozen=True)
class Tally:
    """What a pass did. `fleet query` lists the logs that failed, from the table `logs`."""

    jobs: int  # in the database afterwards
    added: int  # logs of new jobs
    replaced: int  # logs that had changed
    copies: int  # logs of jobs that have another
    failed: int  # logs that were not indexed; over Dask, only those tried in this pass


def _fleet(*words: Path | bytes, stdout: IO[bytes] | int = subprocess.PIPE) -> bytes:
    done = subprocess.run(
        [installed("bin/iotide"), "fleet", *words],
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        stderr=subprocess.PIPE,
        check=False,
    )
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().replace("iotide: ", "")
        kind = UsageError if done.returncode == 2 else Error
        raise kind(said or f"iotide fleet ended with status {done.returncode}")
    return done.stdout


def _tally(*words: Path) -> Tally:
    counts = json.loads(_fleet(words[0], "--json", "--quiet", *words[1:]))
    return Tally(*(counts[key] for key in ("jobs", "added", "replaced", "copies", "failed")))


def _listed(paths: Path | Iterable[Path]) -> list[Path]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def merge(shards: Path | Iterable[Path], db: Path) -> Tally:
    """Adds the jobs of other databases to `db`. A job that is in several is kept once."""
    return _tally("merge", "--db", db, "--", *_listed(shards))


def _batches(listing: IO[bytes], size: int) -> Iterator[list[bytes]]:
    batch: list[bytes] = []
    rest, length = b"", 0
    for chunk in iter(functools.partial(listing.read, 1 << 16), b""):
        *paths, rest = (rest + chunk).split(b"\0")
        for path in paths:
            batch.append(path)
            length += len(path) + 1
            if len(batch) >= size or length >= _MOST_BATCH_BYTES:
                yield batch
                batch, length = [], 0
    if batch:
        yield batch


def _shard_of(logs: list[bytes], timeout: float) -> bytes:
    """Runs on a worker. The shard travels as bytes, so workers need no shared place to write."""
    with tempfile.TemporaryDirectory(prefix="iotide-") as folder:
        shard = os.path.join(folder, "shard.db")
        # A log may have been deleted since it was listed; a whole batch has not.
        present = [log for log in logs if os.path.lexists(log)] or logs
        _fleet("index", "-q", "-j", "1", f"--timeout={timeout}", "--db", shard, "--", *present)
        with open(shard, "rb") as file:
            return file.read()


def _shards(client: Any, batches: Iterator[list[bytes]], timeout: float) -> Iterator[bytes]:
    """As they are finished. Only a few are asked for at a time, which bounds memory."""
    as_completed = importlib.import_module("distributed").as_completed
    waiting = as_completed(loop=client.loop)
    while True:
        room = 2 * max(sum(client.nthreads().values()), 1) - waiting.count()
        for batch in itertools.islice(batches, max(room, 0)):
            waiting.add(client.submit(_shard_of, batch, timeout, pure=False))
        if (future := next(waiting, None)) is None:
            return
        yield future.result()


def index(
    folders: Path | Iterable[Path],
    db: Path,
    *,
    client: Any = None,
    prune: bool = False,
    timeout: float = 300,
    batch_size: int = 1000,
    progress: Callable[[Tally], None] | None = None,
) -> Tally:
    """Does what `iotide fleet index` does; with a Dask `client`, its workers read the logs.

    Workers need iotide, and must see the logs under the same paths. Each batch's shard is merged
    as it arrives, and `progress` is then told the tally so far, so a pass that is cut off resumes
    where it was. `prune` drops the jobs whose logs are gone, and `timeout` is for one log.
    """
    if batch_size < 1:
        raise UsageError(f"batch_size is at least 1, not {batch_size}")
    words = [f"--timeout={timeout}", *(["--prune"] if prune else []), "--db", db]
    words += ["--", *_listed(folders)]
    if client is None:
        return _tally("index", *words)
    with (
        tempfile.TemporaryDirectory(prefix="iotide-") as folder,
        tempfile.TemporaryFile() as listing,
    ):
        _fleet("index", "--pending", "--quiet", *words, stdout=listing)
        listing.seek(0)
        so_far = Tally(merge(db, db).jobs, 0, 0, 0, 0)
        shard = os.path.join(folder, "shard.db")
        for content in _shards(client, _batches(listing, batch_size), timeout):
            with open(shard, "wb") as file:
                file.write(content)
            more = merge(shard, db)
            so_far = Tally(
                more.jobs,
                so_far.added + more.added,
                so_far.replaced + more.replaced,
                so_far.copies + more.copies,
                so_far.failed + more.failed,
            )
            if progress:
                progress(so_far)
    return so_far
