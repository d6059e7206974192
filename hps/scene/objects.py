"""The values that primitives pass around: objects, their attention maps, and beliefs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NewType

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from hps.scene.scene import Scene

Attribute = NewType("Attribute", str)
"""Such as "color"."""
Value = NewType("Value", str)
"""Such as "red"."""
Direction = NewType("Direction", str)
"""One of "left", "right", "front" and "behind"."""
Point = tuple[float, float, float]
Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels."""


class Distribution(dict[str, float]):
    """The probability of each value of an attribute. `best` is the likeliest value."""

    __slots__ = ("best",)

    def __init__(self, probabilities: Mapping[str, float]) -> None:
        super().__init__(probabilities)
        self.best = Value(max(self, key=self.__getitem__))


class Attention:
    """Where one object is in the picture. `numpy.asarray` gives a map of the picture's size,
    from 0 to 1. A scene graph has no picture, so its maps are discs."""

    __slots__ = ("coarse", "disc", "size")

    def __init__(
        self,
        size: tuple[int, int],
        coarse: NDArray[np.float32] | None = None,
        disc: Point | None = None,
    ) -> None:
        """`size` is the picture's width and height. Give either `coarse`, a map of any resolution
        over the whole picture, or `disc`, a column, row and radius in pixels."""
        self.size, self.coarse, self.disc = size, coarse, disc

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        import numpy as np
        from PIL import Image

        if self.coarse is not None:
            full = np.array(
                Image.fromarray(self.coarse).resize(self.size, Image.Resampling.BILINEAR)
            )
        else:
            x, y, radius = self.disc or (0, 0, 0)
            rows, columns = np.ogrid[: self.size[1], : self.size[0]]
            full = np.hypot(columns - x, rows - y) < radius
        return full.astype(dtype or np.float32, copy=False)

    @property
    def box(self) -> Box | None:
        """Left, top, right and bottom, in pixels, of where it is at least half its peak."""
        import numpy as np

        if not (peak := (full := np.asarray(self)).max()):
            return None
        columns, rows = (np.flatnonzero((full >= peak / 2).any(axis)) for axis in (0, 1))
        return int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1

    def __repr__(self) -> str:
        return f"<Attention {self.size[0]}x{self.size[1]}>"


class _Values(dict[str, Value]):
    __slots__ = ("owner",)
    owner: Object

    def __missing__(self, attribute: str) -> Value:
        self[attribute] = best = self.owner.scene.classify(attribute, self.owner.attention).best
        return best


class Object:
    """One object of a scene. `index` is its place in the scene's CLEVR record."""

    __slots__ = ("attention", "index", "pixel", "position", "scene", "values")

    def __init__(
        self,
        scene: Scene,
        index: int,
        attention: Attention,
        position: Point | None,
        pixel: Point | None,
    ) -> None:
        self.scene, self.index, self.attention = scene, index, attention
        self.position, self.pixel = position, pixel
        self.values = _Values()
        """The likeliest value of each attribute, classified when it is first read."""
        self.values.owner = self

    def __getitem__(self, attribute: str) -> Value:
        """The likeliest value of an attribute: `thing["color"]`."""
        return self.values[attribute]

    @property
    def box(self) -> Box | None:
        """Left, top, right and bottom of what the picture shows of it. None without a place."""
        return self.attention.box

    @property
    def label(self) -> str:
        """All its values, such as "small red metal cube"."""
        return " ".join(self[attribute] for attribute in self.scene.schema)

    def __repr__(self) -> str:
        return f"<{self.label} #{self.index}>"


class Objects(tuple[Object, ...]):
    """Some objects of one scene."""

    __slots__ = ()
