"""Primitives: plain annotated functions, whose signature is their type."""

from __future__ import annotations

import inspect
import sys
import typing
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, Flag, auto
from importlib import import_module
from typing import Any, Generic, Literal, NamedTuple, TypeVar, overload

from hps.core.errors import HpsError, PluginError
from hps.util.pickling import by_value

T = TypeVar("T")
Kind = Literal["symbolic", "subsymbolic"]
Fact = tuple[Any, str, str]
"""An object, an attribute and its value."""
Teller = Callable[..., Iterable[Fact]]

SUPPLIED = ("scene", "memory")
"""The keyword-only parameters that the conversation fills in."""


class Status(str, Enum):
    """How a turn ended."""

    ANSWERED = "answered"
    NOTED = "noted"
    CONTRADICTED = "contradicted"
    NO_REFERENT = "no_referent"
    AMBIGUOUS = "ambiguous"
    NOT_UNDERSTOOD = "not_understood"

    def __str__(self) -> str:
        return self.value


class Failure(HpsError):
    """Raised by a primitive that has no result, so that the executor backtracks.

    The message, if there is one, becomes the reply.
    """

    status = Status.NOT_UNDERSTOOD


class NoReferent(Failure):
    """A description fits nothing."""

    status = Status.NO_REFERENT


class Contradiction(Failure):
    """A statement does not fit the scene."""

    status = Status.CONTRADICTED


class Vacuous(Failure):
    """A question's condition does not hold, and its answer is "none"."""

    status = Status.ANSWERED


@dataclass(frozen=True, slots=True)
class Strained(Generic[T]):
    """A binding that a speaker is less likely to mean. A primitive may return or yield one.

    It is used only if no better binding works. If the speaker is trusted, it also counts against
    the reading of the picture that needs it.
    """

    value: T
    weight: float = 0.02


class Closure:
    """The base of values that hold a function, as relations and measures do."""


class Role(Flag):
    """A primitive's part in ellipsis, which rewrites the last question's network."""

    NONE = 0
    ADJECTIVE = auto()
    """It narrows a set as an adjective does, so that "and blue ones?" takes its place."""
    COUNTS = auto()
    """The answer rests on the size of its set, which "and spheres?" describes anew."""
    QUANTIFIES = auto()
    """It compares a subject with a second set, the holders of a predicate."""
    ANCHORED = auto()
    """Its second set is another phrase's."""
    NARROWS_BY_MEMORY = auto()
    """It reads the memory to narrow a description, and does so again for the changed one."""
    RECALLS = auto()
    """It gives objects of an earlier turn."""


Words = Callable[[Any], str] | str | None
"""A function of the step as it ran, or a template in which "{name}" is the input of that name."""


class Wording(NamedTuple):
    """How a step is put into words. Each part may be left out."""

    describes: Words = None
    """For a step that gives objects, what it adds after their noun: "left of {anchor}"."""
    finds: Words = None
    """What it found, as a clause that is true whatever its result: "there are 2 cubes"."""
    replies: Words = None
    """The reply if it is the last step, where its finding will not do."""
    explains: Words = None
    """Its line in an explanation, where those above will not do. Empty for no line."""
    fails: Words = None
    """Why it failed, if its failure has no message and the size of its set does not tell."""


@dataclass(frozen=True)
class Primitive:
    """A function with what the executor needs to know about it. Calling it calls the function."""

    name: str
    function: Callable[..., Any]
    kind: Kind
    parameters: dict[str, Any]
    result: Any
    supplied: tuple[str, ...]
    branches: bool
    tells: Teller | None = None
    vague: bool = False
    role: Role = Role.NONE
    plural: str = ""
    wording: Wording = Wording()  # noqa: RUF009

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        """pickle cannot find the function by its name, which stands for the primitive."""
        module, name = (getattr(self.function, x, "") for x in ("__module__", "__qualname__"))
        if module != "__main__" and getattr(sys.modules.get(module), name, None) is self:
            return _imported, (module, name)
        return by_value(Primitive, *vars(self).values())

    def __repr__(self) -> str:
        inputs = ", ".join(f"{name}: {type_name(t)}" for name, t in self.parameters.items())
        return f"{self.name}({inputs}) -> {type_name(self.result)}"


def _imported(module: str, name: str) -> Primitive:
    return getattr(import_module(module), name)


@overload
def primitive(function: Callable[..., Any], /) -> Primitive: ...
@overload
def primitive(
    *,
    name: str = "",
    kind: Kind = "symbolic",
    tells: Teller | None = None,
    vague: bool = False,
    role: Role = Role.NONE,
    plural: str = "",
    **wording: Words,
) -> Callable[[Callable[..., Any]], Primitive]: ...
def primitive(
    function: Callable[..., Any] | None = None,
    /,
    *,
    name: str = "",
    kind: Kind = "symbolic",
    tells: Teller | None = None,
    vague: bool = False,
    role: Role = Role.NONE,
    plural: str = "",
    **wording: Words,
) -> Primitive | Callable[[Callable[..., Any]], Primitive]:
    """Make a primitive of an annotated function. Nothing is registered: pass it in a `Plugin`.

    A generator offers several bindings, which the executor tries in turn. `tells(output,
    *inputs)` gives the facts that the step puts into words, for the memory. Facts do not pass
    through a `vague` step. `role` is its part in ellipsis, and `plural` names the primitive that
    asks the same of several objects. `wording` has any fields of `Wording`.

    Example:
        >>> @primitive(describes="that weigh over {least}")
        ... def heavier(objects: hps.Objects, least: int) -> hps.Objects: ...
    """

    def make(function: Callable[..., Any]) -> Primitive:
        called = name or function.__name__.strip("_").replace("_", "-")
        if kind not in typing.get_args(Kind):
            raise PluginError(f"primitive {called}: kind is symbolic or subsymbolic, not {kind!r}")
        try:
            hints = typing.get_type_hints(function)
        except NameError as error:
            raise PluginError(
                f"primitive {called}: cannot read its annotations: {error}"
            ) from error
        declared = inspect.signature(function).parameters.values()
        supplied = tuple(p.name for p in declared if p.kind is p.KEYWORD_ONLY)
        positional = [p.name for p in declared if p.kind <= p.POSITIONAL_OR_KEYWORD]
        if len(supplied) + len(positional) < len(declared) or set(supplied) - set(SUPPLIED):
            raise PluginError(
                f"primitive {called}: its parameters must be positional, or `scene` or `memory`"
            )
        if missing := [n for n in (*positional, "return") if n not in hints]:
            raise PluginError(f"primitive {called}: annotate {', '.join(missing)}")
        branches = inspect.isgeneratorfunction(function)
        result = hints["return"]
        if branches:
            result = next(iter(typing.get_args(result)), Any)
        parameters = {n: hints[n] for n in positional}
        return Primitive(
            called,
            function,
            kind,
            parameters,
            _unstrained(result),
            supplied,
            branches,
            tells,
            vague,
            role,
            plural,
            Wording(**wording),
        )

    return make(function) if function else make


def _unstrained(hint: Any) -> Any:
    """T, for `T | Strained[T]`."""
    for option in (hint, *typing.get_args(hint)):
        if typing.get_origin(option) is Strained:
            return typing.get_args(option)[0]
    return hint


def type_name(hint: Any) -> str:
    return str(hint) if typing.get_args(hint) else getattr(hint, "__name__", str(hint))
