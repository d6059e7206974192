"""An imitation of MNIST Dialog on disk, in its file layout."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

import numpy as np

from hps.core.errors import HpsError
from hps.util.dialogs import OWN_SPLIT
from hps.util.files import StrPath, replacing
from hps.util.generating import JsonList, generate_files
from hps.worlds.mnist import pictures
from hps.worlds.mnist.constants import ATTRIBUTES, BACKGROUNDS, GRID, INKS, SIDE, cell_box
from hps.worlds.mnist.dialogs import generate_dialog
from hps.worlds.mnist.digits import read_digits
from hps.worlds.mnist.files import SPLITS, picture_name


def generate(
    folder: StrPath,
    count: int = 100,
    *,
    seed: int = 0,
    dialogs: int = 3,
    split: str = "test",
    digits: StrPath | None = None,
    progress: Callable[[int], None] | None = None,
) -> None:
    """Write images/SPLIT/, scenes.json and dialogs.json into a new or empty folder.

    The split "test" has MNIST's test digits, and the others its training digits. `digits` is
    MNIST's folder. The same call finishes a run that was interrupted.
    """
    if split not in SPLITS:
        raise HpsError(f"the split is {', '.join(SPLITS)}, not {split!r}")
    root, (ink, numbers) = Path(folder), read_digits(digits, train=split != "test")

    def make(index: int) -> list[list[dict[str, Any]]]:
        rng = Random(f"{split} {seed} {index}")
        drawn = [rng.randrange(len(numbers)) for _ in range(GRID**2)]
        cells: list[dict[str, Any]] = [
            {attribute: rng.choice(values) for attribute, values in ATTRIBUTES.items()}
            | {"number": str(numbers[digit]), "box": cell_box(place)}
            for place, digit in enumerate(drawn)
        ]
        painted = pictures.paint(
            ink[drawn] / 255,
            np.array([INKS[cell["color"]] for cell in cells]),
            np.array([BACKGROUNDS[cell["background color"]] for cell in cells]),
            np.array([cell["style"] == "stroke" for cell in cells]),
        )
        with replacing(root / "images" / (name := picture_name(split, index))) as draft:
            draft.write_bytes(pictures.jpeg(pictures.join(painted)))
        scene = {"image_filename": name, "width": SIDE, "height": SIDE, "objects": cells}
        talks = (generate_dialog(cells, rng) for _ in range(dialogs))
        return [[scene], [{"img": index, "qa": qa, "split": OWN_SPLIT} for qa in talks]]

    others = json.dumps({f"{each}Examples": [] for each in SPLITS if each != split})[1:-1]
    lists = [
        JsonList("scenes.json", '{"scenes": [', "]}"),
        JsonList("dialogs.json", f'{{{others}, "{split}Examples": [', "]}"),
    ]
    settings = {"seed": seed, "dialogs": dialogs, "split": split, "digits": int(ink.sum())}
    generate_files(root, count, settings, make, lists, progress)
