"""Dialogs about GQA scene graphs, with answers that are read straight from the labels.

python benchmarks/scene_graph_dialogs.py SCENE_GRAPHS [--graphs START STOP] [--faults]

The generator imports nothing from hps. It has its own short word lists, and names an object only
if no other label of the graph shares a word or a category with its name.
"""

import argparse
import json
import random
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

MEN, WOMEN = {"man", "boy", "guy", "gentleman"}, {"woman", "girl", "lady"}
CATEGORIES = {
    "person": {*MEN, *WOMEN, "person", "people", "men", "women", "child", "children", "player"}
    | {"skier", "surfer", "batter", "catcher", "umpire", "spectator", "crowd", "baby", "driver"},
    "animal": {"dog", "cat", "horse", "cow", "sheep", "elephant", "giraffe", "zebra", "bear"}
    | {"bird", "goat", "duck", "animal"},
    "vehicle": {"car", "truck", "bus", "van", "train", "motorcycle", "bicycle", "bike", "boat"}
    | {"airplane", "vehicle", "suv", "taxi"},
    "piece of furniture": {"table", "chair", "couch", "sofa", "bed", "desk", "shelf", "cabinet"}
    | {"bench", "drawer", "shelves", "dresser", "nightstand"},
}
VALUES = {
    "color": {"white", "black", "gray", "red", "green", "blue", "yellow", "orange", "brown", "pink"}
    | {"purple", "tan", "beige", "silver", "gold", "blond", "dark", "light blue", "dark blue"},
    "material": {"wood", "metal", "plastic", "glass", "brick", "stone", "concrete", "leather"},
    "size": {"large", "small", "tiny", "huge", "little"},
}
BROAD = {"food", "meat", "fruit", "vegetable", "plant", "building", "hat", "bag", "clothe"}
BROAD |= {"device", "vehicl", "animal"}
"""The stems of labels that cover others. They are neither counted nor denied."""
UNUSED_COLOURS = ("purple", "pink", "yellow", "green", "red")


class Question(NamedTuple):
    kind: str
    text: str
    answer: Any


class Graph:
    """What may safely be said of one graph. Objects are their ids."""

    def __init__(self, record: dict[str, Any]) -> None:
        self.objects = record["objects"]
        self.names = {key: each["name"] for key, each in self.objects.items()}
        self.edges = sorted(
            {(k, r["name"], r["object"]) for k, o in self.objects.items() for r in o["relations"]}
        )
        self.unique = [key for key, name in self.names.items() if self.like(name) == [key]]

    def like(self, name: str) -> list[str]:
        """The objects that a speaker might also call so."""
        broad = CATEGORIES.get("person" if name in CATEGORIES["person"] else name, set())
        words = stems(name)
        return [key for key, other in self.names.items() if stems(other) & words or other in broad]

    def absent(self, nouns: list[str]) -> list[str]:
        return [name for name in nouns if not self.like(name) and not stems(name) & BROAD]

    def values(self, key: str, attribute: str) -> list[str]:
        return sorted({*self.objects[key]["attributes"]} & VALUES[attribute])

    def the(self, key: str) -> str:
        return f"the {self.names[key]}"

    def be(self, key: str) -> str:
        return "are" if is_plural(self.names[key]) else "is"

    def it(self, key: str) -> str:
        name = self.names[key]
        return "he" if name in MEN else "she" if name in WOMEN else ("it", "they")[is_plural(name)]

    def around(self, key: str, relation: str, forward: bool) -> list[str] | None:
        """The names at the other end, or None if a label of like meaning leaves them in doubt."""
        ends = [(r, b if forward else a) for a, r, b in self.edges if key == (a if forward else b)]
        if any(r != relation and stems(r) & stems(relation) for r, _ in ends if "to the " not in r):
            return None
        return sorted({self.names[other] for r, other in ends if r == relation})


def stems(phrase: str) -> set[str]:
    return {word.rstrip("s").removesuffix("e") for word in phrase.replace("-", " ").split()}


def is_plural(name: str) -> bool:
    regular = name.endswith("s") and not name.endswith(("ss", "us"))
    return regular or name in ("people", "men", "women", "children", "feet", "teeth")


def some(name: str) -> str:
    return f"any {name}" if is_plural(name) else f"a{'n' * (name[0] in 'aeiou')} {name}"


def exists(name: str, there: bool, kind: str = "existence") -> Question:
    return Question(kind, f"{'Are' if is_plural(name) else 'Is'} there {some(name)}?", yes(there))


def yes(true: bool) -> str:
    return "yes" if true else "no"


def dialogs(graph: Graph, nouns: list[str], rng: random.Random) -> Iterator[list[Question]]:
    for maker in (about_kinds, about_attributes, about_relations):
        yield from maker(graph, nouns, rng)


def about_kinds(graph: Graph, nouns: list[str], rng: random.Random) -> Iterator[list[Question]]:
    names = sorted({*graph.names.values()})
    absent = graph.absent(nouns)
    for name in names:
        other = rng.choice(absent)
        yield [exists(name, True), Question("ellipsis", f"And {some(other)}?", "no")]
        yield [exists(rng.choice(absent), False), Question("ellipsis", f"And {some(name)}?", "yes")]
        alike = [graph.names[key] for key in graph.like(name)]
        regular = not name.endswith(("s", "y", "h", "x", "f", "an", "o", "p"))
        if {*alike} == {name} and regular and not stems(name) & BROAD:
            yield [Question("count", f"How many {name}s are there?", len(alike))]
    for category, kinds in CATEGORIES.items():
        words = set().union(*map(stems, kinds))
        found = [name for name in names if stems(name) & words]
        if not found or any(name in kinds for name in found):
            yield [exists(category, bool(found), "category")]
        if len(found) == 1 and found[0] in kinds - {category} and category != "person":
            yield [Question("category", f"What kind of {category.split()[-1]} is there?", found)]


def about_attributes(
    graph: Graph, nouns: list[str], rng: random.Random
) -> Iterator[list[Question]]:
    for attribute in VALUES:
        known = [key for key in graph.unique if graph.values(key, attribute)]
        for key in known:
            other, values = rng.choice(known), graph.values(key, attribute)
            yield [
                Question(
                    "attribute", f"What {attribute} {graph.be(key)} {graph.the(key)}?", values
                ),
                Question("ellipsis", f"And {graph.the(other)}?", graph.values(other, attribute)),
            ]
            asked = f"What {attribute} {graph.be(key)} {graph.it(key)}?"
            yield [exists(graph.names[key], True), Question("pronoun", asked, values)]
    for key in graph.unique:
        own, begin = graph.objects[key]["attributes"], f"{graph.be(key).title()} {graph.the(key)}"
        yield from ([Question("attribute", f"{begin} {value}?", "yes")] for value in own)
        if graph.values(key, "color"):
            other = rng.choice([each for each in UNUSED_COLOURS if each not in " ".join(own)])
            yield [Question("attribute", f"{begin} {other}?", "no")]


def about_relations(graph: Graph, nouns: list[str], rng: random.Random) -> Iterator[list[Question]]:
    sure = [e for e in graph.edges if e[0] in graph.unique and e[2] in graph.unique]
    sideways = [edge for edge in sure if edge[1].startswith("to the ")]
    for a, side, b in rng.sample(sideways, min(len(sideways), 6)):
        opposite = f"to the {'left' if 'right' in side else 'right'} of"
        for said in (side, opposite):
            asked = f"{graph.be(a).title()} {graph.the(a)} {said} {graph.the(b)}?"
            yield [Question("relation", asked, yes(said == side))]
    for a, relation, b in graph.edges:
        if relation.startswith("to the ") or relation == "of":
            continue
        if a in graph.unique and (ahead := graph.around(a, relation, True)):
            be, begin = graph.be(a), f"{graph.be(a)} {graph.the(a)} {relation}"
            yield [Question("relation", f"{begin.capitalize()} {some(graph.names[b])}?", "yes")]
            absent = rng.choice(graph.absent(nouns))
            yield [Question("relation", f"{begin.capitalize()} {some(absent)}?", "no")]
            dialog = [Question("relation", f"What {begin}?", ahead)]
            for other in graph.unique:
                if other != a and (theirs := graph.around(other, relation, True)):
                    dialog[1:] = [Question("ellipsis", f"And {graph.the(other)}?", theirs)]
            yield dialog
            asked = Question("pronoun", f"What {be} {graph.it(a)} {relation}?", ahead)
            yield [exists(graph.names[a], True), asked]
        if b in graph.unique and (back := graph.around(b, relation, False)):
            word = "Who" if {*back} <= CATEGORIES["person"] and "ing" in relation else "What"
            yield [Question("converse", f"{word} is {relation} {graph.the(b)}?", back)]


def marks(
    graphs: dict[str, Any], chosen: slice = slice(None), seed: int = 0
) -> Iterator[tuple[str, str, str]]:
    """For each question: its kind; "right", "declined" or "wrong"; and what was said."""
    import hps

    agent, rng = hps.Agent(world="photos"), random.Random(seed)
    nouns = sorted({o["name"] for graph in graphs.values() for o in graph["objects"].values()})
    for key in sorted(graphs)[chosen]:
        scene = hps.Scene.from_gqa(graphs[key])
        for dialog in {repr(d): d for d in dialogs(Graph(graphs[key]), nouns, rng)}.values():
            chat = agent.start(scene)
            for kind, text, answer in dialog:
                turn = chat.say(text)
                right = turn.answer == answer or [turn.answer] == answer
                mark = "right" if right else "wrong" if turn.status == "answered" else "declined"
                said = " / ".join(each.utterance for each in chat.turns)
                yield kind, mark, f"{key}: {said} {answer}, but: {turn.text}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene_graphs", type=Path)
    parser.add_argument("--graphs", type=int, nargs=2, default=(0, None), help="in order of id")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--faults", action="store_true", help="list what was not right")
    options, start = parser.parse_args(), time.perf_counter()
    tallies: dict[str, Counter[str]] = {}
    graphs = json.loads(options.scene_graphs.read_bytes())
    for kind, mark, said in marks(graphs, slice(*options.graphs), options.seed):
        tallies.setdefault(kind, Counter())[mark] += 1
        if options.faults and mark != "right":
            print(f"  {mark}: {said}")
    tallies["all"] = sum(tallies.values(), Counter())
    for kind, tally in tallies.items():
        share, rest = tally["right"] / tally.total(), f"{tally['declined']} declined"
        print(f"{kind:<10} {share:7.2%} of {tally.total():>5}, {rest}, {tally['wrong']} wrong")
    print(f"{time.perf_counter() - start:.1f} s, with making the dialogs")


if __name__ == "__main__":
    main()
