"""What an agent needs from the parts that users may swap."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from hps.core.errors import NotClevrScene

if TYPE_CHECKING:
    from hps.core.scene import Picture, Scene


@runtime_checkable
class Perception(Protocol):
    """Turns pictures into scenes."""

    def perceive(self, pictures: Sequence[Picture]) -> Sequence[Scene | NotClevrScene]:
        """For each RGB array (rows, columns, 3): its scene, or the reason why it has none."""
        ...


@runtime_checkable
class FreeForm(Protocol):
    """Answers what the grammar or the perception cannot."""

    name: str

    def answer(
        self, picture: Picture, history: Sequence[tuple[str, str]], utterance: str
    ) -> tuple[str, float]:
        """An answer and its probability. `history` holds earlier utterances and their replies."""
        ...
