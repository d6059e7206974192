"""What an agent needs from the parts that users may swap."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from hps.core.errors import NotClevrScene

if TYPE_CHECKING:
    from hps.scene.scene import Picture, Scene


@runtime_checkable
class Perception(Protocol):
    """Turns pictures into scenes."""

    def perceive(self, pictures: Sequence[Picture]) -> Sequence[Scene | NotClevrScene]:
        """For each RGB array (rows, columns, 3): its scene, or the reason why it has none."""
        ...


class Focus(NamedTuple):
    """Where a free-form backend looked. The weights of each list add up to 1."""

    rounds: Sequence[tuple[str, float]] = ()
    """The caption and each earlier round."""
    tokens: Sequence[Sequence[tuple[str, float]]] = ()
    """The words of each of those rounds. Their weights add up to 1 over all rounds."""
    objects: Sequence[tuple[tuple[float, float, float, float] | None, float]] = ()
    """Regions, as left, top, right and bottom in shares of the picture, if they are known."""


@runtime_checkable
class FreeForm(Protocol):
    """Answers what the grammar or the perception cannot.

    `answer` may name two more parameters. With `caption`, a string or None, it gets the dialog as
    VisDial has it: the caption apart, and bare answers in the history, empty after a statement.
    With `candidates`, a list of strings or None, it can be asked to choose one of them.
    """

    name: str

    def answer(
        self, picture: Picture, history: Sequence[tuple[str, str]], utterance: str
    ) -> tuple[str, float] | tuple[str, float, Focus]:
        """An answer and its probability. `history` holds earlier utterances and their replies."""
        ...
