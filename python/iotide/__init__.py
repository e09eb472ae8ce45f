"""iotide: what a program does with its storage, seen from inside it or from its log."""

from iotide._log import Answer, IncompleteWarning, Log, open, period
from iotide._native import Error, UsageError
from iotide._table import Table

__all__ = [
    "Answer",
    "Error",
    "IncompleteWarning",
    "Log",
    "Table",
    "UsageError",
    "open",
    "period",
]
