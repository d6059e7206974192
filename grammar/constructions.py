"""Rules that plug-ins add to the grammar."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from hps.core.errors import HpsError, PluginError
from hps.grammar.semantics.terms import Term
from hps.util.pickling import by_value

Kind = Literal["sentence", "modifier", "relation", "verb", "noun phrase", "plural noun phrase"]
EXTENDS: dict[str, tuple[str, ...]] = {
    "sentence": ("move",),
    "modifier": ("adjectives", "modifier", "quality"),
    "relation": ("link",),
    "verb": ("verb",),
    "noun phrase": ("definite",),
    "plural noun phrase": ("definite",),
}
"""The rules of the .lark files that each kind of construction joins."""


@dataclass(frozen=True)
class Construction:
    """A pattern in lark's notation, and a function that gives its meaning as an `hps.call(...)`.

    Args:
        pattern: Quoted words, and names of the grammar's rules and word classes.
        meaning: Receives what the pattern's unquoted parts mean. For a modifier, the objects
            that it narrows come first.
        kind: What the pattern is, and so what `meaning` gives. A "sentence" gives the answer, a
            "modifier" or "noun phrase" objects, and a "relation" or "verb" an `hps.Relation`.

    Example:
        >>> Construction('"heavy"', lambda objects: hps.call("heavy", objects), "modifier")
    """

    pattern: str
    meaning: Callable[..., Term | None]
    kind: Kind = "sentence"

    def __post_init__(self) -> None:
        if self.kind not in EXTENDS:
            raise PluginError(f"a construction's kind is one of {', '.join(EXTENDS)}")

    def __reduce__(self) -> tuple[Any, ...]:
        return by_value(type(self), self.pattern, self.meaning, self.kind)

    def term(self, *parts: object) -> Term | None:
        """What `meaning` gives, with its faults as ours."""
        try:
            term = self.meaning(*parts)
        except HpsError:
            raise
        except Exception as error:
            raise PluginError(f"in the meaning of a construction: {error!r}") from error
        if not isinstance(term, Term | None):
            raise PluginError(f"a construction's meaning is an hps.call(...), not {term!r}")
        return term
