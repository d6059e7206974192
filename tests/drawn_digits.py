"""Digits that we draw, in MNIST's file format. They are in the bundled MNIST Dialog samples.

python tests/drawn_digits.py FOLDER
"""

import struct
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

# The pen's way through each digit, as column and row from 0 to 9.
STROKES = [
    "50 21 14 17 39 69 87 83 71 50",
    "50 55 49",
    "22 40 70 82 65 28 19 48 99",
    "21 50 81 63 44 75 87 69 39 18",
    "30 23 15 55 85 75 70 75 69",
    "80 50 30 24 53 85 87 59 18",
    "70 42 25 28 49 78 76 55 37",
    "11 50 80 82 65 49",
    "71 40 21 33 66 78 49 28 36 63 81 71",
    "72 50 21 23 45 73 71 75 69",
]


def draw(number, rng):
    points = np.array([[int(x), int(y)] for x, y in STROKES[number].split()]) - 4.5
    points = points + rng.normal(0, 0.15, points.shape)
    for _ in range(2):  # Chaikin's corner cutting
        cut = np.stack([3 * points[:-1] + points[1:], points[:-1] + 3 * points[1:]], 1) / 4
        points = np.concatenate([points[:1], cut.reshape(-1, 2), points[-1:]])
    shape = [[rng.uniform(5.5, 7.5), 0], [rng.uniform(-1.5, 0.5), 7.8]]
    image = Image.new("L", (112, 112))
    line = (points @ shape + 56).ravel().tolist()
    ImageDraw.Draw(image).line(line, 255, int(rng.integers(8, 13)), "curve")
    return image.reduce(4).tobytes()


def write(folder, count=300):
    folder.mkdir(parents=True, exist_ok=True)
    for seed, prefix in enumerate(("train", "t10k")):
        rng, numbers = np.random.default_rng(seed), [n % 10 for n in range(count)]
        images = struct.pack(">4i", 2051, count, 28, 28) + b"".join(draw(n, rng) for n in numbers)
        (folder / f"{prefix}-images-idx3-ubyte").write_bytes(images)
        labels = struct.pack(">2i", 2049, count) + bytes(numbers)
        (folder / f"{prefix}-labels-idx1-ubyte").write_bytes(labels)
    return folder


if __name__ == "__main__":
    write(Path(sys.argv[1]))
