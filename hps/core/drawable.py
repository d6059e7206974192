"""What lets a turn, a network, a scene or the memory draw itself. `hps.viz` does the drawing."""

from __future__ import annotations


class Drawable:
    __slots__ = ()
