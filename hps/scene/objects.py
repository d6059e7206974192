"""The values that primitives pass around: objects, their attention maps, and beliefs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NewType

from hps.core.errors import HpsError
from hps.core.primitive import Failure

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from hps.scene.scene import Detection, Scene

Attribute = NewType("Attribute", str)
"""Such as "color"."""
Value = NewType("Value", str)
"""Such as "red"."""
Direction = NewType("Direction", str)
"""One that the world's geometry has, such as "left"."""
RelationName = NewType("RelationName", str)
"""One of the world's named relations, such as "holding"."""
Point = tuple[float, float, float]
Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""


class Distribution(dict[str, float]):
    """The probability of each value of an attribute. It is empty if an object has no value.

    With `multiple`, each value is true or false by itself. `implied` values hold too, as "animal"
    does of a cat, but are not what the object is said to be.
    """

    __slots__ = ("best", "held", "multiple", "stated")

    def __init__(
        self,
        probabilities: Mapping[str, float],
        multiple: bool = False,
        implied: Iterable[str] = (),
    ) -> None:
        super().__init__(probabilities)
        self.multiple = multiple
        self.best = best = Value(max(self, key=self.__getitem__, default=""))
        """The likeliest value."""
        self.stated: tuple[str, ...] = (best,) if best else ()
        """The values that the object has."""
        if multiple:
            self.stated = tuple(value for value in self if self[value] >= 0.5)
        self.held = (*self.stated, *implied)
        """Those, and the implied ones."""


Beliefs = Mapping[str, Distribution]
"""What is believed of one object, by attribute."""


class Attention:
    """Where one object is in the picture. `numpy.asarray` gives a map of the picture's size,
    from 0 to 1. A scene graph has no picture, so its maps are discs or boxes."""

    __slots__ = ("coarse", "disc", "rectangle", "size")

    def __init__(
        self,
        size: tuple[int, int],
        coarse: NDArray[np.float32] | None = None,
        disc: Point | None = None,
        box: Box | None = None,
    ) -> None:
        """`size` is the picture's width and height. Give `coarse`, a map of any resolution over
        the whole picture; or in pixels a `disc`, as column, row and radius, or a `box`."""
        self.size, self.coarse, self.disc, self.rectangle = size, coarse, disc, box

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        import numpy as np
        from PIL import Image

        if self.coarse is not None:
            full = np.array(
                Image.fromarray(self.coarse).resize(self.size, Image.Resampling.BILINEAR)
            )
        elif self.rectangle:
            left, top, right, bottom = (max(side, 0) for side in self.rectangle)
            full = np.zeros(self.size[::-1], np.float32)
            full[top:bottom, left:right] = 1
        else:
            x, y, radius = self.disc or (0, 0, 0)
            rows, columns = np.ogrid[: self.size[1], : self.size[0]]
            full = np.hypot(columns - x, rows - y) < radius
        return full.astype(dtype or np.float32, copy=False)

    @property
    def box(self) -> Box | None:
        """Left, top, right and bottom, in pixels, of where it is at least half its peak."""
        if self.rectangle:
            return self.rectangle
        import numpy as np

        if not (peak := (full := np.asarray(self)).max()):
            return None
        columns, rows = (np.flatnonzero((full >= peak / 2).any(axis)) for axis in (0, 1))
        return int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1

    def __repr__(self) -> str:
        return f"<Attention {self.size[0]}x{self.size[1]}>"


class Object:
    """One object of a scene. `index` is its place among the scene's detections."""

    __slots__ = ("attention", "beliefs", "index", "pixel", "position", "scene")

    def __init__(self, scene: Scene, index: int, found: Detection) -> None:
        self.scene, self.index = scene, index
        self.beliefs, self.attention, self.position, self.pixel, _ = found

    def __getitem__(self, attribute: str) -> Value:
        """The likeliest value of an attribute: `thing["color"]`. Raises if it has none."""
        self.values(attribute)
        return self.beliefs[attribute].best

    def values(self, attribute: str) -> tuple[str, ...]:
        """All its values of an attribute. Raises `Failure` if it has none."""
        if attribute not in self.beliefs:
            known = ", ".join(self.beliefs)
            raise HpsError(f"unknown attribute {attribute!r}: choose from {known}")
        if not (values := self.beliefs[attribute].stated):
            raise Failure(f"The scene does not give the {attribute} of the {self.label}.")
        return values

    def has(self, attribute: str, value: str) -> bool:
        return value in self.beliefs[attribute].held

    def shares(self, attribute: str, other: Object) -> bool:
        """Whether the two have a value of the attribute in common."""
        own, theirs = self.beliefs[attribute].stated, other.beliefs[attribute].stated
        return not set(own).isdisjoint(theirs)

    @property
    def attributes(self) -> dict[str, Any]:
        """Each attribute that it has, with the value or, where there may be several, their list."""
        return {
            attribute: [*belief.stated] if belief.multiple else belief.best
            for attribute in self.scene.schema
            if (belief := self.beliefs[attribute]).stated
        }

    @property
    def box(self) -> Box | None:
        """Left, top, right and bottom of what the picture shows of it. None without a place."""
        return self.attention.box

    @property
    def label(self) -> str:
        """All its values, such as "small red metal cube"."""
        values = {attribute: self.beliefs[attribute].stated for attribute in self.scene.schema}
        return self.scene.world.noun_phrase(values)

    def __repr__(self) -> str:
        return f"<{self.label} #{self.index}>"


class Objects(tuple[Object, ...]):
    """Some objects of one scene."""

    __slots__ = ()
