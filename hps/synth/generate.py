"""A whole data set on disk: pictures, masks, scenes and dialogs in the official formats."""

from __future__ import annotations

import json
import random
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from hps.core.errors import HpsError
from hps.core.files import StrPath, replacing, require_empty
from hps.core.machine import cores
from hps.core.schema import OWN_SPLIT
from hps.synth.dialogs import generate_dialog
from hps.synth.records import to_record
from hps.synth.render import OFFICIAL_SIZE, Size, render, visible_stage

STREAM = 2
"""Keeps these scenes apart from those that `hps train` renders, whatever the seeds."""
MOST_OBJECTS = 12
MOST_PICTURES = 1_000_000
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
    """
    if not (1 <= count <= MOST_PICTURES and seed >= 0 and 0 <= dialogs <= 100):
        raise HpsError(f"count is 1 to {MOST_PICTURES:,}, dialogs 0 to 100, and seed 0 or more")
    if not 0 <= objects[0] <= objects[1] <= MOST_OBJECTS:
        raise HpsError(f"a scene has 0 to {MOST_OBJECTS} objects, not {objects[0]} to {objects[1]}")
    if not all(16 <= side <= WIDEST for side in size):
        raise HpsError(f"a picture's sides are 16 to {WIDEST} pixels, not {size[0]}x{size[1]}")
    root = Path(folder)
    require_empty(root)

    def make(index: int) -> tuple[dict[str, Any], dict[str, Any]]:
        rng = np.random.default_rng([STREAM, seed, index])
        stage = visible_stage(rng, int(rng.integers(objects[0], objects[1] + 1)))
        name = f"CLEVR_{OWN_SPLIT}_{index:06d}.png"
        for kind, pixels in zip(("images", "masks"), render(stage, rng, size), strict=True):
            with replacing(root / kind / name) as draft:
                Image.fromarray(pixels).save(draft, "PNG", compress_level=3)
        header = {"image_index": index, "image_filename": name, "split": OWN_SPLIT}
        record, chooser = to_record(stage, size), random.Random(int(rng.integers(1 << 62)))
        talks = [generate_dialog(record, chooser) for _ in range(dialogs * (len(stage.bodies) > 1))]
        return header | record, header | {"dialogs": talks}

    info = {"split": OWN_SPLIT, "version": "1.0", "generator": "hps generate", "seed": seed}
    with (
        replacing(root / "scenes.json") as scenes_path,
        replacing(root / "dialogs.json") as dialogs_path,
        scenes_path.open("w", encoding="utf-8") as scenes_file,
        dialogs_path.open("w", encoding="utf-8") as dialogs_file,
        ThreadPoolExecutor(cores()) as pool,
    ):
        scenes_file.write(f'{{"info": {json.dumps(info)}, "scenes": [')
        dialogs_file.write("[")
        for start in range(0, count, 256):
            for index, made in enumerate(pool.map(make, range(count)[start : start + 256]), start):
                for file, entry in zip((scenes_file, dialogs_file), made, strict=True):
                    file.write(",\n" * (index > 0) + json.dumps(entry, separators=(",", ":")))
                if progress:
                    progress(index + 1)
        scenes_file.write("]}\n")
        dialogs_file.write("]\n")
