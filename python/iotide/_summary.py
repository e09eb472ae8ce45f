"""The totals of one process, and those of several together. All arithmetic is done in C."""

import ctypes
import dataclasses
import operator
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self, TypedDict, TypeVar

from iotide import _monitor_library as c


class BackendTotals(TypedDict):
    num_ops: int
    bytes_transferred: int
    total_duration_ns: int
    num_errors: int


@dataclasses.dataclass(frozen=True, init=False, eq=False)
class _Totals:
    start_unix_ns: int
    end_unix_ns: int
    num_ops: int
    num_reads: int
    num_writes: int
    bytes_requested: int
    bytes_transferred: int
    bytes_read: int
    bytes_written: int
    num_errors: int
    total_duration_ns: int
    by_backend: dict[str, BackendTotals]

    _raw: ClassVar[Any]

    def __init__(self) -> None:
        raise TypeError(f"a {type(self).__name__} comes from a monitor; it cannot be made by hand")

    @classmethod
    def _of(cls, raw: ctypes.Structure) -> Self:
        totals = object.__new__(cls)
        totals.__dict__["_raw"] = raw
        return totals

    def _field(self, name: str) -> object:
        if name != "by_backend":
            return getattr(self._raw, name)
        return {
            c.backend_name(number).decode(): {
                key: getattr(totals, key) for key in BackendTotals.__annotations__
            }
            for number, totals in enumerate(self._raw.by_backend[: c.BACKEND_COUNT])
        }

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return bytes(self._raw) == bytes(other._raw)

    def __hash__(self) -> int:
        return hash(bytes(self._raw))


T = TypeVar("T", bound=_Totals)


def _read_on_demand(kind: type[T]) -> type[T]:
    """Fields stay in the C structure until they are asked for, which keeps a reading cheap."""
    for field in dataclasses.fields(kind):
        setattr(kind, field.name, property(operator.methodcaller("_field", field.name)))
    return kind


_DERIVED = {
    "wall_ns": c.wall_ns,
    "busy_fraction": c.busy_fraction,
    "busy_bytes_per_sec": c.busy_bytes_per_sec,
    "mean_duration_ns": c.mean_duration_ns,
}


@_read_on_demand
@dataclasses.dataclass(frozen=True, init=False, eq=False)
class Summary(_Totals):
    """The reads and writes of one process over a span of time. It never changes.

    Busy time is the time with at least one of them under way. A ratio is 0 when its divisor is.
    """

    busy_ns: int
    wall_ns: int
    busy_bytes_per_sec: float
    busy_fraction: float
    mean_duration_ns: int

    def _field(self, name: str) -> object:
        return _DERIVED[name](self._raw) if name in _DERIVED else super()._field(name)

    def since(self, previous: "Summary") -> "Summary":
        """The interval since an earlier reading of the same span. Any other is a ValueError."""
        interval = c.Summary()
        c.since(self._raw, _raw_of(previous), interval)
        return Summary._of(interval)

    def report(self, all_rows: bool = False) -> str:
        """Lines for people. Unused backends are left out unless `all_rows`."""
        return c.report(self._raw, bool(all_rows)).decode()

    def to_json(self) -> str:
        return c.to_json(self._raw).decode()

    def serialize(self) -> bytes:
        """Exact, and the same on every machine."""
        return c.serialize(self._raw)

    @staticmethod
    def deserialize(data: bytes) -> "Summary":
        """Foreign or damaged bytes are a ValueError that gives the reason."""
        raw, data = c.Summary(), memoryview(data).tobytes()
        c.deserialize(data, len(data), raw)
        return Summary._of(raw)

    def __str__(self) -> str:
        return self.report()

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        return Summary.deserialize, (self.serialize(),)

    def __add__(self, other: object) -> Self:
        raise TypeError("busy times overlap, so summaries cannot be added; use iotide.combine()")

    __radd__ = __add__


def _raw_of(summary: object) -> Any:
    if not isinstance(summary, Summary):
        raise TypeError(f"a Summary is needed, not {type(summary).__name__}")
    return summary._raw


@_read_on_demand
@dataclasses.dataclass(frozen=True, init=False, eq=False)
class Combination(_Totals):
    """Several processes together.

    The time during which any was busy lies between the two bounds. `busy_ns` estimates it, and is
    None unless the monitors kept timelines. A skew is the most that one has over the least.
    """

    num_summaries: int
    busy_at_least_ns: int
    busy_at_most_ns: int
    busy_ns: int | None
    read_skew: float
    write_skew: float
    busy_skew: float

    def _field(self, name: str) -> object:
        return None if name == "busy_ns" and not self._raw.has_busy_ns else super()._field(name)

    def report(self, all_rows: bool = False) -> str:
        return c.combination_report(self._raw, bool(all_rows)).decode()

    def to_json(self) -> str:
        return c.combination_json(self._raw).decode()

    def __str__(self) -> str:
        return self.report()


def combine(summaries: Iterable[Summary] | Mapping[Any, Summary]) -> Combination:
    """Totals, skew and job-wide busy time, for instance of what `gather_io_summary` returns."""
    if isinstance(summaries, Mapping):
        summaries = summaries.values()
    raws = [_raw_of(summary) for summary in summaries]
    combination = c.Combination()
    c.combine((c.Summary * len(raws))(*raws), len(raws), combination)
    return Combination._of(combination)
