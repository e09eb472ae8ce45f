"""A module for each kind of cluster. None is imported until an object of its kind is given."""

import sys
from collections.abc import Mapping, Sequence

from iotide._engines.base import Engine


def _is_a(given: object, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(given, getattr(sys.modules[module], name))


def engine_of(given: object, timeout: float | None) -> Engine:
    if given is None:
        return Engine()
    if _is_a(given, "mpi4py.MPI", "Intracomm"):
        from iotide._engines.mpi import Mpi

        return Mpi(given)
    if _is_a(given, "distributed", "Client"):
        from iotide._engines.dask import Dask

        return Dask(given, timeout)
    if not isinstance(given, Mapping):
        given = dict(enumerate(given if isinstance(given, Sequence) else [given]))
    if given and all(_is_a(each, "ray.actor", "ActorHandle") for each in given.values()):
        from iotide._engines.ray import Ray

        return Ray(given, timeout)
    raise TypeError(
        "the engine is an mpi4py communicator, a Dask client, Ray actors in a list or by rank "
        "in a dict, or None for this process alone"
    )
