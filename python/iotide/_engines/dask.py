"""Dask. A plugin starts counting on each worker, those that join or restart included.

The setting and the ranks are kept on the scheduler, for all its clients, and not among its
metadata, which a restart clears. Whatever is sent is defined inside a function, so that it is
pickled by value: neither the scheduler nor a joining worker may fail for the lack of iotide.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Any

from distributed import WorkerPlugin

from iotide._counter import Reading, Setting
from iotide._engines.base import Change, Engine, Undo
from iotide._native import UsageError

_PLUGIN = "iotide-io-summary"


def _plugin_for(setting: Setting) -> object:
    class Counting(WorkerPlugin):  # type: ignore[misc]
        counter: Any = None
        problem: Any = None

        def setup(self, worker: Any) -> None:
            try:
                from iotide._counter import Counter
            except ImportError as error:
                self.problem = {"problem": str(error)}
                return
            self.counter = Counter()
            self.problem = self.counter.apply(setting)

        def teardown(self, worker: Any) -> None:
            if self.counter:
                self.counter.apply(None)

    return Counting()


class Dask(Engine):
    name = "dask"

    def __init__(self, client: Any, timeout: float | None) -> None:
        if client.asynchronous:
            raise UsageError("an asynchronous Dask client cannot be used; connect a plain one")
        self._client, self._timeout = client, timeout

    def configure(self, change: Change) -> tuple[dict[int, Reading], Undo]:
        def kept(dask_scheduler: Any) -> Any:
            return getattr(dask_scheduler, "iotide_setting", None)

        before = self._client.run_on_scheduler(kept)
        self._apply(change(before))
        readings = self._ask(clear=False)
        return readings, lambda: self._undo(before)

    def read(self, clear: bool, root: int | None) -> dict[int, Reading]:
        return self._ask(clear)

    def _undo(self, before: Setting | None) -> None:
        # A cluster that was closed first has nothing left to undo.
        if self._client.status == "running":
            self._apply(before)

    def _apply(self, setting: Setting | None) -> None:
        def keep(dask_scheduler: Any) -> bool:
            dask_scheduler.iotide_setting = setting
            return _PLUGIN in dask_scheduler.worker_plugins

        # The scheduler takes the change first and tells all workers at once, so one that is dead
        # or stuck keeps it from no other.
        is_registered = self._client.run_on_scheduler(keep)
        with contextlib.suppress(OSError):
            if setting and setting["enabled"]:
                plugin = _plugin_for(setting)
                self._wait(lambda: self._client.register_plugin(plugin, name=_PLUGIN))
            elif is_registered:
                self._wait(lambda: self._client.unregister_worker_plugin(_PLUGIN))

    def _wait(self, call: Callable[[], Awaitable[Any]]) -> Any:
        """Inside the client's loop, its methods return awaitables."""

        async def wait() -> Any:
            return await asyncio.wait_for(call(), self._timeout)

        return self._client.sync(wait)

    def _ranks(self) -> dict[str, int]:
        """By address. A worker keeps its rank as long as it keeps its name."""

        def assign(dask_scheduler: Any) -> dict[str, int]:
            ranks = vars(dask_scheduler).setdefault("iotide_ranks", {})
            names = {address: str(it.name) for address, it in dask_scheduler.workers.items()}
            taken = set(ranks.values())
            new = set(names.values()) - set(ranks)
            for name in sorted(new, key=lambda name: (not name.isdecimal(), len(name), name)):
                is_free_number = name.isdecimal() and int(name) not in taken
                ranks[name] = int(name) if is_free_number else max(taken, default=-1) + 1
                taken.add(ranks[name])
            return {address: ranks[name] for address, name in names.items()}

        return dict(self._client.run_on_scheduler(assign))

    def _ask(self, clear: bool) -> dict[int, Reading]:
        def read(dask_worker: Any) -> Any:
            if not (plugin := dask_worker.plugins.get(_PLUGIN)):
                return {}
            return plugin.problem or plugin.counter.read(clear)

        async def ask(address: str) -> Any:
            try:
                call = self._client.run(read, workers=[address])
                return (await asyncio.wait_for(call, self._timeout))[address]
            except OSError as error:
                return {"silence": str(error) or "it did not answer in time"}

        async def ask_all() -> Any:
            return await asyncio.gather(*map(ask, ranks))

        ranks = self._ranks()
        return dict(zip(ranks.values(), self._client.sync(ask_all), strict=True))
