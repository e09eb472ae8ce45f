"""A summary from each rank of an MPI job, a Dask cluster or a set of Ray actors."""

import os
import warnings
from collections.abc import Mapping
from typing import Any, Self, cast

from iotide._counter import Reading, Setting
from iotide._engines import engine_of
from iotide._engines.base import Undo
from iotide._monitor import Patterns, patterns
from iotide._native import Error, UsageError
from iotide._summary import Summary

TIMEOUT_S = 60.0
_VARIABLE = "IOTIDE_GATHER"
_WORDS = dict.fromkeys(["", "1", "yes", "true", "on"], True) | dict.fromkeys(
    ["0", "no", "false", "off"], False
)


class AbsentRankWarning(RuntimeWarning):
    """A rank that should be counting gave no summary."""


class Configuration:
    """As a context manager, it puts the earlier setting back however the block ends."""

    def __init__(self, undo: Undo) -> None:
        self._undo = undo

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._undo()


def _resolve(given: Mapping[str, Any], kept: Setting | None, variable: str) -> Setting:
    """The one way to a setting: the argument, what was kept, the variable, the default."""
    default = Setting(
        enabled=_WORDS[variable.lower()], include=(), exclude=(), children=False, timeline=False
    )
    return cast(Setting, {**default, **(kept or {}), **given})


def _sentence(reasons: Mapping[int, object]) -> str:
    first = min(reasons)
    more = f" (and {len(reasons) - 1} more)" if len(reasons) > 1 else ""
    return f"rank {first}{more}: {reasons[first]}"


def configure_io_summary(
    engine: object = None,
    enabled: bool | None = None,
    *,
    include: Patterns | None = None,
    exclude: Patterns | None = None,
    children: bool | None = None,
    timeline: bool | None = None,
    timeout: float | None = TIMEOUT_S,
) -> Configuration:
    """Turns counting on or off on all ranks, and starts a new span. On MPI it is collective.

    Whatever is not given stays as it was. At first, counting is on unless IOTIDE_GATHER=no, and
    the rest is as for SummaryMonitor; `include=[]` drops a filter.
    """
    cluster = engine_of(engine, timeout)
    flags = {"enabled": enabled, "children": children, "timeline": timeline}
    lists = {"include": include, "exclude": exclude}
    given: dict[str, object] = {key: bool(it) for key, it in flags.items() if it is not None}
    given |= {key: patterns(it) for key, it in lists.items() if it is not None}
    # One process's variable holds for all, as workers' environments may differ.
    variable = cluster.share(os.environ.get(_VARIABLE, ""))[0]
    if variable.lower() not in _WORDS:
        raise UsageError(f"{_VARIABLE} takes yes or no, not {variable!r}")
    readings, undo = cluster.configure(lambda kept: _resolve(given, kept, variable))
    if problems := {rank: it["problem"] for rank, it in readings.items() if "problem" in it}:
        undo()
        raise Error(f"cannot count on {_sentence(problems)}")
    return Configuration(undo)


def summaries_of(readings: Mapping[int, Reading]) -> dict[int, Summary]:
    summaries, processes, absent = {}, set(), {}
    for rank, reading in sorted(readings.items()):
        if reason := reading.get("problem") or reading.get("silence"):
            absent[rank] = reason
        elif reading and reading["process"] not in processes:
            processes.add(reading["process"])
            summaries[rank] = Summary.deserialize(reading["summary"])
    if absent:
        warnings.warn(f"no I/O summary of {_sentence(absent)}", AbsentRankWarning, stacklevel=3)
    return summaries


def gather_io_summary(
    engine: object = None,
    *,
    clear: bool = False,
    root: int | None = None,
    timeout: float | None = TIMEOUT_S,
) -> dict[int, Summary]:
    """Each rank's totals, from an mpi4py communicator, a Dask client or Ray actors.

    A rank that is not counting, or does not answer within `timeout` seconds, is absent. Counting
    is per process, so of ranks that share one only the lowest is there. Times of different hosts
    differ as their clocks do. `clear` starts a new span on each rank.

    On MPI it is collective; with `root`, only that rank gets the summaries.
    """
    return summaries_of(engine_of(engine, timeout).read(clear, root))
