"""How a model is trained. The defaults are the paper's, where it gives one."""

from __future__ import annotations

from dataclasses import dataclass

from hps.freeform.settings import Settings, choice, span


@dataclass(frozen=True)
class Recipe(Settings):
    epochs: int = span(12, 1, 10_000)
    batch: int = span(16, 1, 65_536)
    """Dialogs to a step, over all processes together."""
    rate: float = span(5e-4, 0, 1)
    """Adam's learning rate at the end of the first epoch."""
    warm_from: float = span(0.2, 0, 1)
    """The share of that rate at which the first epoch starts."""
    milestones: tuple[int, ...] = (8, 10)
    """After these many epochs, the rate is multiplied by `decay`."""
    decay: float = span(0.2, 0, 1)
    clip: float = span(5.0, 1e-6, 1e9)
    """The greatest length of the gradient."""
    least_count: int = span(5, 1, 1_000_000)
    """Rarer words are left out of the vocabulary."""
    pool: int = span(3000, 1, 100_000)
    """How many of the commonest answers the checkpoint keeps, to answer from in a conversation."""
    seed: int = span(0, 0, 2**32 - 1)
    parts: int = span(2, 1, 65_536)
    """A batch is worked through in this many parts, or one for each process if that is more. Each
    has its own dropout, so any number of processes up to this one gives the same model."""
    precision: str = choice("auto", "float32", "bfloat16", "float16")
    """"auto" is mixed precision on CUDA, and float32 elsewhere."""

    def rate_at(self, epochs: float) -> float:
        """The learning rate when so many epochs are done."""
        warmth = self.warm_from + (1 - self.warm_from) * min(epochs, 1)
        return self.rate * warmth * self.decay ** sum(epochs >= each for each in self.milestones)


FINE_TUNING = Recipe(epochs=3, rate=5e-5, milestones=(2,))
"""For going on from a trained model. The paper has no such stage."""
