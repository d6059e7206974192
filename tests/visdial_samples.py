"""A tiny VisDial data set, in which one answer needs the picture and another the caption."""

import json
import random
import sys
from unittest import mock

import h5py
import numpy as np
import pytest

from hps.cli import main

COLOURS, ANIMALS = ["red", "green", "blue", "white"], ["cat", "dog", "horse", "bird"]
ANSWERS = [*COLOURS, *ANIMALS, "yes", "no , it is n't"]
QUESTIONS = ["what color is it", "what animal is it", "is it outside"]
TINY = [
    "--width",
    16,
    "--heads",
    2,
    "--layers",
    1,
    "--set",
    "embedding=8",
    "--set",
    "least_count=1",
]


def content(count=24, options=True):
    rng, dialogs = random.Random(0), []
    for number in range(count):
        animal, rounds = rng.randrange(4), []
        for question, answer in enumerate([number % 4, 4 + animal, 9]):
            order = rng.sample(range(10), 10)
            offered = {"answer_options": order, "gt_index": order.index(answer)}
            rounds.append({"question": question, "answer": answer, **(offered if options else {})})
        caption = f"a {ANIMALS[animal]} sits"
        dialogs.append({"image_id": 100 + number, "caption": caption, "dialog": rounds})
    data = {"questions": QUESTIONS, "answers": ANSWERS, "dialogs": dialogs}
    return {"version": "1.0", "split": "val2018", "data": data}


def write(path, value):
    path.write_text(json.dumps(value))
    return path


def write_features(path, count=24, size=4):
    with h5py.File(path, "w") as file:
        file["image_id"] = np.arange(100, 100 + count, dtype=np.float32)
        file["features"] = np.eye(size, dtype=np.float32)[np.arange(count) % 4, None].repeat(2, 1)
    return path


def hps_command(*arguments):
    """Run it in this process. Gives the error message, or None."""
    with mock.patch.object(sys, "argv", ["hps", *map(str, arguments)]):  # noqa: SIM117
        with pytest.raises(SystemExit) as ended:
            main()
    return ended.value.code or None


def visdial(*arguments):
    assert hps_command("visdial", *arguments) is None


def from_hub(name):
    """A hub model's folder. Skips the test if it cannot be fetched."""
    pytest.importorskip("transformers")  # absent on Python 3.10
    hub = pytest.importorskip("huggingface_hub")
    try:
        return hub.snapshot_download(name, allow_patterns=["*.json", "*.safetensors", "*.txt"])
    except Exception as error:
        pytest.skip(f"{name} cannot be fetched: {error}")
