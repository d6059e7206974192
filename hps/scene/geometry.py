"""What "left", "next to" and "in the middle" compute. Each world has a geometry."""

from __future__ import annotations

import copy
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from hps.core.primitive import Failure

if TYPE_CHECKING:
    from hps.scene.objects import Object
    from hps.scene.scene import Detection

Vector = tuple[float, float]
Relationships = Mapping[str, Sequence[Sequence[int]]]
"""`relationships[r][i]` lists the objects that stand in relation `r` to object `i`: those that
are left of it, or holding it."""


class DirectionWords(NamedTuple):
    """How replies speak of a direction."""

    opposite: str
    relation: str  # left of
    side: str  # left
    region: str  # on the left
    end: str  # leftmost


WORDS = {
    "left": DirectionWords("right", "left of", "left", "on the left", "leftmost"),
    "right": DirectionWords("left", "right of", "right", "on the right", "rightmost"),
    "front": DirectionWords("behind", "in front of", "front", "at the front", "foremost"),
    "behind": DirectionWords("front", "behind", "back", "at the back", "rearmost"),
    "above": DirectionWords("below", "above", "top", "at the top", "topmost"),
    "below": DirectionWords("above", "below", "bottom", "at the bottom", "bottommost"),
}
"""The directions that the grammar has words for."""


class Geometry:
    """Objects as points in a plane, whose origin is "the middle".

    `axes` gives a unit vector for each direction that the world has. Objects less than `near`
    apart are next to each other, and those less than `tie` apart along an axis are level. With
    `adjacent`, "the X left of Y" is the nearest such X rather than the only one. A subclass may
    find the points elsewhere, or decide `lies` in another way.
    """

    def __init__(
        self, axes: Mapping[str, Vector], near: float, tie: float = 0.0, adjacent: bool = False
    ) -> None:
        self.axes, self.near, self.tie, self.adjacent = dict(axes), near, tie, adjacent
        self.directions = {direction: WORDS[direction] for direction in axes}

    def turned(self, axes: Mapping[str, Vector]) -> Geometry:
        """The same with other axes, for a scene that has its own."""
        geometry = copy.copy(self)
        geometry.axes = dict(axes)
        return geometry

    def point(self, found: Detection | Object) -> Vector | None:
        """Where an object is, if that is known."""
        return found.position and found.position[:2]

    def lies(self, found: Detection, direction: str, anchor: Detection) -> bool:
        """Whether one object is in a direction from another."""
        (x, y), (u, v), axis = self.place(found), self.place(anchor), self.axes[direction]
        return (x - u) * axis[0] + (y - v) * axis[1] > self.tie

    def relate(self, detections: Sequence[Detection]) -> dict[str, list[list[int]]]:
        """The `Relationships` that follow from where the objects are."""
        return {
            direction: [
                [n for n, found in enumerate(detections) if self.lies(found, direction, anchor)]
                for anchor in detections
            ]
            for direction in self.axes
        }

    def place(self, found: Detection | Object) -> Vector:
        if (point := self.point(found)) is None:
            raise Failure("That needs distances, and this scene has no coordinates.")
        return point

    def distance(self, thing: Object, other: Object) -> float:
        return math.dist(self.place(thing), self.place(other))

    def advance(self, thing: Object, direction: str) -> float:
        """How far an object is from the middle in a direction. With no point, its rank tells."""
        if (point := self.point(thing)) is None:
            related, opposite = thing.scene.related, self.directions[direction].opposite
            return (len(related(thing, opposite)) - len(related(thing, direction))) / 2
        return point[0] * self.axes[direction][0] + point[1] * self.axes[direction][1]

    def off_centre(self, thing: Object) -> float:
        if point := self.point(thing):
            return math.hypot(*point)
        return sum(len(thing.scene.related(thing, direction)) ** 2 for direction in self.axes)

    def across(self, direction: str) -> str:
        """A direction on the other axis, if there is one."""
        along = direction, self.directions[direction].opposite
        return next((other for other in self.axes if other not in along), direction)


class ImagePlane(Geometry):
    """Left, right, above and below in the picture, from each detection's `pixel`. Lengths are
    shares of the picture's longer side."""

    def __init__(self, near: float = 0.25, tie: float = 0.02, adjacent: bool = False) -> None:
        axes = {"left": (-1, 0), "right": (1, 0), "above": (0, -1), "below": (0, 1)}
        super().__init__(axes, near, tie, adjacent)

    def point(self, found: Detection | Object) -> Vector | None:
        if found.pixel is None:
            return None
        (width, height), (x, y, _) = found.attention.size, found.pixel
        return (x - width / 2) / max(width, height), (y - height / 2) / max(width, height)
