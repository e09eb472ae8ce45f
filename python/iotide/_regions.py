"""Code regions, loops that time the waits for their input, and run metadata.

A `for` statement does not say when it is left, so the loop of an iterable stays open until
something shows that it is over. Each thread therefore mirrors its stack of regions here.
"""

import ctypes
import functools
import operator
import os
import threading
import time
import types
from collections.abc import Callable, Generator, Iterable, Iterator, Sized
from typing import Any, Generic, TypeVar, cast, overload

from iotide import _native

Item = TypeVar("Item")
Function = TypeVar("Function", bound=Callable[..., Any])

_PLAIN, _LOOP, _PHASE, _WAIT = 0, 1, 2, 5
_WAIT_NAME = b"waiting for input"
_GENERATOR, _COROUTINE, _ASYNC_GENERATOR = 0x20, 0x80, 0x200


class _Calls:
    """These keep the GIL: giving it up would add other threads' time to a short region."""

    def __init__(self) -> None:
        def bind(name: str, *parameters: Any) -> Callable[..., None]:
            return ctypes.PYFUNCTYPE(None, *parameters)((name, _native.recorder()))

        text = ctypes.c_char_p
        self.begin = bind("iotide_region_begin_as", ctypes.c_int, text, ctypes.c_size_t)
        self.end = bind("iotide_region_end_as", ctypes.c_int, text, ctypes.c_size_t)
        self.begin_iteration = bind("iotide_iteration_begin", ctypes.c_int64)
        self.end_iteration = bind("iotide_iteration_end")
        self.set_metadata = bind("iotide_metadata_typed", text, text, text)


_calls = functools.cache(_Calls)


def _encoded(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"a name is a str, not {type(text).__name__}")
    try:
        return text.encode(errors="surrogateescape").replace(b"\0", b"\\0")
    except UnicodeEncodeError:
        return text.encode(errors="backslashreplace").replace(b"\0", b"\\0")


class _Frame:
    """A region that can be on a thread's stack."""

    _is_over = False

    def __init__(self, kind: int, name: bytes) -> None:
        self._mark = (kind, name, len(name))

    def _push(self) -> None:
        stack = _thread.stack
        while stack and stack[-1]._is_over:
            stack[-1]._pop()
        stack.append(self)
        _calls().begin(*self._mark)

    def _pop(self) -> None:
        _calls().end(*self._mark)
        stack = _thread.stack
        if stack and stack[-1] is self:
            stack.pop()
        elif self in stack:  # ended out of turn: the recorder has closed those inside it too
            del stack[len(stack) - 1 - stack[::-1].index(self) :]

    def _come_to_top(self) -> bool:
        """Ends the loops of iterables inside this one. False if that does not make it innermost."""
        stack = _thread.stack
        depth = len(stack)
        while depth and stack[depth - 1] is not self and isinstance(stack[depth - 1], _Loop):
            depth -= 1
        if not depth or stack[depth - 1] is not self:
            return False
        while len(stack) > depth:
            stack[-1]._pop()
        return True


class _Thread(threading.local):
    def __init__(self) -> None:
        self.stack: list[_Frame] = []


_thread = _Thread()


class Region(_Frame):
    """A context manager and a decorator. One may be used again, and by several threads."""

    def __enter__(self) -> "Region":
        self._push()
        return self

    def __exit__(self, *exception: object) -> None:
        self._come_to_top()
        self._pop()

    def __call__(self, function: Function) -> Function:
        if isinstance(function, classmethod | staticmethod):
            return cast(Function, type(function)(self(function.__func__)))
        if isinstance(function, type):
            raise TypeError("a class cannot be a region; mark its methods")
        flags = getattr(getattr(function, "__code__", None), "co_flags", 0)
        if flags & _ASYNC_GENERATOR:
            raise TypeError("an asynchronous generator cannot be a region; mark its parts")

        def plain(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        def generator(*arguments: Any, **keywords: Any) -> Any:
            return (yield from _in_steps(self, function(*arguments, **keywords)))

        async def coroutine(*arguments: Any, **keywords: Any) -> Any:
            return await cast(Any, _in_steps(self, function(*arguments, **keywords)))

        wrapper = generator if flags & _GENERATOR else coroutine if flags & _COROUTINE else plain
        return cast(Function, functools.wraps(function)(wrapper))


@types.coroutine
def _in_steps(marked: Region, work: Any) -> Generator[Any, Any, Any]:
    """Runs a generator or coroutine, inside the region only while it is not suspended."""
    resume, value = work.send, None
    while True:
        try:
            with marked:
                given = resume(value)
        except StopIteration as stop:
            return stop.value
        try:
            resume, value = work.send, (yield given)
        except BaseException as error:
            resume, value = work.throw, error


def _marked(kind: int, subject: str | Callable[..., Any]) -> Any:
    function: Any = subject.__func__ if isinstance(subject, classmethod | staticmethod) else subject
    if not callable(function):
        return Region(kind, _encoded(function))
    name = getattr(function, "__qualname__", type(function).__qualname__)
    return Region(kind, _encoded(name))(cast(Any, subject))


@overload
def region(name: str, /) -> Region: ...
@overload
def region(function: Function, /) -> Function: ...
def region(subject: str | Callable[..., Any], /) -> Any:
    """Marks code: `with region("load"):`, `@region("load")`, or `@region` for a function's name."""
    return _marked(_PLAIN, subject)


@overload
def phase(name: str, /) -> Region: ...
@overload
def phase(function: Function, /) -> Function: ...
def phase(subject: str | Callable[..., Any], /) -> Any:
    """Like region(), for one of the main stages of a program."""
    return _marked(_PHASE, subject)


class Batches(Generic[Item]):
    """An iterable whose passes are those of a loop. Its figures need no recording.

    They add up over every time that it is iterated. `total_s` runs to the latest request for an
    item, so it leaves out the work on one after which the loop was left.
    """

    def __init__(self, iterable: Iterable[Item], name: str, times_waits: bool) -> None:
        self.iterable = iterable
        self.count = 0
        self.waiting_s = 0.0
        self.total_s = 0.0
        self._name = _encoded(name)
        self._wait = Region(_WAIT, _WAIT_NAME) if times_waits else None
        self._own_passes: _Passes[Item] | None = None

    @property
    def waiting_share(self) -> float:
        """The part of the loop's time, from 0 to 1, in which it had no item to work on."""
        return self.waiting_s / self.total_s if self.total_s else 0.0

    def __iter__(self) -> Iterator[Item]:
        return _Passes(self)

    def __next__(self) -> Item:
        self._own_passes = self._own_passes or _Passes(self)
        return next(self._own_passes)

    def __len__(self) -> int:
        return len(cast(Sized, self.iterable))

    def __bool__(self) -> bool:
        return bool(self.iterable)

    def __getattr__(self, name: str) -> Any:
        """Training code asks its loader for `dataset`, `sampler` and the like."""
        if name.startswith("_") or name == "iterable":  # as pickle does, of an empty instance
            raise AttributeError(name)
        return getattr(self.iterable, name)


class _Loop(_Frame):
    """The frame of an iterable's loop. It outlives its iterator on the stack of another thread."""


class _Passes(Generic[Item]):
    def __init__(self, owner: Batches[Item]) -> None:
        self._owner = owner
        self._frame = _Loop(_LOOP, owner._name)
        self._iterator: Iterator[Item] | None = None
        self._number = 0
        self._given_at: float | None = None

    def __iter__(self) -> Iterator[Item]:
        return self

    def __next__(self) -> Item:
        owner, frame = self._owner, self._frame
        asked_at = time.perf_counter()
        frame._is_over = False
        if frame._come_to_top():
            _calls().end_iteration()
        else:
            frame._push()
        try:
            if owner._wait:
                with owner._wait:
                    item = self._fetch()
            else:
                item = self._fetch()
        except BaseException:
            self._leave()
            raise
        finally:
            now = time.perf_counter()
            owner.waiting_s += now - asked_at
            owner.total_s += now - (self._given_at or asked_at)
            self._given_at = now
        if frame._come_to_top():
            _calls().begin_iteration(self._number)
        self._number += 1
        owner.count += 1
        return item

    def _fetch(self) -> Item:
        # Starting a loader's workers is waiting too.
        if self._iterator is None:
            self._iterator = iter(self._owner.iterable)
        return next(self._iterator)

    def _leave(self) -> None:
        self._frame._is_over = True
        if self._frame._come_to_top():
            self._frame._pop()

    __del__ = _leave


def batches(iterable: Iterable[Item], name: str = "batches") -> Batches[Item]:
    """Makes a loop of any iterable, and times the wait for each item: is the loop starved?"""
    return Batches(iterable, name, times_waits=True)


def loop(iterable: Iterable[Item], name: str = "loop") -> Batches[Item]:
    """Makes a loop of any iterable, with an iteration for each item."""
    return Batches(iterable, name, times_waits=False)


def _typed(value: object) -> tuple[str, str]:
    """The type in Adiak's words, and the text."""
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):  # NumPy's and torch's scalars
        value = value.item()
    if isinstance(value, bool):
        return "bool", str(value).lower()
    if isinstance(value, int):
        return "int" if value < 2**63 else "unsigned int", str(operator.index(value))
    if isinstance(value, float):
        return "double", float.__repr__(value)
    if isinstance(value, os.PathLike):
        return "path", os.fsdecode(value)
    if isinstance(value, list | tuple):
        kinds, texts = {_typed(item)[0] for item in value}, [_typed(item)[1] for item in value]
        return f"list of {kinds.pop() if len(kinds) == 1 else 'string'}", f"{{{','.join(texts)}}}"
    if hasattr(value, "timestamp"):
        return "date", str(int(value.timestamp()))
    return "string", str(value)


def metadata(values: dict[str, object] | None = None, /, **more: object) -> None:
    """Describes the run in its log: `metadata(batch_size=64)`. A key that is set again changes."""
    for key, value in {**(values or {}), **more}.items():
        _calls().set_metadata(_encoded(key), *map(_encoded, _typed(value)))
