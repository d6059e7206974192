"""Seeded dialogs about a grid of digits, in MNIST Dialog's five families.

It shares no logic with the agent, so each checks the other.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from hps.worlds.mnist.constants import ATTRIBUTES, COUNTS, GRID

Cells = Sequence[Mapping[str, Any]]
Asked = tuple[str, str, list[int]]
"""A question, its answer, and the cells that become the target."""

ROUNDS = 10
NEIGHBOURS = {
    "above": (-1, 0),
    "below": (1, 0),
    "at the left of": (0, -1),
    "at the right of": (0, 1),
}


def generate_dialog(cells: Cells, rng: Random) -> list[dict[str, Any]]:
    """Ten rounds, as an example's "qa" has them."""
    rounds: list[dict[str, Any]] = []
    target: list[int] = []
    for _ in range(ROUNDS):
        families = ["Qc", "Qc", "Qd", "Qd", "Qe"] if len(target) == 1 else ["Qa", "Qb"]
        family = rng.choice(families)
        ask = {"Qc": _attribute, "Qd": _neighbour, "Qe": _others}.get(family)
        question, answer, target = (
            ask(cells, target[0], rng) if ask else _count(cells, target, family, rng)
        )
        rounds.append({"question": f"{question} ?", "answer": answer, "metaInfo": [family]})
    return rounds


def _phrase(attribute: str, value: str, plural: bool = True) -> str:
    noun = "digits" if plural else "digit"
    if attribute == "number":
        return f"{value}'s" if plural else value
    if attribute == "background color":
        return f"{noun} in a {value} background"
    return f"{noun} with a stroke" if value == "stroke" else f"{value} {noun}"


def _count(cells: Cells, target: list[int], family: str, rng: Random) -> Asked:
    """Among the target if there is one. Most often, some digit has the value asked for."""
    among, attribute = target or range(len(cells)), rng.choice([*ATTRIBUTES])
    present = rng.random() < 0.85
    value = cells[rng.choice(among)][attribute] if present else rng.choice(ATTRIBUTES[attribute])
    found = [index for index in among if cells[index][attribute] == value]
    sought, where = (
        _phrase(attribute, value),
        " among them" if target else rng.choice(["", " in the image"]),
    )
    if family == "Qa":
        return f"Are there {rng.choice(['', 'any '])}{sought}{where}", COUNTS[len(found)], found
    return f"How many {sought} are there{where}", COUNTS[len(found)], found


def _attribute(cells: Cells, index: int, rng: Random) -> Asked:
    asked, other = rng.sample([*ATTRIBUTES], 2)
    owner = rng.choice(["it", "the digit", f"the {_phrase(other, cells[index][other], False)}"])
    return f"What is the {asked} of {owner}", cells[index][asked], [index]


def _neighbour(cells: Cells, index: int, rng: Random) -> Asked:
    row, column = divmod(index, GRID)
    inside = {
        words: (row + down) * GRID + column + across
        for words, (down, across) in NEIGHBOURS.items()
        if 0 <= row + down < GRID and 0 <= column + across < GRID
    }
    words, asked = rng.choice([*inside]), rng.choice([*ATTRIBUTES])
    return (
        f"What is the {asked} of the digit {words} it",
        cells[inside[words]][asked],
        [inside[words]],
    )


def _others(cells: Cells, index: int, rng: Random) -> Asked:
    attribute = rng.choice([*ATTRIBUTES])
    value, other = cells[index][attribute], rng.choice(["other", "more", "any more", "any other"])
    found = [n for n, cell in enumerate(cells) if cell[attribute] == value and n != index]
    return f"Are there {other} {_phrase(attribute, value)}", COUNTS[len(found)], found
