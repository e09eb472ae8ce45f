"""What each rank keeps for gathering: a setting, and a monitor if that is on.

Settings and readings are plain data, since they pass through processes that may lack iotide.
"""

import os
import threading
from typing import TypedDict

from iotide._monitor import SummaryMonitor
from iotide._native import Error

_LOADING = os.urandom(16).hex()


class Setting(TypedDict):
    enabled: bool
    include: tuple[str, ...]
    exclude: tuple[str, ...]
    children: bool
    timeline: bool


class Reading(TypedDict, total=False):
    """Empty if the rank is not counting."""

    summary: bytes
    process: str
    problem: str  # why it cannot count
    silence: str  # why it did not answer


class Counter:
    def __init__(self) -> None:
        self.setting: Setting | None = None
        self._monitor: SummaryMonitor | None = None
        self._problem: Reading = {}
        self._lock = threading.Lock()

    def apply(self, setting: Setting | None) -> Reading:
        """Starts afresh, or stops. What goes wrong is returned, now and by every reading."""
        with self._lock:
            old, self._monitor, self._problem, self.setting = self._monitor, None, {}, setting
            try:
                if setting and setting["enabled"]:
                    self._monitor = SummaryMonitor(
                        include=setting["include"],
                        exclude=setting["exclude"],
                        children=setting["children"],
                        timeline=setting["timeline"],
                    )
            except Error as error:
                self._problem = {"problem": str(error)}
            finally:
                if old:
                    old.stop()
            return self._problem

    def read(self, clear: bool) -> Reading:
        with self._lock:
            if not self._monitor:
                return self._problem
            summary = self._monitor.get(clear=clear).serialize()
        return {"summary": summary, "process": f"{_LOADING}-{os.getpid()}"}


# For engines whose rank is the process itself.
of_process = Counter()
