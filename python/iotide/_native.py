"""Finds the command and the libraries, and declares their functions.

Nothing is loaded until a function is first called, so importing iotide changes nothing in the
process.
"""

import ctypes
import functools
import os
import sys
from collections.abc import Callable, Iterable
from typing import Any


class Error(Exception):
    """iotide could not do what was asked. The message names the file, the place and the cause."""


class UsageError(Error, ValueError):
    """An argument was refused."""


def installed(path: str) -> str:
    """Where a file such as bin/iotide is: in the package, or in the build that it is part of."""
    folders = list(sys.modules["iotide"].__path__)
    folders += [os.path.dirname(os.path.dirname(folder)) for folder in folders]
    for folder in folders:
        if os.path.exists(found := os.path.join(folder, path)):
            return found
    raise Error(
        f"{path} is missing from {folders[0]}: install iotide with pip, "
        "or run make and put build/python in PYTHONPATH"
    )


def _load(name: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(installed(f"lib/{name}"), use_errno=True)
    except OSError as error:
        raise Error(f"{name} cannot be loaded: {error}") from error


@functools.cache
def recorder() -> ctypes.CDLL:
    """libiotide.so. A copy that is loaded already is shared, for a process has one recorder."""
    try:
        return ctypes.CDLL("libiotide.so.0", mode=os.RTLD_NOLOAD, use_errno=True)
    except OSError:
        return _load("libiotide.so.0")


@functools.cache
def reader() -> ctypes.CDLL:
    """libiotide-log.so."""
    return _load("libiotide-log.so.0")


def function(
    library: Callable[[], ctypes.CDLL], name: str, result: Any, *parameters: Any
) -> Callable[..., Any]:
    """A C function of `recorder` or `reader`. It runs without the GIL."""

    @functools.cache
    def bound() -> Any:
        try:
            return ctypes.CFUNCTYPE(result, *parameters, use_errno=True)((name, library()))
        except AttributeError as error:
            raise Error(f"the iotide library in this process is too old: {error}") from error

    return lambda *arguments: bound()(*arguments)


def texts(words: Iterable[str | bytes]) -> "ctypes.Array[ctypes.c_char_p]":
    """A C array of them, which ends with NULL."""
    encoded = [os.fsencode(word) for word in words]
    if any(b"\0" in word for word in encoded):
        raise UsageError("a name or an option holds a NUL character")
    return (ctypes.c_char_p * (len(encoded) + 1))(*encoded)
