"""The world of photographs, whose vocabulary is open."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NoReturn

from hps.core.errors import HpsError
from hps.scene import morphology
from hps.scene.geometry import ImagePlane
from hps.scene.objects import Beliefs, Distribution
from hps.scene.scene import Detection
from hps.scene.world import WordSense, World
from hps.util.files import StrPath
from hps.worlds.photos import vocabulary
from hps.worlds.photos.primitives import PRIMITIVES
from hps.worlds.photos.vocabulary import ATTRIBUTES, NOUNS, OTHER, PREPOSITIONS, WORDS

NAME = "name"
LEXICON = """
color = colour
colors = colours
colored = coloured
his = his

color: colored
MADE(material): made of/from; made out of
MADE(activity): doing
SCALE(size): how big/large/small
SCALE(height): how tall
SCALE(length): how long
SCALE(age): how old
SCALE(width): how wide/thick
ATTRIBUTE(name): kind; type
its ATTRIBUTE(name): its kind/type
what is: what is the name/kind/type of
what NOUN(name, being): who; whom
a NOUN(name, person): someone; somebody
any NOUN(name, person): anyone; anybody
no NOUN(name, person): nobody; no one
every NOUN(name, person): everyone; everybody
NOUN(name, clothing): item/piece/article of clothing
NOUNS(name, clothing): items/pieces/articles of clothing
NOUN(name, furniture): item/piece of furniture
NOUNS(name, furniture): items/pieces of furniture
PERSON(name, he) s: his
PERSON(name, she) s: her
-: in/of the/this picture/photo/photograph/scene
is there: does the/this picture/photo/photograph/scene have/contain/show
"""


class BoxPlane(ImagePlane):
    """One thing is above another only if they overlap from left to right."""

    def lies(self, found: Detection, direction: str, anchor: Detection) -> bool:
        own, other = found.attention.rectangle, anchor.attention.rectangle
        if own and other and direction in ("above", "below"):
            upper, lower = (own, other) if direction == "above" else (other, own)
            overlap = own[0] < other[2] and other[0] < own[2]
            return overlap and upper[3] <= (lower[1] + lower[3]) / 2 and upper[1] < lower[1]
        return super().lies(found, direction, anchor)


class PhotoWorld(World):
    open = True
    possession = "having"

    def is_value(self, attribute: str, value: str) -> bool:
        return True

    def is_category(self, noun: str) -> bool:
        return noun in WORDS["superordinates"]

    def is_plural(self, noun: str) -> bool:
        return vocabulary.is_plural(noun)

    def plural(self, noun: str) -> str:
        return vocabulary.plural(noun)

    def is_ambiguous(self, attribute: str, value: str) -> bool:
        return False

    def noun_phrase(self, values: Mapping[str, Sequence[str]], plural: bool = False) -> str:
        generic = [*values.get(NAME, ())] == ["being"]
        return super().noun_phrase({**values, NAME: ["person"]} if generic else values, plural)

    def relation(self, phrase: str) -> tuple[str, bool] | None:
        return vocabulary.relation(phrase)

    def can_relate(self, name: str) -> bool:
        return True

    def beliefs(self, probabilities: Mapping[str, Mapping[str, float]]) -> Beliefs:
        """With all that the name and the adjectives imply. The first words of "orange juice" or
        "brick wall" count as adjectives, and every adjective and kind as a trait."""
        plain = super().beliefs(probabilities)
        name = vocabulary.normal(plain[NAME].best)
        said = [value for a, belief in plain.items() if a != NAME for value in belief.stated]
        said += name.split()[:-1] * (name not in WORDS["idioms"])
        implied: dict[str, set[str]] = {attribute: set() for attribute in self.schema}
        for adjective in (
            x for each in said for x in vocabulary.implied_by(vocabulary.normal(each))
        ):
            implied[vocabulary.attribute_of(adjective)].add(adjective)
            implied[OTHER].add(adjective)
        implied[NAME] = {*vocabulary.kinds_of(name)}
        implied[OTHER] |= implied[NAME] | {*name.split()[:-1]}
        return {a: Distribution(b, b.multiple, sorted(implied[a])) for a, b in plain.items()}

    def vocabulary(self) -> Iterator[tuple[str, WordSense]]:
        """The listed words, which may be words of the grammar too."""
        for attribute in self.schema:
            yield attribute, ("ATTRIBUTE", attribute)
            yield self.plural(attribute), ("ATTRIBUTES", attribute)
        adjectives = [value for values in ATTRIBUTES.values() for value in values]
        verbs = [*WORDS["postures"], *WORDS["verbs"]]
        finite = [
            x
            for verb in verbs
            for tag in ("VB", "VBZ")
            for x in morphology.verb_forms(verb).get(tag, ())
        ]
        for phrase in dict.fromkeys(
            [*NOUNS, *map(self.plural, NOUNS), *adjectives, *verbs, *finite]
        ):
            yield from ((phrase, sense) for sense in self._senses(phrase, listed=True))
        yield from ((phrase, ("LINK", phrase)) for phrase in PREPOSITIONS)
        for word, pronoun in {"he": "he", "him": "he", "she": "she", "her": "she"}.items():
            yield word, ("PERSON", (NAME, pronoun))
        yield "thing", ("NOUN", None)
        yield "things", ("NOUNS", None)

    def senses(self, word: str) -> Sequence[WordSense]:
        return self._senses(word, listed=False)

    def _senses(self, phrase: str, listed: bool) -> list[WordSense]:
        """An adverb has none: "almost" or "never" would otherwise pass for an adjective."""
        parts = morphology.lemmas(phrase)
        senses: list[WordSense] = []
        singular = vocabulary.singular(phrase)
        known = singular in NOUNS or (not parts and singular != phrase)
        attribute = vocabulary.attribute_of(phrase)
        adjective = phrase in ATTRIBUTES[attribute]
        unknown = not parts and len(phrase) > 3 and phrase in morphology.frequency_ranks()
        if "ADV" in parts and not (listed or known):
            return senses
        if known or unknown or ("NOUN" in parts and (attribute == "material" or not adjective)):
            kind = NAME, singular
            senses += [("NOUN", kind)] * (not self.is_plural(phrase))
            senses += [("NOUNS", kind)] * (self.is_plural(phrase) or self._is_mass(phrase))
            senses += [("COMPOUND", (OTHER, phrase))] * (not adjective and singular == phrase)
        forms = (
            morphology.verb_forms(phrase)
            if self.relation(phrase) and phrase not in PREPOSITIONS
            else {}
        )
        participle = phrase in (*forms.get("VBG", ()), *forms.get("VBN", ()))
        past = phrase not in parts.get("VERB", [phrase]) and phrase.endswith(("t", "d", "n"))
        if adjective or "ADJ" in parts or participle or past or (unknown and not known):
            senses.append(("VALUE", (attribute, phrase)))
        if participle:
            senses.append(("LINK", phrase))
        if phrase in (*forms.get("VB", ()), *forms.get("VBZ", ())):
            senses.append(("VERB", phrase))
        return senses

    def _is_mass(self, noun: str) -> bool:
        """Whether its plural is the same word, as with "sheep"."""
        return self.plural(noun) == noun or noun in ("fish", "deer", "bison", "aircraft")


def load_perception(weights: StrPath | None, device: str) -> NoReturn:
    raise HpsError(
        'the world "photos" reads scene graphs, from hps.Scene.from_gqa, and no pictures.'
        ' For a guess about a photograph, use hps.Agent(freeform="photos")'
    )


WORLD = PhotoWorld(
    {**ATTRIBUTES, NAME: sorted(NOUNS)},
    multiple=ATTRIBUTES,
    geometry=BoxPlane(tie=0.0, adjacent=True),
    lexicon=LEXICON,
    conventions=[],
    primitives=PRIMITIVES,
    perception=load_perception,
    name="photos",
)
