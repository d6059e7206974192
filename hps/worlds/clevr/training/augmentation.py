"""Changes of tone and losses of quality, as pictures suffer them on their way to a user."""

from __future__ import annotations

import io

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter

FILTERS = (
    *(Image.Resampling.BILINEAR, Image.Resampling.BICUBIC) * 2,
    Image.Resampling.LANCZOS,
    Image.Resampling.BOX,
    Image.Resampling.NEAREST,
)


def change_tone(image: Image.Image, rng: np.random.Generator) -> Image.Image:
    """Any of gamma, brightness, contrast, saturation and a slight colour cast."""
    gamma, gain, contrast, saturation = np.exp(
        (rng.random(4) < 0.45) * rng.uniform((-0.6, -0.8, -0.6, -0.6), (0.6, 0.55, 0.5, 0.5))
    )
    cast = np.exp(rng.normal(0, 0.025 * (rng.random() < 0.3), (3, 1)))
    levels = (0.47 + (np.linspace(0, 1, 256) - 0.47) * contrast).clip(0, 1) ** gamma
    table = np.rint(255 * levels * gain * cast).clip(0, 255).astype(int)
    return ImageEnhance.Color(image.point(table.ravel().tolist())).enhance(saturation)


def degrade(image: Image.Image, rng: np.random.Generator, harsh: bool) -> Image.Image:
    """Any of resampling, noise, blur, compression and a palette. The size stays as it is."""
    size, chance = image.size, 2.0 if harsh else 1.0
    if rng.random() < 0.22 * chance:
        side = round(np.exp(rng.uniform(np.log(90 if harsh else 200), np.log(480))))
        small = (side, side if rng.random() < 0.6 else side * size[1] // size[0])
        if rng.random() < 0.2:  # bilinear without antialiasing, as OpenCV resizes
            matrix = (size[0] / small[0], 0, 0, 0, size[1] / small[1], 0)
            image = image.transform(small, Image.Transform.AFFINE, matrix, FILTERS[0])
        else:
            image = image.resize(small, FILTERS[rng.integers(len(FILTERS))])
    if harsh and rng.random() < 0.15:
        image = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.5, 2.5) * image.width / 480))
    if harsh and rng.random() < 0.25:
        shape = (image.height, image.width, rng.choice([1, 3]))
        noise = rng.standard_normal(shape, np.float32) * np.float32(rng.uniform(1.4, 4.5) ** 2)
        image = Image.fromarray((np.asarray(image) + noise + 0.5).clip(0, 255).astype(np.uint8))
    wear = rng.random() / chance
    if wear < 0.2:
        buffer, kind = io.BytesIO(), "JPEG" if wear < 0.17 else "WEBP"
        image.save(buffer, kind, quality=int(rng.integers(20 if harsh else 70, 96)))
        image = Image.open(buffer)
    elif wear < 0.22:
        image = image.quantize(256, Image.Quantize.FASTOCTREE)
    elif wear < 0.24:
        image = image.convert("P")  # the web palette, dithered
    elif harsh and wear < 0.3:
        image = image.quantize(int(rng.choice([64, 128, 256, 256, 256])), Image.Quantize.MEDIANCUT)
    return image.convert("RGB").resize(size, Image.Resampling.BICUBIC)
