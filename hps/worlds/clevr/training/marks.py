"""Marks as people draw them on a picture: boxes, rings, arrows, text, patches and scribbles."""

from __future__ import annotations

import string
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hps.worlds.clevr.camera import Floats

INKS = ["red", "red", "lime", "blue", "yellow", "white", "white", "black", "black", "cyan"]
INKS += ["magenta", "orange", "green", "#1f77b4", "gray"]
KINDS = ("box", "labelled box", "ring", "arrow", "number", "text", "dot", "scribble", "patch")
SHARES = np.array([5, 2, 3, 2, 4, 1, 1.5, 1.5, 1.5])
"""How often each kind is drawn."""

Colour = str | tuple[int, ...]
_font = lru_cache(ImageFont.load_default)


def draw_marks(size: tuple[int, int], objects: Floats, rng: np.random.Generator) -> Image.Image:
    """An RGBA layer of marks. `objects` has each object's column, row and radius in pixels."""
    zoom = int(rng.integers(1, 3))  # drawing at twice the size gives smooth edges
    layer = Image.new("RGBA", (size[0] * zoom, size[1] * zoom))
    draw, unit = ImageDraw.Draw(layer), zoom * size[0] / 480
    for kind in rng.choice(KINDS, rng.integers(1, 4), p=SHARES / SHARES.sum()):
        ink, width = _ink(rng), max(round(unit * rng.choice([1, 2, 2, 2, 3, 3, 4, 6])), 1)
        font = _font(max(round(unit * rng.uniform(9, 26)), 6))
        many = kind not in ("text", "patch") and rng.random() < 0.55
        chosen = [*rng.permutation(objects)[: rng.integers(3, 13) if many else 1]]
        if not chosen or kind in ("text", "patch") or rng.random() < 0.1:
            chosen.append(np.append(rng.uniform(0, size), rng.uniform(12, 45) * size[0] / 480))
        for x, y, radius in np.array(chosen) * zoom:
            ink = _ink(rng) if rng.random() < 0.3 else ink
            _draw(draw, kind, np.array([x, y]), radius, ink, width, font, rng)
    if rng.random() < 0.15:
        opacity = rng.uniform(0.3, 0.8)
        layer.putalpha(layer.getchannel("A").point(lambda alpha: round(alpha * opacity)))
    return layer.resize(size, Image.Resampling.BOX)


def _ink(rng: np.random.Generator) -> Colour:
    if rng.random() < 0.7:
        return INKS[rng.integers(len(INKS))]
    return tuple(rng.integers(0, 256, 3).tolist())


def _draw(
    draw: ImageDraw.ImageDraw,
    kind: str,
    middle: Floats,
    radius: float,
    ink: Colour,
    width: int,
    font: ImageFont.FreeTypeFont | ImageFont.ImageFont,
    rng: np.random.Generator,
) -> None:
    half = radius * rng.uniform(0.95, 1.6) * rng.uniform(0.9, 1.2, 2)
    box = [*(middle - half), *(middle + half)]
    word = "".join(rng.choice([*string.ascii_letters, *"  0123456789.:"], rng.integers(3, 12)))
    if kind in ("box", "labelled box"):
        draw.rectangle(box, outline=ink, width=width)
        if kind == "labelled box":
            _write(draw, middle - half, word[:6], "lb", ink, font, rng)
    elif kind == "ring":
        draw.ellipse(box, outline=ink, width=width)
    elif kind == "arrow":
        angle = rng.uniform(0, 2 * np.pi)
        along = np.array([np.cos(angle), np.sin(angle)])
        tip, head = middle + along * radius * rng.uniform(0, 1.4), width * rng.uniform(3, 5)
        draw.line([*(tip + along * head), *(tip + along * radius * rng.uniform(2, 4))], ink, width)
        base, across = tip + along * head, along[::-1] * (0.5, -0.5) * head
        draw.polygon([*tip, *(base + across), *(base - across)], ink)
    elif kind == "number":
        at = middle + radius * rng.normal(0, rng.choice([0.05, 0.8]), 2)
        _write(draw, at, str(rng.integers(13)), "mm", ink, font, rng)
    elif kind == "text":
        _write(draw, middle, word * int(rng.integers(1, 4)), "mm", ink, font, rng)
    elif kind == "dot":
        reach = width * rng.uniform(1, 2.5)
        draw.ellipse([*(middle - reach), *(middle + reach)], ink)
    elif kind == "scribble":
        points = middle + radius * rng.normal(0, 1.5, (rng.integers(2, 6), 2))
        draw.line(points.ravel().tolist(), ink, width, "curve")
    else:
        shape, ink = rng.random(), ink if rng.random() < 0.7 else (int(rng.integers(90, 140)),) * 3
        if shape < 0.5:
            draw.rectangle(box, ink)
        elif shape < 0.7:
            draw.ellipse(box, ink)
        else:
            draw.polygon((middle + radius * rng.normal(0, 1.2, (4, 2))).ravel().tolist(), ink)


def _write(
    draw: ImageDraw.ImageDraw,
    at: Floats,
    text: str,
    anchor: str,
    ink: Colour,
    font: ImageFont.FreeTypeFont | ImageFont.ImageFont,
    rng: np.random.Generator,
) -> None:
    """Plain, bold, outlined, or on a tag."""
    style, place = rng.random(), (at[0], at[1])
    other = "black" if ink != "black" and rng.random() < 0.5 else "white"
    if style < 0.3:
        left, top, right, bottom = draw.textbbox(place, text, font, anchor)
        tag = draw.rectangle if style < 0.2 else draw.ellipse
        tag((left - 3, top - 3, right + 3, bottom + 3), ink)
        draw.text(place, text, other, font, anchor)
    else:
        rim = other if style < 0.45 else ink
        draw.text(place, text, ink, font, anchor, stroke_width=int(style < 0.6), stroke_fill=rim)
