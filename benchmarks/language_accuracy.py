"""Accuracy on people's questions and on conversations, with true scenes.

    python benchmarks/language_accuracy.py DATA

DATA is the reference data that the tests read. A third of each file is held out: the grammar was
written without it.
"""

import json
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import hps
from hps.datasets import read_scenes

Mark = tuple[bool, str]
"""Whether a case is held out, and how it went."""


def judged(turn: hps.Turn, expected: dict[str, Any]) -> str:
    if (
        turn.answer == expected["answer"]
        if "answer" in expected
        else turn.status == expected["status"]
    ):
        return "right"
    return "wrong" if turn.status == "answered" else "declined"


def held_out(question: str) -> bool:
    return zlib.crc32(question.strip().lower().encode()) % 3 == 0


def questions(folder: Path, agent: hps.Agent) -> Iterator[Mark]:
    scenes = read_scenes(folder / "scenes.json")
    for entry in json.loads((folder / "humans_labelled.json").read_bytes())["questions"]:
        for case in entry.get("cases", ()):
            turn = agent.start(scenes[case["image_filename"]]).say(entry["question"])
            yield held_out(entry["question"]), judged(turn, case)


def unanswerable(folder: Path, agent: hps.Agent) -> Iterator[Mark]:
    scene = next(iter(read_scenes(folder / "scenes.json").values()))
    for entry in json.loads((folder / "humans_labelled.json").read_bytes())["questions"]:
        if "unanswerable" in entry:
            turn = agent.start(scene).say(entry["question"])
            yield held_out(entry["question"]), "wrong" if turn.network else "right"


def conversations(folder: Path, agent: hps.Agent) -> Iterator[Mark]:
    scenes = read_scenes(folder / "scenes.json")
    talks = json.loads((folder / "conversations.json").read_bytes())["conversations"]
    for number, talk in enumerate(talks):
        chat = agent.start(scenes[talk["image_filename"]])
        for expected in talk["turns"]:
            yield number > 1 and number % 3 == 1, judged(chat.say(expected["say"]), expected)


def main(data: Path) -> None:
    for measure in (questions, unanswerable, conversations):
        marks = Counter(measure(data / "clevr", hps.Agent()))
        for held in (False, True):
            counts = {mark: marks[held, mark] for mark in ("right", "wrong", "declined")}
            total = sum(counts.values())
            shares = ", ".join(f"{n / total:.1%} {mark}" for mark, n in counts.items())
            print(f"{measure.__name__}, {'held out' if held else 'tuned to'}: {shares} of {total}")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if sys.argv[1:] else sys.exit(__doc__)
