"""The sizes and the form of a model. The defaults are the paper's, where it gives one."""

from __future__ import annotations

from dataclasses import dataclass

from hps.freeform.settings import Settings, choice, span

VARIANTS = ("full", "sentence", "token", "token-no-oda", "sentence+token")
"""The rows of Table 5: MGSCRN, SgSR, TgSR, TgSR without object-difference attention, SgSR+TgSR."""


@dataclass(frozen=True)
class Config(Settings):
    variant: str = choice(*VARIANTS)
    decoder: str = choice("discriminative", "generative", "both")
    width: int = span(512, 1, 4096)
    heads: int = span(8, 1, 64)
    layers: int = span(6, 1, 24)
    """Of each stack of attentive modules."""
    embedding: int = span(300, 1, 4096)
    kernel: int = span(3, 1, 9)
    """How many tokens the CNN of Eq. 5 sees at once."""
    glimpses: int = span(2, 1, 64)
    dropout: float = span(0.1, 0, 0.9)
    question_length: int = span(20, 1, 200)
    round_length: int = span(40, 1, 400)
    answer_length: int = span(20, 1, 200)
    history: str = choice("rounds", "joint")
    """Whether each round is encoded alone, or all those before a question as one sequence."""
    normalise: str = choice("region", "starter", "none")
    """Scale each region's features to a mean square of 1, or each feature to a length of 1 across
    the regions, as the challenge's starter code does."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(self.width % self.heads == 0, "width must be a multiple of heads")

    @property
    def sentences(self) -> bool:
        return not self.variant.startswith("token")

    @property
    def tokens(self) -> bool:
        return self.variant != "sentence"

    @property
    def collaborative(self) -> bool:
        return self.variant == "full"
