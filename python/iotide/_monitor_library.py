"""iotide/monitor.h and iotide/record.h for ctypes. A test checks the structures against them."""

import ctypes
import errno
import functools
from collections.abc import Callable
from ctypes import c_char_p, c_double, c_int, c_int64, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

from iotide._native import Error, UsageError, function, recorder

BACKEND_COUNT, BACKEND_ROOM, RESERVED_WORDS, BUSY_BINS = 5, 12, 16, 512
TEXT_SIZE, SERIALIZED_SIZE = 4096, 5120
MONITOR_CHILDREN, MONITOR_TIMELINE = 1, 2
RECORD_TRACE = 1


def _counts(names: str) -> list[tuple[str, Any]]:
    return [(name, c_uint64) for name in names.split()]


class BackendTotals(ctypes.Structure):
    _fields_ = _counts("num_ops bytes_transferred total_duration_ns num_errors")


class BusyTimeline(ctypes.Structure):
    _fields_ = (
        ("origin_unix_ns", c_int64),
        ("bin_ns", c_uint64),
        ("busy_ns", c_uint64 * BUSY_BINS),
    )


_TOTALS = [
    ("start_unix_ns", c_int64),
    ("end_unix_ns", c_int64),
    *_counts("num_ops num_reads num_writes bytes_requested bytes_transferred"),
    *_counts("bytes_read bytes_written num_errors total_duration_ns"),
]


class Summary(ctypes.Structure):
    _fields_ = (
        *_TOTALS,
        ("busy_ns", c_uint64),
        ("by_backend", BackendTotals * BACKEND_ROOM),
        ("reserved", c_uint64 * RESERVED_WORDS),
        ("timeline", BusyTimeline),
    )


class Combination(ctypes.Structure):
    _fields_ = (
        ("num_summaries", c_uint64),
        *_TOTALS,
        ("by_backend", BackendTotals * BACKEND_ROOM),
        *_counts("busy_at_least_ns busy_at_most_ns has_busy_ns busy_ns"),
        *((name, c_double) for name in ("read_skew", "write_skew", "busy_skew")),
        ("reserved", c_uint64 * RESERVED_WORDS),
    )


class MonitorOptions(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("flags", c_uint64),
        ("include", ctypes.POINTER(c_char_p)),
        ("exclude", ctypes.POINTER(c_char_p)),
    )


class RecordOptions(ctypes.Structure):
    _fields_ = (("size", c_size_t), ("flags", c_uint64))


class Reason(ctypes.Structure):
    _fields_ = (("text", ctypes.c_char * 512),)


_bind = functools.partial(function, recorder)


def _fallible(name: str, *parameters: Any) -> Callable[..., None]:
    """A function whose last parameter is a reason, which is raised."""
    call = _bind(name, c_int, *parameters, c_void_p)

    def checked(*arguments: Any) -> None:
        reason = Reason()
        if code := call(*arguments, ctypes.byref(reason)):
            kind = UsageError if code == -errno.EINVAL else Error
            raise kind(reason.text.decode(errors="backslashreplace"))

    return checked


def _filling(name: str, size: int, *parameters: Any) -> Callable[..., bytes]:
    """A function whose last parameters are a buffer and its size."""
    call = _bind(name, c_size_t, *parameters, c_void_p, c_size_t)

    def filled(*arguments: Any) -> bytes:
        buffer = ctypes.create_string_buffer(size)
        length = call(*arguments, buffer, size)
        return buffer.raw[:length]

    return filled


_SUMMARY, _COMBINATION = ctypes.POINTER(Summary), ctypes.POINTER(Combination)

backend_name = _bind("iotide_backend_name", c_char_p, c_int)

create = _fallible("iotide_monitor_create", c_void_p, c_void_p)
get = _bind("iotide_monitor_get", None, c_void_p, _SUMMARY)
reset = _bind("iotide_monitor_reset", None, c_void_p, _SUMMARY)
stop = _bind("iotide_monitor_stop", None, c_void_p)
destroy = _bind("iotide_monitor_destroy", None, c_void_p)

wall_ns = _bind("iotide_io_summary_wall_ns", c_uint64, _SUMMARY)
busy_fraction = _bind("iotide_io_summary_busy_fraction", c_double, _SUMMARY)
busy_bytes_per_sec = _bind("iotide_io_summary_busy_bytes_per_sec", c_double, _SUMMARY)
mean_duration_ns = _bind("iotide_io_summary_mean_duration_ns", c_uint64, _SUMMARY)
since = _fallible("iotide_io_summary_since", _SUMMARY, _SUMMARY, _SUMMARY)
report = _filling("iotide_io_summary_report", TEXT_SIZE, _SUMMARY, c_uint)
to_json = _filling("iotide_io_summary_json", TEXT_SIZE, _SUMMARY)
serialize = _filling("iotide_io_summary_serialize", SERIALIZED_SIZE, _SUMMARY)
deserialize = _fallible("iotide_io_summary_deserialize", c_char_p, c_size_t, _SUMMARY)

combine = _fallible("iotide_io_combine", _SUMMARY, c_size_t, _COMBINATION)
combination_report = _filling("iotide_io_combination_report", TEXT_SIZE, _COMBINATION, c_uint)
combination_json = _filling("iotide_io_combination_json", TEXT_SIZE, _COMBINATION)

record_start = _fallible("iotide_record_start", c_char_p, c_void_p)
record_stop = _fallible("iotide_record_stop")
