"""iotide: what a program does with its storage, seen from inside it or from its log."""

from iotide._fsspec import watch_fsspec
from iotide._log import Answer, IncompleteWarning, Log, open, period
from iotide._native import Error, UsageError
from iotide._operation import Operation
from iotide._regions import Batches, Region, batches, loop, metadata, phase, region
from iotide._table import Table

__all__ = [
    "Answer",
    "Batches",
    "Error",
    "IncompleteWarning",
    "Log",
    "Operation",
    "Region",
    "Table",
    "UsageError",
    "batches",
    "loop",
    "metadata",
    "open",
    "period",
    "phase",
    "region",
    "watch_fsspec",
]
