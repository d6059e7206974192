"""Accuracy on people's questions and on conversations, with true scenes.

    python benchmarks/language_accuracy.py DATA [CONVERSATIONS...]

DATA is the reference data that the tests read. Further files have the form of its
conversations.json, and are about its scenes.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import hps
from hps.datasets import read_scenes


def judged(turn: hps.Turn, expected: dict[str, Any]) -> str:
    """A list of one value counts as that value."""
    if "answer" in expected:
        given, wanted = (
            a if isinstance(a, list) else [a] for a in (turn.answer, expected["answer"])
        )
        right = given == wanted
    else:
        right = turn.status == expected["status"]
    return "right" if right else "wrong" if turn.status == "answered" else "declined"


def talks_in(path: Path) -> list[dict[str, Any]]:
    """A file's conversations. A lone question makes one for each scene that it has an answer on."""
    listed = json.loads(path.read_bytes())
    return listed.get("conversations") or [
        case | {"turns": [{"say": entry["question"], "answer": case["answer"]}]}
        for entry in listed["questions"]
        for case in entry.get("cases", ())
    ]


def marks(path: Path, data: Path, agent: hps.Agent) -> Iterator[str]:
    scenes = read_scenes(data / "clevr/scenes.json")
    for talk in talks_in(path):
        chat = agent.start(scenes[talk["image_filename"]])
        for expected in talk["turns"]:
            yield judged(chat.say(expected["say"]), expected)


def main(data: Path, *further: Path) -> None:
    for path in (data / "clevr/humans_labelled.json", data / "clevr/conversations.json", *further):
        counts = Counter(marks(path, data, hps.Agent()))
        total = counts.total()
        shares = (f"{counts[mark] / total:.1%} {mark}" for mark in ("right", "wrong", "declined"))
        print(f"{path.name}: {', '.join(shares)} of {total}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:])) if sys.argv[1:] else sys.exit(__doc__)
