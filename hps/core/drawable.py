"""What lets a turn, a network, a scene or the memory draw itself. `hps.viz` does the drawing."""

from __future__ import annotations

from hps.util.files import StrPath


class Drawable:
    __slots__ = ()

    def to_svg(self) -> str:
        """One SVG document, with any picture inside it."""
        from hps import viz

        return viz.to_svg(self)

    def to_html(self) -> str:
        """One HTML page, which loads nothing and has no script."""
        from hps import viz

        return viz.to_html(self)

    def export(self, path: StrPath) -> None:
        """Write the drawing to a file whose name ends in .svg or .html."""
        from hps import viz

        viz.export(self, path)

    def _repr_html_(self) -> str:
        from hps import viz

        return viz.style() + viz.fragment(self)
