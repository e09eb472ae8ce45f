"""What an engine does. As it stands, it is this process alone."""

from collections.abc import Callable
from typing import TypeVar

from iotide._counter import Reading, Setting, of_process

T = TypeVar("T")
# The setting that follows from the one kept so far.
Change = Callable[[Setting | None], Setting]
Undo = Callable[[], object]


class Engine:
    name = "local"

    def configure(self, change: Change) -> tuple[dict[int, Reading], Undo]:
        """Reaches every rank that it can. A rank that fails or is dead is not an exception."""
        before = of_process.setting
        problems = self.share(of_process.apply(change(before)))
        # It is not collective, since an exception may bring one rank there alone.
        return dict(enumerate(problems)), lambda: of_process.apply(before)

    def read(self, clear: bool, root: int | None) -> dict[int, Reading]:
        """A reading for each rank, even one that did not answer."""
        return {0: of_process.read(clear)}

    # The rest matters where every rank runs the calling program.

    def is_first(self) -> bool:
        return True

    def share(self, value: T) -> list[T]:
        """The value of each caller, once all have called."""
        return [value]
