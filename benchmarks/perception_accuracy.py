"""How official pictures are read, as they are and after each of `alterations.py`.

python benchmarks/perception_accuracy.py IMAGES SCENES [--only WORD] [--faults]

A picture is exact if every object, attribute and both orders are right. Of any other, 16 counts
are asked: of all objects, and of those with each value. It is confidently wrong if one of them is
wrong at a confidence above 0.9, and unsure otherwise. A crop is judged by its counts alone, and an
object that shows fewer than 200 pixels there, CLEVR's own limit, may be counted or not.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from alterations import CROPS, FRAMING, NEVER_TRAINED_ON, SET_ASIDE, TRAINED_ON, Box
from PIL import Image

import hps
from hps.bench.comparison import differences
from hps.datasets import read_records, read_scenes
from hps.worlds.clevr.constants import CLEVR, FOCAL, HEIGHT, RADIUS, WIDTH
from hps.worlds.clevr.generator.records import from_record
from hps.worlds.clevr.generator.render import render_mask

Record = dict[str, Any]
OUTCOMES = ("exact", "refused", "unsure", "confidently wrong")
ALTERATIONS = FRAMING | TRAINED_ON | NEVER_TRAINED_ON | SET_ASIDE
VALUES = ("", *(value for values in CLEVR.values() for value in values))


def altered(image: Image.Image, record: Record, name: str, seed: int) -> Any:
    if name in CROPS:
        return image.crop(CROPS[name][0]).resize(CROPS[name][1])
    objects = [
        (*each["pixel_coords"][:2], RADIUS[each["size"]] * FOCAL * WIDTH / each["pixel_coords"][2])
        for each in record["objects"]
    ]
    return ALTERATIONS[name](image, np.array(objects), np.random.default_rng(seed))


def true_counts(record: Record, crop: Box | None) -> dict[str, range]:
    """The right answers to "How many ... things are there?"."""
    shown = np.full(len(record["objects"]), 200)
    if crop:
        mask = render_mask(from_record(record, (WIDTH, HEIGHT)))
        inside = mask[crop[1] : crop[3], crop[0] : crop[2]]
        shown = np.bincount(inside.ravel(), minlength=len(shown) + 1)[1:]
    counts = {}
    for value in VALUES:
        own = shown[[value in ("", *(each[a] for a in CLEVR)) for each in record["objects"]]]
        counts[value] = range((own >= 200).sum(), (own > 0).sum() + 1)
    return counts


def wrong_counts(agent: hps.Agent, seen: hps.Scene, right: dict[str, range]) -> Iterator[hps.Turn]:
    for value, answers in right.items():
        kind = f"{value}s" if value in CLEVR["shape"] else f"{value} things"
        turn = agent.start(seen).say(f"How many {kind} are there?")
        if turn.answer not in answers:
            yield turn


def judge(agent: hps.Agent, seen: Any, truth: hps.Scene, record: Record, name: str) -> list[str]:
    """One of OUTCOMES, and then the faults."""
    if not isinstance(seen, hps.Scene):
        return ["refused", str(seen)]
    if name not in CROPS and not differences(seen, truth):
        return ["exact"]
    wrong = list(wrong_counts(agent, seen, true_counts(record, CROPS.get(name, [None])[0])))
    if name in CROPS and not wrong:
        return ["exact"]
    faults = [f"{turn.text} ({turn.confidence:.3f})" for turn in wrong] or differences(seen, truth)
    return [OUTCOMES[2 + any(turn.confidence > 0.9 for turn in wrong)], *faults]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--only", nargs="+", default=[""], help="alterations with these words")
    parser.add_argument("--faults", action="store_true", help="list what was misread")
    options = parser.parse_args()
    records, truths = read_records(options.scenes), read_scenes(options.scenes)
    files = [file for file in truths if (options.images / file).exists()]
    if not files:
        parser.error(f"{options.images} has none of the pictures that {options.scenes} names")
    agent = hps.Agent()
    print(f"| {len(files)} pictures |", " | ".join(OUTCOMES), "|\n|---|--:|--:|--:|--:|")
    for name in (*FRAMING, *CROPS, *TRAINED_ON, *NEVER_TRAINED_ON, *SET_ASIDE):
        if not any(word in name for word in options.only):
            continue
        pictures = (
            altered(Image.open(options.images / file).convert("RGB"), records[file], name, seed)
            for seed, file in enumerate(files)
        )
        tally: Counter[str] = Counter()
        for file, seen in zip(files, agent.perceive_each(pictures), strict=True):
            outcome, *faults = judge(agent, seen, truths[file], records[file], name)
            tally[outcome] += 1
            if faults and options.faults:
                print(f"  {file}: {outcome}: {' '.join(faults)}")
        print(f"| {name} |", " | ".join(str(tally[each]) for each in OUTCOMES), "|", flush=True)


if __name__ == "__main__":
    main()
