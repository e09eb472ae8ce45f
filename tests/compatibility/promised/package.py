"""The Python package's public names. A parameter has a line, so an optional one can be added."""

import dataclasses
import importlib
import inspect
import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PROTOCOLS = re.compile("__(call|enter|exit|a?iter|a?next|aenter|aexit|len|arrow_c_stream)__")

# Objects of the other classes come from functions.
MADE_BY_USERS = {"Operation", "SummaryMonitor", "Sweep"}


def _signature(name: str, function: Any) -> Iterator[str]:
    parameters = [it for it in inspect.signature(function).parameters.values() if it.name != "self"]
    required = []
    for place, it in enumerate(parameters):
        if it.kind in (it.VAR_POSITIONAL, it.VAR_KEYWORD):
            yield f"python {name} takes {'*' if it.kind == it.VAR_POSITIONAL else '**'}more"
            continue
        word = str(place) if it.kind == it.POSITIONAL_ONLY else it.name
        where = f" at {place}" if it.kind == it.POSITIONAL_OR_KEYWORD else ""
        default = "" if it.default is it.empty else f" = {it.default!r}"
        yield f"python {name} takes {word}{where}{default}"
        if it.default is it.empty:
            required.append(word)
    yield f"python {name} needs ({', '.join(required)})"


def _class(name: str, kind: type) -> Iterator[str]:
    yield f"python {name}"
    attributes = set(getattr(kind, "__required_keys__", ()))
    if dataclasses.is_dataclass(kind):
        attributes |= {field.name for field in dataclasses.fields(kind)}
    for base in kind.__mro__:
        if base not in (kind, object) and not base.__name__.startswith("_"):
            yield f"python {name} is a {base.__name__}"
        if not base.__module__.startswith("iotide"):
            continue
        for targets in re.findall(r"^ +(self\..*?)(?::.*)? = ", inspect.getsource(base), re.M):
            attributes |= set(re.findall(r"self\.([a-z]\w*)", targets))
        for member in vars(base):
            value = getattr(kind, member, None)
            is_public = member[0] != "_" or (
                member == "__init__" and kind.__name__ in MADE_BY_USERS
            )
            if is_public and inspect.isroutine(value):
                yield from _signature(f"{name}.{member}", value)
            elif is_public or PROTOCOLS.fullmatch(member):
                attributes.add(member)
    yield from (f"python {name}.{attribute}" for attribute in attributes)


def names(scratch: Path) -> Iterator[str]:
    package = importlib.import_module("iotide")
    public = [it.name for it in pkgutil.iter_modules(package.__path__) if it.name[0] != "_"]
    for module in [package, *(importlib.import_module(f"iotide.{name}") for name in public)]:
        for member in module.__all__:
            name, value = f"{module.__name__}.{member}", getattr(module, member)
            if inspect.isclass(value):
                yield from _class(name, value)
            elif callable(value):
                yield from _signature(name, value)
            else:
                yield f"python {name}"
