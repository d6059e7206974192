"""Finding the courtesies and small talk around a question, however they are worded."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache
from importlib.resources import files
from itertools import takewhile

from hps.grammar.engine.tokens import Words

STOPS = frozenset(".?")
BREAKS = STOPS | {",", "-"}
ASKING = frozenset(["what", "which", "how", "if", "whether"])
SOCIAL = ("speakers", "frames", "negatives", "courtesies", "others")
AFTER_FRAME = frozenset(["me", "us", "you", "that", "to", "for", "about", "in", "out"])


@cache
def _classes() -> dict[str, frozenset[str]]:
    text = files(__package__).joinpath("social.txt").read_text(encoding="utf-8")
    listed = (entry.split(": ") for entry in text.split("\n\n")[1:])
    return {name: frozenset(words.split()) for name, words in listed}


@cache
def social_words() -> frozenset[str]:
    return frozenset().union(*(_classes()[name] for name in SOCIAL))


def courtesies(words: Words) -> Iterator[tuple[int, int]]:
    """The start and end of each clause that is only between the speakers: "if you would"."""
    classes = _classes()
    for start, end in _stretches(words, BREAKS):
        clause = set(words[start:end])
        polite = words[start] == "if" or clause & (classes["speakers"] | classes["courtesies"])
        if polite and clause <= social_words():
            yield start, end


def frames(words: Words) -> Iterator[tuple[int, int]]:
    """Likewise for the start or the end of a clause: "might I also ask"."""
    classes, social = _classes(), social_words()
    for start, end in _stretches(words, BREAKS):
        personal = [at for at in range(start, end) if words[at] in classes["speakers"]]
        plain = next((at for at in range(start, end) if words[at] not in social), end)
        framed = False
        for at in range(start, min(plain, end - 1)):
            framed = words[at] in classes["frames"] or (framed and words[at] in AFTER_FRAME)
            framed = framed or (words[at] in ("to", "like") and at > start + 2)
            denied = not classes["negatives"].isdisjoint(words[start : at + 1])
            addressed = personal and personal[0] <= at
            greeting = classes["courtesies"].issuperset(words[start : at + 1])
            if greeting or (framed and addressed and (not denied or words[at + 1] in ASKING)):
                yield start, at + 1
        for at in range(start + 1, end):
            opens = words[at] in ("if", "please", "thanks", "thank", "do", "for")
            if opens and social.issuperset(words[at:end]) and personal and personal[-1] > at:
                yield at, end


def asides(words: Words, content: Collection[str]) -> Iterator[tuple[int, int]]:
    """Each remark that asks nothing, sets no condition and brings up nothing in the picture.

    A sentence with some of the `content` words may still tell only of the speaker's own things or
    feelings. A clause counts only if it comes before all that is said of the scene.
    """
    classes = _classes()
    for start, end in _stretches(words, BREAKS):
        remark = set(words[start:end])
        before = [*takewhile(lambda word: word not in STOPS, reversed(words[:start]))]
        later = [*takewhile(lambda word: word not in STOPS, words[end:])]
        stop = words[end + len(later) :][:1]
        ends = stop == (".",) or (not stop and start > len(before))
        ends = ends and all(word not in content for word in later)
        opens = all(word not in content for word in before)
        if not opens or not (ends or any(word in content for word in later)):
            continue
        if remark & classes["limits"] or not ASKING.isdisjoint(words[start : start + 1]):
            continue
        definite = [at for at in range(start, end) if words[at] in classes["articles"]]
        if any(word in content for at in definite for word in words[at + 1 : min(at + 4, end)]):
            continue
        if remark & classes["links"] and not remark & classes["speakers"]:
            continue
        if "the" in remark and not classes["pointers"].isdisjoint(words[end:]):
            continue
        if remark.isdisjoint(content) or (ends and remark & classes["personal"]):
            yield start, end


def similes(
    words: Words, content: Collection[str], values: Collection[str]
) -> Iterator[tuple[int, int]]:
    """The end of "is it brown like chocolate?"."""
    pointers = _classes()["pointers"] | {"this", "one", "other"}
    for start, end in _stretches(words, BREAKS):
        for at in range(max(start + 1, end - 4), end - 1):
            unseen = all(word not in content and word not in pointers for word in words[at:end])
            if words[at] == "like" and words[at - 1] in values and unseen:
                yield at, end


def _stretches(words: Words, marks: frozenset[str]) -> Iterator[tuple[int, int]]:
    start = 0
    for at, word in enumerate((*words, ".")):
        if word in marks:
            if at > start:
                yield start, at
            start = at + 1
