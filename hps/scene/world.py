"""A world: all that is particular to one kind of scene."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from hps.core.errors import DataError
from hps.core.network import Argument
from hps.core.primitive import Primitive
from hps.scene import morphology
from hps.scene.geometry import Geometry
from hps.scene.objects import Attribute, Beliefs, Direction, Distribution, RelationName, Value

if TYPE_CHECKING:
    from hps.core.protocols import Perception
    from hps.primitives.conventions import Conventions
    from hps.util.files import StrPath

Schema = Mapping[str, tuple[str, ...]]
"""Each attribute's values."""
WordSense = tuple[str, Any]
"""A word class of the grammar, such as "NOUN", and what the word means in it."""

_NAME = re.compile(r"\w[\w' -]*")


class World:
    """What scenes and utterances are about.

    Args:
        attributes: Each attribute's values. Attributes go in the order that their adjectives take.
        words: Further phrases, each with the known one that it means.
        plurals: Those that are not regular.
        degrees: A value's comparative and superlative. Objects rank in the order of the values.
        noun: The attribute whose values are nouns; by default the last.
        thing: What an object of any kind is called.
        salient: The attribute by which people first tell objects of a kind apart; by default
            "color". A word that is a value of several attributes means this one's.
        optional: The attributes that an object may lack.
        multiple: Those of which an object may have any number of values.
        relations: Named relations as they are said after "is": "on", "holding", "sitting on".
        ignored: Keys of a scene record's objects that are no attributes.
        geometry: What directions and distances mean.
        lexicon: Lay words, in the notation of the grammar's lexicon.txt.
        conventions: Those that `Agent(conventions=...)` may name.
        primitives: These join the built-in ones, or replace those of the same name.
        perception: From a weights file or None, and a device's name, makes an `hps.Perception`.
        pictures: What a refusal says that a picture is not.
        name: Set for a world that `Agent(world=...)` knows by name.

    `geometry`, `lexicon`, `conventions` and `perception` are by default those of the default world.

    Example:
        >>> World({"age": ["young", "old"], "species": ["cat", "dog"]}, relations=["chasing"])
        <World: age, species>
    """

    possession = ""
    """The relation that "has", "'s" and "its" stand for, if there is one."""
    open = False
    """Whether any English word may be a value or a relation. `senses` then says which."""

    def __init__(
        self,
        attributes: Mapping[str, Sequence[str | int]],
        words: Mapping[str, str] | None = None,
        plurals: Mapping[str, str] | None = None,
        degrees: Mapping[str, Sequence[str]] | None = None,
        *,
        noun: str | None = None,
        thing: str = "thing",
        salient: str = "color",
        optional: Collection[str] = (),
        multiple: Collection[str] = (),
        relations: Collection[str] = (),
        ignored: Collection[str] = (),
        geometry: Geometry | None = None,
        lexicon: str | None = None,
        conventions: Sequence[Conventions] | None = None,
        primitives: Sequence[Primitive] = (),
        perception: Callable[[StrPath | None, str], Perception] | None = None,
        pictures: str = "a scene that perception can read",
        name: str = "",
    ) -> None:
        self.pictures = pictures
        self.name, self.thing, self.salient, self.primitives = name, thing, salient, primitives
        self.geometry: Geometry = geometry or default_world().geometry
        self.borrows_lexicon = lexicon is None
        self.lexicon: str = default_world().lexicon if lexicon is None else lexicon
        self.conventions: Sequence[Conventions] = (
            default_world().conventions if conventions is None else conventions
        )
        self.perception: Callable[[StrPath | None, str], Perception] = (
            perception or default_world().perception
        )
        self.schema = _checked(attributes, self.geometry.directions)
        self.noun = noun or [*self.schema][-1]
        self.multiple, self.optional = frozenset(multiple), frozenset([*optional, *multiple])
        self.relations, self.ignored = tuple(map(_word, relations)), frozenset(ignored)
        if unknown := (self.optional | {self.noun}) - self.schema.keys():
            raise DataError(f"{min(unknown)!r} is not one of the attributes")
        if clash := {*self.relations} & {*self.geometry.directions}:
            raise DataError(f"{min(clash)!r} already names a direction")
        self.words, self.plurals = dict(words or {}), dict(plurals or {})
        self.degrees = {value: tuple(forms) for value, forms in (degrees or {}).items()}
        for value, forms in self.degrees.items():
            if len(self.attributes_of(value)) != 1 or len(forms) != 2:
                raise DataError(
                    "degrees maps a value of one attribute to two words,"
                    f' as in "older", "oldest": {value!r}'
                )

    def attributes_of(self, value: str) -> list[str]:
        return [attribute for attribute, values in self.schema.items() if value in values]

    def is_value(self, attribute: str, value: str) -> bool:
        return value in self.schema[attribute]

    def is_category(self, noun: str) -> bool:
        """Whether a noun covers several kinds, as "animal" does."""
        return False

    def naming_order(self) -> list[str]:
        """The attributes, in the order in which a speaker tries them to tell objects apart."""
        return sorted(self.schema, key=lambda a: (a != self.noun, a != self.salient))

    def beliefs(self, probabilities: Mapping[str, Mapping[str, float]]) -> Beliefs:
        """An object's beliefs, from the probability of each value of each attribute that it has."""
        return {
            attribute: Distribution(probabilities.get(attribute, {}), attribute in self.multiple)
            for attribute in self.schema
        }

    def relation(self, phrase: str) -> tuple[str, bool] | None:
        """The relation that a phrase names, and whether the phrase turns it round, as "held by"
        does "holding". None if it names none."""
        if phrase in self.relations:
            return phrase, False
        active = phrase.endswith(" by") and self.relations and morphology.active(phrase)
        return (active, True) if active and active in self.relations else None

    def can_relate(self, name: str) -> bool:
        """Whether a scene may have a relation of this name."""
        return name in self.relations

    def vocabulary(self) -> Iterator[tuple[str, WordSense]]:
        """Its own phrases, each with a sense. An adjective that several attributes share has an
        empty attribute, which the words around it must supply."""
        for attribute, values in self.schema.items():
            yield attribute.replace("_", " "), ("ATTRIBUTE", attribute)
            yield self.plural(attribute).replace("_", " "), ("ATTRIBUTES", attribute)
            for value in values:
                yield from self._value_phrases(attribute, value)
        for value, (comparative, superlative) in self.degrees.items():
            (attribute,) = self.attributes_of(value)
            yield f"how {value}", ("SCALE", attribute)
            yield f"as {value} as", ("EQUATIVE", attribute)
            yield comparative, ("COMPARATIVE", (attribute, value, comparative))
            yield superlative, ("DEGREE", (attribute, value))
        for relation in self.relations:
            yield relation, ("LINK", relation)
            if relation in (forms := morphology.verb_forms(relation)).get("VBG", ()):
                yield from ((form, ("VERB", relation)) for form in forms["VB"] + forms["VBZ"])
                if passive := morphology.passive(relation):
                    yield passive, ("LINK", passive)
        for thing in dict.fromkeys(("thing", self.thing)):
            yield thing, ("NOUN", None)
            yield self.plural(thing), ("NOUNS", None)

    def _value_phrases(self, attribute: str, value: str) -> Iterator[tuple[str, WordSense]]:
        word = value.replace("_", " ")
        if attribute == self.noun:
            yield word, ("NOUN", (attribute, value))
            plurals = [self.plural(word), *[f"{word} s", f"{word}s"] * word.isdecimal()]
            yield from ((plural, ("NOUNS", (attribute, value))) for plural in plurals)
        elif not self.is_ambiguous(attribute, value):
            yield word, ("VALUE", (attribute, value))
        elif self.salient not in self.attributes_of(value) or self.salient == self.noun:
            yield word, ("VALUE", ("", value))

    def senses(self, word: str) -> Sequence[WordSense]:
        """What a word that the lexicon lacks may mean. A closed vocabulary has no such words."""
        return ()

    def noun_phrase(self, values: Mapping[str, Sequence[str]], plural: bool = False) -> str:
        """Such as "small red thing" or "cubes", from the values of some attributes."""
        words = [
            self.adjective(attribute, value)
            for attribute in self.schema
            if attribute != self.noun
            for value in values.get(attribute, ())
        ]
        noun = " ".join(values.get(self.noun, ())) or self.thing
        return " ".join([*words, self.plural(noun) if plural else noun])

    def adjective(self, attribute: str, value: str) -> str:
        """A value as a reply puts it before a noun."""
        return f"{value}-{attribute}" if self.is_ambiguous(attribute, value) else value

    def is_ambiguous(self, attribute: str, value: str) -> bool:
        """Whether an adjective alone does not tell which attribute it is a value of."""
        rivals = [each for each in self.attributes_of(value) if each != self.noun]
        return len(rivals) > 1 and attribute != self.salient

    def plural(self, noun: str) -> str:
        return self.plurals.get(noun) or morphology.regular_plural(noun)

    def is_plural(self, noun: str) -> bool:
        """Whether an object's own name is a plural, as "scissors" is."""
        return False

    def check_constants(self, inputs: Iterable[tuple[str, Any, Argument]]) -> str | None:
        """What is wrong with a step's constants, given each input's name, type and argument."""
        attributes: Collection[str] = self.schema
        for name, wanted, given in inputs:
            if not isinstance(given, str):
                continue
            if wanted is Value and not any(self.is_value(a, given) for a in attributes):
                choices = [value for attribute in attributes for value in self.schema[attribute]]
            elif wanted is Attribute and given not in self.schema:
                choices = [*self.schema]
            elif wanted is Direction and given not in self.geometry.directions:
                choices = [*self.geometry.directions]
            elif wanted is RelationName and not self.can_relate(given):
                choices = [*self.relations]
            else:
                attributes = [given] if wanted is Attribute else attributes
                continue
            listed = ", ".join(choices[:30]) + ", ..." * (len(choices) > 30)
            return f"{name} must be one of {listed or 'none'}, not {given}"
        return None

    def to_dict(self) -> dict[str, Any]:
        """What a saved conversation records of it: its name, or else its attributes and words."""
        if self.name:
            return {"name": self.name}
        fields = self.schema, self.words, self.plurals, self.degrees
        return dict(zip(("attributes", "words", "plurals", "degrees"), fields, strict=True))

    def __repr__(self) -> str:
        return f"<World: {self.name or ', '.join(self.schema)}>"


def default_world() -> World:
    from hps.worlds import named

    return named("clevr")


def _word(word: object) -> str:
    if type(word) not in (str, int) or not _NAME.fullmatch(str(word)):
        raise DataError(f"attributes, values and relations are words, and {word!r} is not")
    return str(word)


def _checked(attributes: Mapping[str, Sequence[str | int]], directions: Collection[str]) -> Schema:
    if not isinstance(attributes, Mapping) or not attributes:
        raise DataError("a world needs a mapping from each attribute to the list of its values")
    schema = {}
    for attribute, values in attributes.items():
        if not isinstance(values, list | tuple | range) or not values:
            raise DataError(f"the attribute {attribute!r} needs a list of values")
        schema[_word(attribute)] = tuple(map(_word, values))
    for attribute, values in schema.items():
        taken = {name.casefold() for name in (*directions, *schema) if name != attribute}
        for word in (attribute, *values):
            if word.casefold() in taken:
                raise DataError(f"{word!r} already names a direction, an attribute or a value")
            taken.add(word.casefold())
    return schema
