"""What a noun, an adjective or a relation implies. The word lists are in vocabulary.ini.

A word is looked up in those lists first, and then in LemmInflect's dictionary, which knows the
forms and the parts of speech of English words.
"""

from __future__ import annotations

import configparser
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from hps.scene import morphology

CACHED = morphology.CACHED
_FILE = configparser.ConfigParser()
_FILE.read(Path(__file__).with_name("vocabulary.ini"), encoding="utf-8")


def _section(name: str) -> dict[str, list[str]]:
    return {key: re.split(r",\s*", words) for key, words in _FILE[name].items()}


def _inverted(groups: Iterable[tuple[str, Iterable[str]]]) -> dict[str, list[str]]:
    """For each member, the keys of the groups that have it."""
    keys: dict[str, list[str]] = {}
    for key, members in groups:
        for member in members:
            keys.setdefault(member, []).append(key)
    return keys


def _synonyms(kind: str) -> dict[str, list[str]]:
    groups = [each.split("/") for each in _section("synonyms")[kind]]
    return {word: group for group in groups for word in group}


CATEGORIES, ATTRIBUTES, WORDS = (_section(x) for x in ("categories", "attributes", "words"))
PREPOSITIONS = frozenset(WORDS["prepositions"])
_PARENTS, _ATTRIBUTE_OF = _inverted(CATEGORIES.items()), _inverted(ATTRIBUTES.items())
_USUAL_RELATION = _inverted(_section("relations").items())
_SAME_NOUN, _SAME_ADJECTIVE = _synonyms("nouns"), _synonyms("adjectives")
NOUNS = frozenset(
    [*CATEGORIES, *_PARENTS, *_SAME_NOUN, *WORDS["idioms"], *WORDS["plural only"], *WORDS["nouns"]]
)
IRREGULAR = {"people": "person", "persons": "person"}
OTHER = "trait"
"""The attribute of an adjective that is in no list."""


def normal(label: str) -> str:
    """A label as the grammar's words are: in lower case, with spaces for hyphens."""
    return " ".join(re.split(r"[\s_-]+", label.casefold().strip()))


@lru_cache(CACHED)
def singular(noun: str) -> str:
    """The singular of a noun or a compound; itself if it has none."""
    if noun in NOUNS:
        return noun
    rest, space, head = noun.rpartition(" ")
    known = morphology.lemmas(head).get("NOUN", ())
    regular = [head.removesuffix("s"), head.removesuffix("es"), head.removesuffix("ies") + "y"]
    listed = [
        each for each in (head, *known, *regular) if each in NOUNS or f"{rest} {each}" in NOUNS
    ]
    if not morphology.lemmas(head):  # "dirts"
        known = tuple(each for each in regular if "NOUN" in morphology.lemmas(each))
    return rest + space + (IRREGULAR.get(head) or next(iter([*listed, *known]), head))


def is_plural(noun: str) -> bool:
    return singular(noun) != noun or noun.rpartition(" ")[2] in WORDS["plural only"]


@lru_cache(CACHED)
def plural(noun: str) -> str:
    rest, space, head = noun.rpartition(" ")
    if is_plural(noun) or head in ("clothing", "furniture", "luggage", "jewelry", "footwear"):
        return noun
    forms = ["people"] if head == "person" else morphology.forms(head, "NOUN").get("NNS")
    return rest + space + (forms[0] if forms else morphology.regular_plural(head))


@lru_cache(CACHED)
def kinds_of(name: str) -> frozenset[str]:
    """All that a thing of this name is: "dining tables" are table and furniture. A person is
    also "he" unless female, and "she" unless male."""
    kinds, waiting = set[str](), [singular(name)]
    while waiting:
        if (kind := waiting.pop()) not in kinds:
            kinds.add(kind)
            waiting += [*_PARENTS.get(kind, ()), *_SAME_NOUN.get(kind, ())]
            first, _, rest = kind.partition(" ")
            if rest and first in WORDS["likenesses"]:
                waiting += ["toy"] * (first != "fake")
            elif rest and kind not in WORDS["idioms"] and kind not in CATEGORIES:
                waiting.append(singular(rest))
    if "person" in kinds:
        kinds |= {word for word, other in (("he", "female"), ("she", "male")) if other not in kinds}
    return frozenset(kinds)


def attribute_of(adjective: str) -> str:
    """That of "pale blue" is that of "blue"."""
    last = adjective.rpartition(" ")[2]
    shade = _ATTRIBUTE_OF.get(last) == ["color"]
    return _ATTRIBUTE_OF.get(adjective, ["color" if shade else OTHER])[0]


def implied_by(adjective: str) -> set[str]:
    """ "Light grey" implies light, grey and gray."""
    words = adjective.split() if attribute_of(adjective) != OTHER else []
    return {same for word in (adjective, *words) for same in _SAME_ADJECTIVE.get(word, [word])}


@lru_cache(CACHED)
def relation(phrase: str) -> tuple[str, bool] | None:
    """A relation's usual name, and whether the phrase turns it round. "Sits on" is "sitting on",
    "beside" is "next to", and "held by" is "holding" turned round."""
    if phrase == "of":
        return "having", True
    if phrase in PREPOSITIONS:
        return _USUAL_RELATION.get(phrase, [phrase])[0], False
    verb, _, rest = phrase.partition(" ")
    if verb not in WORDS["postures"] and (active := morphology.active(phrase)):
        return active, True
    forms = morphology.verb_forms(verb)
    if verb in PREPOSITIONS or "VBG" not in forms or (rest and rest not in PREPOSITIONS):
        return None
    finite = verb in (*forms.get("VB", ()), *forms.get("VBZ", ()))
    verb = forms["VBG"][0] if finite else verb
    rest = rest if rest == "with" else _USUAL_RELATION.get(rest, [rest])[0]
    return f"{_USUAL_RELATION.get(verb, [verb])[0]} {rest}".strip(), False


def entailed(name: str) -> set[tuple[str, bool]]:
    """The relations that hold wherever this one does, each with whether it is turned round."""
    found, (verb, _, rest) = {(name, False)}, name.partition(" ")
    following = [(rest, False)] if verb in WORDS["postures"] and rest else []
    for other, turned in (*following, *ENTAILS.get(name, ())):
        found |= {(other, turned)} if turned else entailed(other)
    return found


ENTAILS = {
    "on top of": [("on", False)],
    "on": [("having", True), ("under", True)],
    "on the side of": [("having", True)],
    "riding": [("on", False)],
    "riding on": [("riding", False)],
    "next to": [("next to", True)],
    "behind": [("in front of", True)],
    "in front of": [("behind", True)],
    **{verb: [("having", False)] for verb in ("wearing", "holding", "carrying", "containing")},
}
