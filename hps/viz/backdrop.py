"""A picture, or a sketch of a scene that has none, and where its objects are in it."""

from __future__ import annotations

import base64
import io
import math
from collections.abc import Iterable
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PIL import Image, ImageColor

from hps.scene.objects import Attention, Object
from hps.scene.scene import Scene

if TYPE_CHECKING:
    from hps.scene.scene import Map, Picture

WIDTH = 480
"""A stage's width in drawing units."""
SHARPEST = 960
"""The longest side of an embedded picture, in pixels."""
GRAIN = 4
"""Drawing units to one cell of a drawn attention map."""
RIM = 1
UPWARD = ("behind", "above")
"""The directions that go up the picture. A world has one of them."""
PAINTS = {
    "gray": "#6f6f6f", "red": "#c22f2f", "blue": "#2a4bd7", "green": "#2b8a22", "brown": "#8d5524",
    "purple": "#8126c0", "cyan": "#29d0d0", "yellow": "#f2df2e",
}  # fmt: skip
OUTLINES = ("cube", "cylinder", "sphere")


class Glyph(NamedTuple):
    """An object in a sketch. It takes any colour or outline that one of its values names."""

    x: float
    y: float
    radius: float
    paint: str
    outline: str
    label: str


class Backdrop:
    def __init__(self, scene: Scene | None, picture: Picture | None = None) -> None:
        self.objects = scene.objects if scene is not None else ()
        self.picture = scene.picture if picture is None and scene is not None else picture
        rows, columns = (2, 3) if self.picture is None else self.picture.shape[:2]
        self.width, self.height = WIDTH, min(max(round(WIDTH * rows / columns), GRAIN), 20 * WIDTH)
        self._cells = (self.width // GRAIN, self.height // GRAIN)
        self._maps: dict[Attention, Map] = {}

    def jpeg(self) -> bytes:
        assert self.picture is not None
        stride = max(1, max(self.picture.shape) // (2 * SHARPEST))
        image = Image.fromarray(self.picture[::stride, ::stride])
        image.thumbnail((SHARPEST, SHARPEST), reducing_gap=1.0)
        return _encoded(image, "JPEG", quality=88, subsampling=0)

    @cached_property
    def glyphs(self) -> dict[int, Glyph]:
        """The sketch, from back to front: at the objects' own discs, or else by their relations."""
        if self.picture is not None:
            return {}
        discs = [self._disc(self._resized(thing.attention)) for thing in self.objects]
        if not all(radius for _, _, radius in discs):
            discs = self._arranged()
        glyphs = {}
        for thing, disc in sorted(zip(self.objects, discs, strict=True), key=lambda p: p[1][1]):
            values = [value for belief in thing.beliefs.values() for value in belief.stated]
            paint = next((PAINTS.get(v, v) for v in values if v in ImageColor.colormap), "#9aa5b8")
            outline = next((value for value in values if value in OUTLINES), "")
            glyphs[thing.index] = Glyph(*disc, paint, outline, thing.label)
        return glyphs

    def badge(self, thing: Object) -> tuple[float, float]:
        """Where an object's number goes: on it or, if that would hide it, at its top."""
        x, y, radius = (self.glyphs.get(thing.index) or self._disc(self.map([thing])))[:3]
        return x, y if radius > 25 else max(y - radius - 3, 8)

    def map(self, regions: Iterable[Object | Attention]) -> Map:
        """One coarse map from 0 to 1 that covers some objects or attention maps."""
        union = np.zeros(self._cells[::-1], np.float32)
        for region in regions:
            attention = region.attention if isinstance(region, Object) else region
            if attention not in self._maps:
                glyph = self.glyphs.get(region.index) if isinstance(region, Object) else None
                halo = glyph and (glyph.x, glyph.y, 1.3 * glyph.radius)
                shown = Attention((self.width, self.height), disc=halo) if halo else attention
                self._maps[attention] = self._resized(shown)
            np.maximum(union, self._maps[attention], out=union)
        return union

    def _resized(self, attention: Attention) -> Map:
        source = np.asarray(attention) if attention.coarse is None else attention.coarse
        resized = Image.fromarray(source).resize(self._cells, Image.Resampling.BILINEAR)
        return np.nan_to_num(np.asarray(resized)).clip(0, 1)

    def _disc(self, cells: Map) -> tuple[float, float, float]:
        """The centre of a map's mass, and the radius of a disc with that mass."""
        if not (mass := float(cells.sum())):
            return self.width / 2, self.height / 2, 0
        x, y = (float(s @ (np.arange(len(s)) + 0.5)) / mass for s in (cells.sum(0), cells.sum(1)))
        return x * GRAIN, y * GRAIN, math.sqrt(mass / math.pi) * GRAIN

    def _arranged(self) -> list[tuple[float, float, float]]:
        """A place for each object by its rank along both axes or, if some tie, in a grid."""
        count = len(self.objects)
        ranks = [
            (len(o.scene.related(o, "left")), sum(len(o.scene.related(o, d)) for d in UPWARD))
            for o in self.objects
        ]
        if len(set(ranks)) < count or count > 16:
            across = math.ceil(math.sqrt(1.5 * count))
            ranks = [(number % across, number // across) for number in range(count)]
        columns, rows = (max(along) + 1 for along in zip(*ranks, strict=True))
        wide, high = self.width / (columns + 0.5), self.height / (rows + 0.5)
        radius = min(0.45 * wide, 0.45 * max(high, wide), 0.7 * high, 32)
        return [((x + 0.75) * wide, (y + 0.75) * high, radius) for x, y in ranks]


def data_url(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def map_url(cells: Map) -> str:
    """A PNG whose opacity is an attention map."""
    return _png(np.zeros_like(cells), cells)


def spotlight_url(cells: Map) -> str:
    """A PNG to lay over a picture: clear where a map is high, bright around that, else dark."""
    padded = np.pad(cells, RIM)
    shifts = list(product(range(2 * RIM + 1), repeat=2))
    near = np.max([padded[y : y + len(cells), x : x + cells.shape[1]] for y, x in shifts], axis=0)
    return _png(near, (1 - cells) * (0.55 + 0.4 * near))


def _png(brightness: Map, opacity: Map) -> str:
    pixels = (np.rint(np.dstack([brightness, opacity]) * 15) * 17).astype(np.uint8)
    return data_url(_encoded(Image.fromarray(pixels), "PNG", compress_level=4), "png")


def _encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()
