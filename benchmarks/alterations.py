"""What people do to CLEVR pictures before a model sees them.

Each alteration takes an image, the column, row and radius of each of its objects, and a random
generator. None of this code is used in training.
"""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from matplotlib import colormaps
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps
from torch.nn import functional as F

Alteration = Callable[[Image.Image, np.ndarray, np.random.Generator], Any]
Box = tuple[int, int, int, int]
INKS = ("red", "lime", "yellow", "blue", "white", "black")


def plain(change: Callable[..., Any], *args: Any, **options: Any) -> Alteration:
    return lambda image, objects, rng: change(image, *args, **options)


def resized(width: int, height: int) -> Alteration:
    return plain(Image.Image.resize, (width, height))


def saved(image: Image.Image, kind: str, **options: int) -> bytes:
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def figure(image: Image.Image, axes: bool) -> bytes:
    drawing = Figure()
    plot = drawing.subplots()
    plot.imshow(image)
    plot.set_title("A scene")
    plot.axis("on" if axes else "off")
    drawing.savefig(buffer := io.BytesIO(), format="png")
    return buffer.getvalue()


def tensor(image: Image.Image) -> torch.Tensor:
    return torch.tensor(np.asarray(image)).permute(2, 0, 1)[None] / 255


def levels(change: Callable[[np.ndarray, np.random.Generator], np.ndarray]) -> Alteration:
    """`change` works on an array of levels from 0 to 1."""
    return lambda image, objects, rng: (
        (255 * change(np.asarray(image) / 255, rng).clip(0, 1)).round().astype(np.uint8)
    )


def enhanced(kind: Any, factor: float) -> Alteration:
    return lambda image, objects, rng: kind(image).enhance(factor)


def marked(kind: str, every: bool = False) -> Alteration:
    def mark(image: Image.Image, objects: np.ndarray, rng: np.random.Generator) -> Image.Image:
        image = image.copy()
        draw = ImageDraw.Draw(image)
        for number, (x, y, r) in enumerate(objects if every else rng.permutation(objects)[:1]):
            ink, box = str(rng.choice(INKS)), (x - 1.3 * r, y - 1.3 * r, x + 1.3 * r, y + 1.3 * r)
            if kind == "box":
                draw.rectangle(box, outline=ink, width=2)
            elif kind == "ring":
                draw.ellipse(box, outline=ink, width=3)
            elif kind == "arrow":
                x, y = x - 0.7 * r, y - 0.7 * r
                draw.line((x - 45, y - 45, x - 5, y - 5), ink, 4)
                draw.polygon((x, y, x - 17, y - 5, x - 5, y - 17), ink)
            elif kind == "number":
                draw.text((x, y), str(number + 1), ink, anchor="mm", font_size=18)
            else:
                draw.rectangle((x - r / 2, y - r / 2, x + r, y + r), ink)
        return image

    return mark


def watermarked(image: Image.Image) -> Image.Image:
    image = image.copy()
    draw = ImageDraw.Draw(image, "RGBA")
    draw.text((240, 160), "PREPRINT", (255, 255, 255, 90), anchor="mm", font_size=84)
    return image


def captioned(image: Image.Image) -> Image.Image:
    page = ImageOps.expand(image, (10, 10, 10, 60), "#f4f1e8")
    ImageDraw.Draw(page).text((20, 345), "Q: How many cubes are there?", "black", font_size=24)
    return page


def warped(image: Image.Image, matrix: tuple[float, ...]) -> Image.Image:
    return image.transform(
        image.size, Image.Transform.PERSPECTIVE, matrix, Image.Resampling.BICUBIC
    )


def hue_shifted(image: Image.Image, by: int) -> Image.Image:
    hue, *rest = image.convert("HSV").split()
    return Image.merge("HSV", (hue.point(lambda h: (h + by) % 256), *rest)).convert("RGB")


def gridded(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    x[20::40], x[:, 20::40] = 1, 1
    return x


def bump(x: np.ndarray, column: float, row: float, radius: float) -> np.ndarray:
    rows, columns = np.indices(x.shape[:2])
    return np.exp(-((columns - column) ** 2 + (rows - row) ** 2) / (2 * radius**2))


def heat_map(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return (
        0.6 * x + 0.4 * colormaps["jet"](bump(x, *rng.uniform((120, 90), (360, 230)), 60))[..., :3]
    )


def speckled(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    chosen = rng.random((*x.shape[:2], 1))
    return np.where(chosen < 0.02, chosen < 0.01, x)


FRAMING: dict[str, Alteration] = {
    "unchanged": plain(Image.Image.copy),
    "320x213": resized(320, 213),
    "1920x1280": resized(1920, 1280),
    **{f"square, {side}": resized(side, side) for side in (128, 224, 256, 384, 512)},
    "stretched to 16:9": resized(640, 360),
    "2-pixel white border": plain(ImageOps.expand, 2, "white"),
    "black letterbox, 512": plain(ImageOps.pad, (512, 512), color="black"),
    "gray letterbox, 224": plain(ImageOps.pad, (224, 224), color=(114, 114, 114)),
    "matplotlib figure": plain(figure, True),
    "figure without axes": plain(figure, False),
    "(1, 3, H, W) tensor": plain(tensor),
    "bfloat16 tensor": plain(lambda image: tensor(image)[0].bfloat16()),
    "bicubic tensor, 224": plain(lambda image: F.interpolate(tensor(image), 224, mode="bicubic")),
}
TRAINED_ON: dict[str, Alteration] = {
    **{f"one {kind}": marked(kind) for kind in ("box", "ring", "arrow")},
    "a box on each object": marked("box", every=True),
    "a number on each object": marked("number", every=True),
    "gamma 1.4": levels(lambda x, rng: x**1.4),
    "gamma 0.6": levels(lambda x, rng: x**0.6),
    "brightness x1.5": enhanced(ImageEnhance.Brightness, 1.5),
    "brightness x0.5": enhanced(ImageEnhance.Brightness, 0.5),
    "contrast x1.5": enhanced(ImageEnhance.Contrast, 1.5),
    "saturation x0.5": enhanced(ImageEnhance.Color, 0.5),
    "GIF": plain(saved, "GIF"),
    "web palette": plain(Image.Image.convert, "P"),
    "JPEG, quality 85": plain(saved, "JPEG", quality=85),
    "JPEG, quality 20": plain(saved, "JPEG", quality=20),
    "Gaussian noise, 0.05": levels(lambda x, rng: rng.normal(x, 0.05)),
    "Gaussian blur, 2": plain(Image.Image.filter, ImageFilter.GaussianBlur(2)),
    "96x64": resized(96, 64),
}
NEVER_TRAINED_ON: dict[str, Alteration] = {
    "hue turned by 14 degrees": plain(hue_shifted, 10),
    "sharpened": plain(Image.Image.filter, ImageFilter.UnsharpMask(2, 250, 0)),
    "posterized to 4 bits": plain(ImageOps.posterize, 4),
    "16 colours": plain(Image.Image.quantize, 16),
    "autocontrast": plain(ImageOps.autocontrast, 1),
    "equalized": plain(ImageOps.equalize),
    "solarized": plain(ImageOps.solarize, 160),
    "inverted": plain(ImageOps.invert),
    "motion blur, 11": levels(lambda x, rng: np.mean([np.roll(x, n, 1) for n in range(-5, 6)], 0)),
    "salt and pepper": levels(speckled),
    "vignette": levels(lambda x, rng: x * bump(x, 240, 160, 220)[..., None]),
    "pixelated": plain(lambda image: image.reduce(5).resize(image.size, Image.Resampling.NEAREST)),
    "rotated by 5 degrees": plain(Image.Image.rotate, 5, Image.Resampling.BICUBIC),
    "watermark": plain(watermarked),
    "grid lines": levels(gridded),
    "heat map": levels(heat_map),
    "a patch over one object": marked("patch"),
}
SET_ASIDE: dict[str, Alteration] = {
    "upside down": plain(ImageOps.flip),
    "sheared": plain(warped, (1, 0.12, -19, 0, 1, 0, 0, 0)),
    "in perspective": plain(warped, (0.9, -0.08, 24, 0, 0.9, 0, 0, -0.0003)),
    "warm white balance": levels(lambda x, rng: x * (1.1, 1, 0.88)),
    "sepia": plain(lambda image: ImageOps.colorize(image.convert("L"), "#201000", "#fff0d0")),
    "haze": levels(lambda x, rng: 0.5 * x + 0.4),
    "median filter, 5": plain(Image.Image.filter, ImageFilter.MedianFilter(5)),
    "edges enhanced": plain(Image.Image.filter, ImageFilter.EDGE_ENHANCE),
    "WebP, quality 10": plain(saved, "WEBP", quality=10),
    "channels 3 pixels apart": levels(
        lambda x, rng: np.dstack([np.roll(x[..., n], 3 * n - 3, 1) for n in range(3)])
    ),
    "scan lines": levels(lambda x, rng: x * np.resize([1, 1, 0.7], (len(x), 1, 1))),
    "caption bar": plain(captioned),
    "64x64": resized(64, 64),
}
"""These played no part in training, or in setting any threshold."""
CROPS: dict[str, tuple[Box, tuple[int, int]]] = {
    "centre crop, 80%": ((48, 32, 432, 288), (384, 256)),
    "centre square, 224": ((80, 0, 400, 320), (224, 224)),
    "object-centric crop, 128": ((96, 39, 384, 295), (128, 128)),
    "left half": ((0, 0, 240, 320), (240, 320)),
}
"""The part that is kept, and its size afterwards. The object-centric one is that of IODINE and
Slot Attention."""
