"""Count the scenes seen exactly right, as the pictures are and after common changes to them.

python benchmarks/perception_accuracy.py IMAGES SCENES
"""

import argparse
import io
from collections.abc import Callable
from pathlib import Path

from PIL import Image

import hps
from hps.bench.comparison import differences
from hps.datasets import read_scenes


def saved_as(kind: str, quality: int) -> Callable[[Image.Image], bytes]:
    def save(image: Image.Image) -> bytes:
        buffer = io.BytesIO()
        image.save(buffer, kind, quality=quality)
        return buffer.getvalue()

    return save


def scaled_to(width: int) -> Callable[[Image.Image], Image.Image]:
    return lambda image: image.resize((width, round(image.height * width / image.width)))


CHANGES: dict[str, Callable[[Image.Image], object]] = {
    "unchanged": lambda image: image,
    "JPEG, quality 85": saved_as("JPEG", 85),
    "WebP, quality 85": saved_as("WEBP", 85),
    "320 wide": scaled_to(320),
    "1,200 wide": scaled_to(1200),
    "1,920 wide": scaled_to(1920),
    "palette, octree": lambda image: image.quantize(256, Image.Quantize.FASTOCTREE),
    "palette, median": lambda image: image.quantize(256, Image.Quantize.MEDIANCUT),
    "palette, web": lambda image: image.convert("P"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path)
    parser.add_argument("scenes", type=Path)
    parser.add_argument("--faults", action="store_true", help="list what was misread")
    options = parser.parse_args()
    truths = {n: s for n, s in read_scenes(options.scenes).items() if (options.images / n).exists()}
    if not truths:
        parser.error(f"{options.images} has none of the pictures that {options.scenes} names")
    agent = hps.Agent()
    for label, change in CHANGES.items():
        pictures = (change(Image.open(options.images / name).convert("RGB")) for name in truths)
        exact = refused = 0
        for (name, truth), seen in zip(truths.items(), agent.perceive_each(pictures), strict=True):
            faults = differences(seen, truth) if isinstance(seen, hps.Scene) else [str(seen)]
            exact += not faults
            refused += not isinstance(seen, hps.Scene)
            if faults and options.faults:
                print(f"  {name}: {'; '.join(faults)}")
        share = exact / len(truths)
        print(f"{label:<17} {exact} of {len(truths)} exact ({share:.2%}), {refused} refused")


if __name__ == "__main__":
    main()
