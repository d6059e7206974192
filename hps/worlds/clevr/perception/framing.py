"""Undoing a picture's framing: its margins, its stretch and its crop.

The networks see a canvas on which the scene has the size and place that it has in an official
picture. A `Framing` says which box of the user's picture goes where on that canvas, and maps what
is found there back.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image

from hps.scene.objects import Attention, Box
from hps.worlds.clevr.camera import Floats
from hps.worlds.clevr.constants import HEIGHT, WIDTH
from hps.worlds.clevr.perception.detector import CELL, GRAY
from hps.worlds.clevr.perception.exposure import USUAL, correct_exposure
from hps.worlds.clevr.perception.framing_net import Kind, Window

if TYPE_CHECKING:
    from hps.scene.scene import Map, Picture

RENDERED = {2 / 3: 0.7, 3 / 4: 0.2, 1.0: 0.07, 9 / 16: 0.03}
"""The heights, as shares of the width, at which scenes are rendered, and how common each is."""
ASPECTS = (0.25, 2.0)
"""The least and greatest that a window may have."""
LEAST_CROP = 0.125
"""The least log zoom that is taken for a crop. The camera's jitter alone gives up to 0.07."""
TOLERANCE = 0.08
"""The log zoom by which the objects of a crop may be off before it is framed again."""
FINEST_MAP = 512
"""The most cells to a side of an attention map."""


class FramingGuess(NamedTuple):
    """What the framing network says of one picture."""

    kinds: list[float]
    """The probability of each `Kind`."""
    mean: list[float]
    """The window, as `Window.encoded` has it."""
    std: list[float]


@dataclass(frozen=True)
class Framing:
    size: tuple[int, int]
    """The picture's width and height."""
    box: Box
    """Its part that shows the scene."""
    level: int
    """That part's median gray."""
    palette: bool
    """Whether it has at most 256 colours."""
    guess: FramingGuess

    @cached_property
    def window(self) -> Window:
        """The part of the camera's view that the box shows."""
        return _choose_window(*self.guess, self.box)

    def corrected(self, zoom: float) -> Framing | None:
        """A better framing, if the objects came out too large or too small by the log `zoom`."""
        width = math.log(self.window.width / WIDTH) - zoom
        cropped = width < -LEAST_CROP
        if not (self.cropped or cropped) or (self.cropped == cropped and abs(zoom) < TOLERANCE):
            return None
        (aspect, _, *middle), kinds = self.guess.mean, [*self.guess.kinds]
        upright = kinds[Kind.WHOLE] + kinds[Kind.CROPPED]
        kinds[Kind.WHOLE], kinds[Kind.CROPPED] = upright * (not cropped), upright * cropped
        return replace(self, guess=FramingGuess(kinds, [aspect, width, *middle], self.guess.std))

    def on_edge(self, cells: Map) -> float:
        """How much of a map over the canvas lies on the edge of a crop."""
        if not self.cropped:
            return 0.0
        left, top, right, bottom = (round(side / CELL) for side in self.placed)
        shown = cells[top:bottom, left:right]
        return float(shown.sum() - shown[1:-1, 1:-1].sum())

    @property
    def cropped(self) -> bool:
        return self.window.width != WIDTH

    @cached_property
    def canvas(self) -> tuple[int, int]:
        """Its width and height. The camera's axis goes through its middle."""
        height = self.window.height + 2 * abs(self.window.y)
        return WIDTH, CELL * round((max(height, HEIGHT) if self.cropped else height) / CELL)

    @cached_property
    def placed(self) -> Box:
        """Where `box` goes on the canvas."""
        if not self.cropped:
            return 0, 0, *self.canvas
        width, height = round(self.window.width), min(round(self.window.height), self.canvas[1])
        left = min(max(round((WIDTH - width) / 2 + self.window.x), 0), WIDTH - width)
        top = round((self.canvas[1] - height) / 2 + self.window.y)
        top = min(max(top, 0), self.canvas[1] - height)
        return left, top, left + width, top + height

    @property
    def whole(self) -> bool:
        """Whether the canvas shows all of the picture and nothing else."""
        return self.box == (0, 0, *self.size) and not self.cropped

    @property
    def looseness(self) -> float:
        """The error, in pixels, that an estimated window adds to the objects' places."""
        return 2.0 if self.cropped else 0.0

    @cached_property
    def _scale(self) -> Floats:
        sides = [np.subtract(box[2:], box[:2]) for box in (self.box, self.placed)]
        return np.asarray(sides[0] / sides[1])

    def paint(self, picture: Picture, canvas: Picture) -> None:
        """Fill a canvas from the picture."""
        left, top, right, bottom = self.box
        part = picture[top:bottom, left:right]
        left, top, right, bottom = self.placed
        size = (right - left, bottom - top)
        if part.shape[1::-1] != size or not USUAL[0] <= self.level <= USUAL[1]:
            image = Image.fromarray(part).resize(size, Image.Resampling.BICUBIC)
            part = np.asarray(correct_exposure(image, self.level))
        if self.cropped:
            canvas[:] = GRAY
        canvas[top:bottom, left:right] = part

    def to_picture(self, points: Floats) -> Floats:
        """Columns and rows of the canvas as those of the picture."""
        return np.asarray((points - self.placed[:2]) * self._scale + self.box[:2])

    def attention(self, cells: Map) -> Attention:
        """A map over the canvas as one over the picture."""
        if self.whole:
            return Attention(self.size, cells.copy())
        corners = np.array([(0, 0), self.size])
        corners = ((corners - self.box[:2]) / self._scale + self.placed[:2]) / CELL
        across, down = np.rint(corners[1] - corners[0]).clip(1, FINEST_MAP).astype(int).tolist()
        return Attention(self.size, _resampled(cells, corners, (across, down)))

    def cells(self, drawn: Map) -> Map:
        """A map over the picture as one over the canvas."""
        corners = self.to_picture(np.array([(0, 0), self.canvas])) / self.size * drawn.shape[::-1]
        size = self.canvas[0] // CELL, self.canvas[1] // CELL
        fine = drawn if self.whole else _resampled(drawn, corners, self.canvas)
        return np.asarray(Image.fromarray(fine).resize(size, Image.Resampling.BOX))


def _resampled(values: Map, corners: Floats, size: tuple[int, int]) -> Map:
    """The part of a map between two corners. Outside the map, it is 0."""
    extent, smooth = Image.Transform.EXTENT, Image.Resampling.BILINEAR
    image = Image.fromarray(values).transform(size, extent, corners.ravel().tolist(), smooth)
    return np.array(image)


def _choose_window(kinds: list[float], mean: list[float], std: list[float], box: Box) -> Window:
    """The likeliest window, given what the framing network says and the picture's own shape.

    Most pictures are not stretched, most stretched ones were rendered in a usual shape, and most
    crops are central. An estimate near one of those is taken to be it.
    """
    own = (box[3] - box[1]) / (box[2] - box[0])
    cropped = kinds[Kind.CROPPED] > kinds[Kind.WHOLE]
    priors = {math.exp(mean[0]): 0.002} | ({} if cropped else RENDERED)
    # A square is far more often a network's input than a render.
    priors[own] = 0.2 if cropped or abs(math.log(own)) < 0.05 else 10.0

    def posterior(aspect: float) -> float:  # with Student's t of 4 degrees of freedom
        misfit = (math.log(aspect) - mean[0]) ** 2 / (std[0] ** 2 + 0.01**2)
        return priors[aspect] * (1 + misfit / 4) ** -2.5

    aspect = min(max(max(priors, key=posterior), ASPECTS[0]), ASPECTS[1])
    if not cropped:
        return Window(WIDTH, WIDTH * aspect)
    central = (mean[2] / std[2]) ** 2 + (mean[3] / std[3]) ** 2 < 4
    x, y = (0.0, 0.0) if central else (min(max(each, -0.4), 0.4) for each in mean[2:])
    return Window.decoded(math.log(aspect), min(max(mean[1], -1.6), -0.03), x, y)
