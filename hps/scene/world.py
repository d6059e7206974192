"""A world: the attributes that its objects have, their values, and the words for them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any

from hps.core.errors import DataError
from hps.worlds.clevr.constants import CLEVR, OPPOSITE, Schema

_NAME = re.compile(r"[^\W\d_][\w' -]*")


class World:
    """What scene graphs and utterances are about.

    `attributes` lists each attribute's values, in the order that adjectives take; the last
    attribute gives the noun. `words` maps further phrases to the known ones that they mean,
    `plurals` has those that are not regular, and `degrees` gives a value's comparative and
    superlative, by which objects rank in the order of that attribute's values.
    """

    def __init__(
        self,
        attributes: Mapping[str, Sequence[str]],
        words: Mapping[str, str] | None = None,
        plurals: Mapping[str, str] | None = None,
        degrees: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.schema = _checked(attributes)
        self.attribute_of = {v: a for a, values in self.schema.items() for v in values}
        self.noun = [*self.schema][-1]
        """The attribute whose values are nouns."""
        self.words, self.plurals = dict(words or {}), dict(plurals or {})
        self.degrees = {value: tuple(forms) for value, forms in (degrees or {}).items()}
        for value, forms in self.degrees.items():
            if value not in self.attribute_of or len(forms) != 2:
                raise DataError(
                    f'degrees maps a value to two words, as in "older", "oldest": {value!r}'
                )

    def plural(self, noun: str) -> str:
        if noun in self.plurals:
            return self.plurals[noun]
        if re.search(r"[^aeiou]y$", noun):
            return f"{noun[:-1]}ies"
        return f"{noun}es" if noun.endswith(("s", "x", "z", "ch", "sh")) else f"{noun}s"

    def to_dict(self) -> dict[str, Any]:
        """The arguments that make this world again."""
        fields = self.schema, self.words, self.plurals, self.degrees
        return dict(zip(("attributes", "words", "plurals", "degrees"), fields, strict=True))

    def __repr__(self) -> str:
        return f"<World: {', '.join(self.schema)}>"


def _checked(attributes: Mapping[str, Sequence[str]]) -> Schema:
    if not isinstance(attributes, Mapping) or not attributes:
        raise DataError("a world needs a mapping from each attribute to the list of its values")
    taken = {*OPPOSITE}
    for attribute, values in attributes.items():
        if not isinstance(values, list | tuple) or not values:
            raise DataError(f"the attribute {attribute!r} needs a list of values")
        for word in (attribute, *values):
            if not isinstance(word, str) or not _NAME.fullmatch(word):
                raise DataError(f"attributes and values are words, and {word!r} is not")
            if word.casefold() in taken:
                raise DataError(f"{word!r} already names a direction, an attribute or a value")
            taken.add(word.casefold())
    return {attribute: tuple(values) for attribute, values in attributes.items()}


CLEVR_WORLD = World(
    CLEVR, degrees={"small": ("smaller", "smallest"), "large": ("larger", "largest")}
)
