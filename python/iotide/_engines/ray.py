"""Ray. Any actor will do, since Ray runs a function in one through `__ray_call__`.

A restart empties an actor's memory, so the settings are also kept here and go with every request.
"""

import weakref
from collections.abc import Callable, Mapping
from typing import Any

import ray

from iotide._counter import Reading, Setting
from iotide._engines.base import Change, Engine, Undo

# By actor id, with the latest last. None is for an actor whose setting was withdrawn.
_settings: dict[str, Setting | None] = {}
# Weak, since a handle keeps its actor alive.
_handles: weakref.WeakValueDictionary[str, Any] = weakref.WeakValueDictionary()


def _apply(actor: object, setting: Setting | None) -> Reading:
    from iotide._counter import of_process

    return of_process.apply(setting)


def _read(actor: object, setting: Setting | None, clear: bool) -> Reading:
    from iotide._counter import of_process

    if setting and not of_process.setting:
        # It is new or has restarted. What it did so far is unknown, which is not zero.
        return of_process.apply(setting)
    return of_process.read(clear)


class Ray(Engine):
    name = "ray"

    def __init__(self, actors: Mapping[int, Any], timeout: float | None) -> None:
        self._actors, self._timeout = dict(actors), timeout
        self._ids = {rank: actor._actor_id.hex() for rank, actor in actors.items()}
        _handles.update({self._ids[rank]: actor for rank, actor in actors.items()})

    def configure(self, change: Change) -> tuple[dict[int, Reading], Undo]:
        before = self._kept()
        readings = self._apply({rank: change(setting) for rank, setting in before.items()})
        return readings, lambda: self._undo(before)

    def _undo(self, before: Mapping[int, Setting | None]) -> None:
        """An actor that joined meanwhile shares a setting, and goes back as its owner does."""
        own = {each: before[rank] for rank, each in self._ids.items()}
        shared = {id(_settings[each]): own[each] for each in own if _settings[each]}
        earlier = {
            each: shared[id(now)] for each, now in _settings.items() if id(now) in shared
        } | own
        _settings.update(earlier)
        handles = {**_handles, **{self._ids[rank]: it for rank, it in self._actors.items()}}
        reachable = dict(enumerate(each for each in earlier if each in handles))
        if ray.is_initialized():
            everyone = Ray({rank: handles[each] for rank, each in reachable.items()}, self._timeout)
            everyone._apply({rank: earlier[each] for rank, each in reachable.items()})

    def read(self, clear: bool, root: int | None) -> dict[int, Reading]:
        return self._ask(_read, self._kept(), clear)

    def _kept(self) -> dict[int, Setting | None]:
        """An actor that has joined takes the latest setting of the others."""
        ids = set(self._ids.values())
        latest = next((_settings[each] for each in reversed(_settings) if each in ids), None)
        if latest:
            _settings.update(dict.fromkeys(ids - _settings.keys(), latest))
        return {rank: _settings.get(each) for rank, each in self._ids.items()}

    def _apply(self, settings: Mapping[int, Setting | None]) -> dict[int, Reading]:
        for rank, setting in settings.items():
            _settings.pop(self._ids[rank], None)
            _settings[self._ids[rank]] = setting
        return self._ask(_apply, settings)

    def _ask(
        self, call: Callable[..., Reading], settings: Mapping[int, Setting | None], *more: object
    ) -> dict[int, Reading]:
        pending = {
            rank: actor.__ray_call__.remote(call, settings[rank], *more)
            for rank, actor in self._actors.items()
        }
        ready, _ = ray.wait([*pending.values()], num_returns=len(pending), timeout=self._timeout)
        answered = set(ready)
        return {
            rank: _answer(each) if each in answered else {"silence": "it did not answer in time"}
            for rank, each in pending.items()
        }


def _answer(reference: object) -> Reading:
    try:
        reading: Reading = ray.get(reference)
    except ray.exceptions.RayActorError:
        return {"silence": "it has died"}
    except ray.exceptions.RayError as error:
        return {"problem": str(error).strip().splitlines()[-1]}
    return reading
