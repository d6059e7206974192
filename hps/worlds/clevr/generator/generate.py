"""A whole data set on disk: pictures, masks, scenes and dialogs in the official formats."""

from __future__ import annotations

import json
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from hps.core.errors import HpsError
from hps.util.dialogs import OWN_SPLIT
from hps.util.files import StrPath, replacing
from hps.util.generating import JsonList, generate_files
from hps.worlds.clevr.generator.dialogs import generate_dialog
from hps.worlds.clevr.generator.records import to_record
from hps.worlds.clevr.generator.render import OFFICIAL_SIZE, Size, render, visible_arrangement

STREAM = 2
"""Keeps these scenes apart from those that `hps train` renders, whatever the seeds."""
MOST_OBJECTS = 12
WIDEST = 4096


def generate(
    folder: StrPath,
    count: int = 100,
    *,
    seed: int = 0,
    dialogs: int = 5,
    objects: tuple[int, int] = (3, 10),
    size: Size = OFFICIAL_SIZE,
    progress: Callable[[int], None] | None = None,
) -> None:
    """Write images/, masks/, scenes.json and dialogs.json into a new or empty folder.

    Picture number n depends on the seed and n alone. A scene of under two objects has no dialogs.
    The same call finishes a run that was interrupted.
    """
    if not 0 <= objects[0] <= objects[1] <= MOST_OBJECTS:
        raise HpsError(f"a scene has 0 to {MOST_OBJECTS} objects, not {objects[0]} to {objects[1]}")
    if not all(16 <= side <= WIDEST for side in size):
        raise HpsError(f"a picture's sides are 16 to {WIDEST} pixels, not {size[0]}x{size[1]}")
    root = Path(folder)

    def make(index: int) -> list[list[dict[str, Any]]]:
        rng = np.random.default_rng([STREAM, seed, index])
        stage = visible_arrangement(rng, int(rng.integers(objects[0], objects[1] + 1)))
        name = f"CLEVR_{OWN_SPLIT}_{index:06d}.png"
        for kind, pixels in zip(("images", "masks"), render(stage, rng, size), strict=True):
            with replacing(root / kind / name) as draft:
                Image.fromarray(pixels).save(draft, "PNG", compress_level=3)
        header = {"image_index": index, "image_filename": name, "split": OWN_SPLIT}
        record, chooser = to_record(stage, size), random.Random(int(rng.integers(1 << 62)))
        talks = [generate_dialog(record, chooser) for _ in range(dialogs * (len(stage.bodies) > 1))]
        return [[header | record], [header | {"dialogs": talks}]]

    info = {"split": OWN_SPLIT, "version": "1.0", "generator": "hps generate", "seed": seed}
    lists = [
        JsonList("scenes.json", f'{{"info": {json.dumps(info)}, "scenes": [', "]}"),
        JsonList("dialogs.json", "[", "]"),
    ]
    settings = {"seed": seed, "dialogs": dialogs, "objects": objects, "size": size}
    generate_files(root, count, settings, make, lists, progress)
