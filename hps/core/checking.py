"""Type checks on networks and on primitives that replace others, before anything runs."""

from __future__ import annotations

import dataclasses
import difflib
import typing
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from types import UnionType
from typing import Any

from hps.core.errors import NetworkError, PluginError
from hps.core.network import Argument, Call, Network, Variable
from hps.core.primitive import Primitive, Wording, type_name

ConstantCheck = Callable[[Iterable[tuple[str, Any, Argument]]], str | None]
"""What is wrong with a step's constants, given each input's name, type and argument."""


@lru_cache(1024)
def fits(given: Any, wanted: Any) -> bool:
    """Whether a value of type `given` may go where `wanted` is declared."""
    if given == wanted or Any in (given, wanted):
        return True
    if typing.get_origin(given) in (typing.Union, UnionType):
        return all(fits(option, wanted) for option in typing.get_args(given))
    if typing.get_origin(wanted) in (typing.Union, UnionType):
        return any(fits(given, option) for option in typing.get_args(wanted))
    if hasattr(given, "__supertype__") and hasattr(wanted, "__supertype__"):
        return False  # a direction is no attribute, though both are strings
    given, wanted = (
        typing.get_origin(t) or getattr(t, "__supertype__", t) for t in (given, wanted)
    )
    if (given, wanted) == (int, float):
        return True
    classes = isinstance(given, type) and isinstance(wanted, type)
    return classes and issubclass(given, wanted) and (given, wanted) != (bool, int)


def check(network: Network, primitives: Mapping[str, Primitive], constants: ConstantCheck) -> None:
    """Raise a `NetworkError` that names the first step at fault."""
    types: dict[Variable, Any] = {}
    for call in network:
        if problem := _problem(call, primitives, types, constants):
            raise NetworkError(f"in `{call}`: {problem}")
        types[call.output] = primitives[call.primitive].result


def _problem(
    call: Call,
    primitives: Mapping[str, Primitive],
    types: Mapping[Variable, Any],
    constants: ConstantCheck,
) -> str | None:
    called = primitives.get(call.primitive)
    if called is None:
        close = difflib.get_close_matches(call.primitive, primitives, 1)
        return "there is no such primitive" + (f"; did you mean {close[0]}?" if close else "")
    if len(call.inputs) != len(called.parameters):
        return f"{called!r} takes {len(called.parameters)} inputs, not {len(call.inputs)}"
    inputs = [(*pair, x) for pair, x in zip(called.parameters.items(), call.inputs, strict=True)]
    for name, wanted, given in inputs:
        actual: Any = types[given] if isinstance(given, Variable) else type(given)
        if not fits(actual, wanted):
            return f"{name} must be {type_name(wanted)}, but {given} is {type_name(actual)}"
    return constants(inputs)


def overlay(*layers: Iterable[Primitive]) -> dict[str, Primitive]:
    """Primitives by name. A later one replaces an earlier one of that name, whose type it must
    fit and whose wording, role and part in the memory it keeps."""
    table: dict[str, Primitive] = {}
    for new in (each for layer in layers for each in layer):
        if not isinstance(new, Primitive):
            raise PluginError(f"{new!r} is not a primitive: decorate it with @hps.primitive")
        if old := table.get(new.name):
            inputs = old.parameters.values(), new.parameters.values()
            if len(old.parameters) != len(new.parameters) or not (
                all(map(fits, *inputs)) and fits(new.result, old.result)
            ):
                raise PluginError(f"{new!r} cannot replace {old!r}: their types differ")
            parts = zip(new.wording, old.wording, strict=True)
            new = dataclasses.replace(
                new,
                role=new.role or old.role,
                plural=new.plural or old.plural,
                wording=Wording(*(was if own is None else own for own, was in parts)),
                parameters=dict(zip(new.parameters, old.parameters.values(), strict=True)),
                result=old.result,
                tells=new.tells or old.tells,
                vague=new.vague or old.vague,
            )
        table[new.name] = new
    return table
