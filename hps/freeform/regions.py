"""What a picture is to a VisDial model: a feature vector for each of its regions."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Regions(NamedTuple):
    features: NDArray[np.float32]
    """(regions, size)"""
    boxes: NDArray[np.float32] | None = None
    """(regions, 4): left, top, right and bottom, in shares of the picture."""


@dataclass(frozen=True)
class Origin:
    """What made some features. Models and files are compared by all of it but `source`."""

    name: str
    size: int
    """The length of a region's vector."""
    regions: int = 0
    """How many regions the extractor was asked for, if it is ours and was asked."""
    source: str = field(default="", compare=False)
    """What to give `hps visdial features --extractor` for more. Empty for others' features."""

    def __str__(self) -> str:
        shape = f"{self.regions} x {self.size}" if self.regions else f"size {self.size}"
        by = f" by {self.source}" if self.source not in ("", self.name) else ""
        return "no pictures" if self == BLIND else f"features {self.name!r}{by} ({shape})"


BLIND = Origin("none", 1, source="none")
"""Of a model without pictures, which sees one constant region."""
