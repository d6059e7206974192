"""The captions and questions that CLEVR-Dialog's rules allow at each point of a dialog.

Answers are worked out here from the scene record, with no code in common with the agent.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from hps.worlds.clevr.constants import CLEVR, DIRECTIONS

Said = dict[int, dict[str, str]]


@dataclass(slots=True)
class Move:
    family: str
    answer: str | int | None
    result: Sequence[int]
    said: Said = field(default_factory=dict)
    anchor: int | None = None
    slots: Mapping[str, Any] = field(default_factory=dict)
    """The arguments of `wording.word`."""


class Dialog:
    """The state of one dialog about a scene record."""

    def __init__(self, record: Mapping[str, Any]) -> None:
        self.objects, self.relations = record["objects"], record["relationships"]
        self.everything = range(len(self.objects))
        self._having = {
            (a, value): [thing for thing in self.everything if self.objects[thing][a] == value]
            for a, values in CLEVR.items()
            for value in values
        }
        self.moves: list[Move] = []
        self.said: Said = {}
        """Every object mentioned, with what has been said of it."""

    def play(self, move: Move) -> None:
        self.moves.append(move)
        for thing in move.result:
            self.said.setdefault(thing, {}).update(move.said.get(thing, {}))

    def captions(self) -> Iterator[Move]:
        for thing in self.everything:
            ends = [d for d in DIRECTIONS if not self.relations[d][thing]]
            central = all(
                2 * len(self.relations[d][thing]) <= len(self.objects) for d in DIRECTIONS
            )
            for names in (*combinations(CLEVR, 1), *combinations(CLEVR, 2)):
                values = {name: self.objects[thing][name] for name in names}
                alone = any(len(self._having[pair]) == 1 for pair in values.items())
                kinds = [("unique-obj", "left")] if alone else [(f"extreme-{d}", d) for d in ends]
                for family, d in kinds + [("extreme-center", "left")] * (central and not alone):
                    yield Move(
                        family, None, [thing], {thing: values}, None, {"x": values, "direction": d}
                    )
            yield from self._relation_captions(thing)
        for attribute, options in CLEVR.items():
            for value in options:
                if len(group := self._having[attribute, value]) > 1:
                    slots = {"x": {attribute: value}, "number": len(group)}
                    yield Move(
                        "count-att",
                        None,
                        group,
                        {t: {attribute: value} for t in group},
                        None,
                        slots,
                    )
                    yield Move("count-att-no", None, group, {}, None, slots)

    def _relation_captions(self, anchor: int) -> Iterator[Move]:
        for direction in DIRECTIONS:
            for thing in self._next(anchor, direction):
                for a, b in ((a, b) for a in CLEVR for b in CLEVR):
                    x, y = {a: self.objects[thing][a]}, {b: self.objects[anchor][b]}
                    if (len(self._having[a, x[a]]) == 1) != (len(self._having[b, y[b]]) == 1):
                        slots = {"x": x, "y": y, "direction": direction}
                        yield Move(
                            "obj-relation",
                            None,
                            [thing, anchor],
                            {thing: x, anchor: y},
                            None,
                            slots,
                        )

    def questions(self) -> Iterator[Move]:
        last = self.moves[-1]
        after_exist = last.family.startswith("exist")
        if len(last.result) == 1 and not after_exist:
            yield from self._about(last.result[0], "imm", None)
        for thing, values in self.said.items():
            for attribute, value in values.items():
                bearers = sum(other.get(attribute) == value for other in self.said.values())
                if bearers == 1 and thing not in last.result:
                    yield from self._about(thing, "early", {attribute: value})
        if last.family.endswith(("obj-rel-imm", "obj-rel-imm2")) and last.anchor is not None:
            for d in (d for d in DIRECTIONS if d != last.slots["direction"]):
                for move in _tallies(
                    "obj-rel-imm2", self.relations[d][last.anchor], last.anchor, direction=d
                ):
                    if move.family[:5] == last.family[:5]:
                        yield move
        for attribute, options in CLEVR.items():
            for value in options:
                group, x = self._having[attribute, value], {attribute: value}
                yield from _tallies("attribute", group, None, x, x=x)
                if len(last.result) > (0 if after_exist else 1):
                    yield from _tallies(
                        "attribute-group", [t for t in group if t in last.result], None, x, x=x
                    )
        yield from _tallies("other", [t for t in self.everything if t not in self.said], None)
        yield Move("count-all", len(self.objects), list(self.everything))

    def _about(self, anchor: int, when: str, named: dict[str, str] | None) -> Iterator[Move]:
        """The questions about one object: "it", or the one that was said to be `named`."""
        last = self.moves[-1]
        yield from self._seek(f"seek-attr-{when}", anchor, anchor, anchor=named)
        if not named and last.family in ("seek-attr-imm", "seek-attr-imm2", "seek-attr-rel-imm"):
            yield from self._seek("seek-attr-imm2", anchor, anchor)
        if named and last.family in ("seek-attr-imm", "seek-attr-imm2"):
            similar = self._seek("seek-attr-sim-early", anchor, anchor, anchor=named)
            yield from (
                move for move in similar if move.slots["attribute"] == last.slots["attribute"]
            )
        for d in DIRECTIONS:
            neighbour = next(iter(self._next(anchor, d)), None)
            yield from self._seek(
                f"seek-attr-rel-{when}", neighbour, anchor, anchor=named, direction=d
            )
            yield from _tallies(
                f"obj-rel-{when}", self.relations[d][anchor], anchor, anchor=named, direction=d
            )
        for attribute, value in self.said[anchor].items():
            if attribute not in (named or ()):
                others = [thing for thing in self._having[attribute, value] if thing != anchor]
                shared = {attribute: value}
                yield from _tallies(
                    f"obj-exclude-{when}", others, anchor, shared, anchor=named, attribute=attribute
                )

    def _seek(self, family: str, thing: int | None, start: int, /, **slots: Any) -> Iterator[Move]:
        for attribute in CLEVR:
            asked = {**slots, "attribute": attribute}
            if thing is None:
                yield Move(family, "none", [], {}, start, asked)
            elif attribute not in self.said.get(thing, ()):
                value = self.objects[thing][attribute]
                yield Move(family, value, [thing], {thing: {attribute: value}}, start, asked)

    def _next(self, anchor: int, direction: str) -> list[int]:
        beyond = self.relations[direction]
        return sorted(beyond[anchor], key=lambda thing: -len(beyond[thing]))[:1]


def _tallies(
    family: str,
    group: Sequence[int],
    start: int | None,
    value: dict[str, str] | None = None,
    /,
    **slots: Any,
) -> Iterator[Move]:
    """The question how many are in a group, and whether any are. Both attach `value` to each."""
    said = dict.fromkeys(group, value) if value else {}
    yield Move(f"count-{family}", len(group), group, said, start, slots)
    yield Move(f"exist-{family}", "yes" if group else "no", group, said, start, slots)
