"""iotide: what a program does with its storage, seen from inside it or from its log."""

from iotide._native import Error

__all__ = [
    "Error",
]
