"""One utterance and what came of it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from hps.core.drawable import Drawable
from hps.core.network import Network
from hps.core.plan import Run
from hps.core.primitive import Status
from hps.core.protocols import Focus
from hps.dialogue.readings import Answer
from hps.nlg.explanations import explanation
from hps.scene.trace import Step, trace_of

if TYPE_CHECKING:
    from hps.scene.scene import Picture, Scene


@dataclass(eq=False, repr=False)
class Turn(Drawable):
    """The reply and the trace are put together when they are first read."""

    utterance: str | None
    """None for a network that was run directly."""
    status: Status
    answer: Answer
    confidence: float
    """The probability that the answer is right; for a statement, that it is true of the picture
    as far as perception could tell beforehand. 0 where the turn failed."""
    network: Network | None
    _reply: Callable[[], str] | str
    _run: Run | None = None
    _revision: Step | None = None
    backend: str = "hps"
    focus: Focus | None = field(default=None, init=False)
    """Where a free-form backend looked, if it says."""
    scene: Scene | None = field(default=None, init=False)
    """The reading of the picture that the trace is about."""
    picture: Picture | None = field(default=None, init=False)
    corrections: tuple[tuple[str, str], ...] = field(default=(), init=False)
    """Each misspelt word, with what it was read as."""
    aside: str = field(default="", init=False)
    """Any sentence that was passed over, as being about something else."""

    @cached_property
    def text(self) -> str:
        """The reply as a sentence."""
        reply = self._reply if isinstance(self._reply, str) else self._reply()
        read = ", ".join(f'"{typed}" as "{meant}"' for typed, meant in self.corrections)
        reply += f" (I read {read}.)" if read else ""
        return f'{reply} (I passed over "{self.aside}".)' if self.aside else reply

    def explain(self) -> str:
        """The reasoning in plain words: a line for each step that bears on it, then the reply."""
        if self.backend != "hps":
            return f"This is a guess by {self.backend}, not reasoned step by step: {self.text}"
        lines = explanation(self._run) if self._run else []
        if self._revision:
            changes = "; ".join(self._revision.output) or "it is as it first looked"
            lines.insert(0, f"To make sense of this, I read the picture anew: {changes}.")
        return "\n".join([*(f"{n}. {line}" for n, line in enumerate(lines, 1)), self.text])

    @cached_property
    def trace(self) -> list[Step]:
        """The steps in the order that they ran, up to a failure if there was one."""
        steps = trace_of(self._run) if self._run else []
        return [self._revision, *steps] if self._revision else steps

    def __getstate__(self) -> dict[str, Any]:
        """With the reply in words, and without the trace, which is made again from the run."""
        state = {**vars(self), "text": self.text, "_reply": ""}
        state.pop("trace", None)
        return state

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Turn {self.utterance!r}: {self.status}, {self.answer!r}>"
