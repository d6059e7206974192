"""Seeded dialogs about a scene, in the format of the CLEVR-Dialog release."""

from __future__ import annotations

import random
from collections.abc import Iterable, Mapping
from typing import Any

from hps.worlds.clevr.generator.templates import Dialog, Move
from hps.worlds.clevr.generator.wording import word

ROUNDS, SEEKS, MOST_INDEPENDENT = 10, 6, 2
INDEPENDENT = ("count-attribute", "exist-attribute", "count-all", "count-other", "exist-other")
WEIGHTS = {
    "obj-relation": 6.0,
    "unique-obj": 2.4,
    "seek-attr-imm": 2.0,
    "seek-attr-imm2": 20.0,
    "seek-attr-sim-early": 60.0,
    "seek-attr-rel-imm": 3.0,
    "seek-attr-rel-early": 1.5,
    "seek-attr-early": 1.0,
    **dict.fromkeys(("count-attribute-group", "exist-attribute-group"), 0.2),
    **dict.fromkeys(("count-attribute", "exist-attribute", "count-other"), 0.5),
    **dict.fromkeys(("count-all", "exist-other", "count-att-no"), 0.3),
    **{f"{op}-obj-{kind}-imm": 0.4 for op in ("count", "exist") for kind in ("rel", "exclude")},
}
"""How much a family is favoured when it is possible, for a mix like the official one."""


def generate_dialog(record: Mapping[str, Any], rng: random.Random) -> dict[str, Any]:
    """A caption and ten questions about a scene record with at least two objects."""
    dialog = Dialog(record)
    dialog.play(_choose(dialog.captions(), rng))
    while len(dialog.moves) <= ROUNDS:
        asked = dialog.moves[1:]
        seeks = sum(move.family.startswith("seek") for move in asked)
        independent = sum(move.family in INDEPENDENT for move in asked)
        used = {move.family for move in asked}
        fresh = [m for m in dialog.questions() if m.family not in used or m not in asked]
        allowed = [
            move
            for move in fresh
            if (
                seeks < SEEKS
                if move.family.startswith("seek")
                else len(asked) - seeks < ROUNDS - SEEKS
            )
            and (move.family not in INDEPENDENT or independent < MOST_INDEPENDENT)
        ]
        dialog.play(_choose(allowed or fresh, rng))
    return _written(dialog, rng)


def _choose(moves: Iterable[Move], rng: random.Random) -> Move:
    families: dict[str, list[Move]] = {}
    for move in moves:
        families.setdefault(move.family, []).append(move)
    (options,) = rng.choices(list(families.values()), [WEIGHTS.get(name, 1.0) for name in families])
    return rng.choices(options, [1.0 if move.result else 0.2 for move in options])[0]


def _written(dialog: Dialog, rng: random.Random) -> dict[str, Any]:
    worded = [word(rng, move.family, **move.slots) for move in dialog.moves]
    caption = dialog.moves[0]
    relationships = {}
    if caption.family == "obj-relation":
        relationships = {caption.slots["direction"]: {str(caption.result[0]): [caption.result[1]]}}
    return {
        "caption": worded[0][0],
        "dialog": [
            {"question": text, "answer": move.answer, "template": move.family}
            for move, (text, _) in zip(dialog.moves[1:], worded[1:], strict=True)
        ],
        "template_info": [
            {"label": move.family, "index": index}
            for move, (_, index) in zip(dialog.moves, worded, strict=True)
        ],
        "graph": {
            "objects": {str(thing): {"id": thing, **said} for thing, said in dialog.said.items()},
            "relationships": relationships,
            "counts": {},
            "exists": {},
            "history": [_history(dialog.moves, number) for number in range(len(dialog.moves))],
        },
    }


def _history(moves: list[Move], number: int) -> dict[str, Any]:
    move = moves[number]
    entry: dict[str, Any] = {
        "round": number,
        "template": move.family,
        "objects": [{"id": thing, **move.said.get(thing, {})} for thing in move.result],
        "mergeable": True,
    }
    if isinstance(move.answer, int):
        entry["count"] = move.answer
    named = move.slots.get("anchor")
    if move.anchor is not None:
        entry["focus_id"] = move.anchor
        entry["focus_desc"] = named and {"required": list(named), "optional": [], **named}
    if named:  # questions are numbered from 0, and the caption is -1
        stating = (
            n
            for n in range(number)
            if named.items() <= moves[n].said.get(move.anchor or 0, {}).items()
        )
        entry["dependence"] = max(stating) - 1
    elif number:
        entry["dependence"] = None if move.family in INDEPENDENT else number - 2
    return entry
