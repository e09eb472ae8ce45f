"""mpi4py. Every call is collective."""

from typing import Any

from iotide._counter import Reading, of_process
from iotide._engines.base import Engine, T


class Mpi(Engine):
    name = "mpi"

    def __init__(self, communicator: Any) -> None:
        self._communicator = communicator

    def read(self, clear: bool, root: int | None) -> dict[int, Reading]:
        own = of_process.read(clear)
        readings = self.share(own) if root is None else self._communicator.gather(own, root)
        return dict(enumerate(readings or []))

    def is_first(self) -> bool:
        return bool(self._communicator.rank == 0)

    def share(self, value: T) -> list[T]:
        return list(self._communicator.allgather(value))
