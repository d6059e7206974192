"""One or several checkpoints, and how their decoders' verdicts become one."""

from __future__ import annotations

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from hps.core.errors import HpsError
from hps.freeform.mgscrn.checkpoint import Checkpoint
from hps.freeform.mgscrn.packing import Indices, distinct
from hps.freeform.mgscrn.vocabulary import split
from hps.util.files import StrPath

RANK_BY = ("probabilities", "ranks", "discriminative", "generative")
"""The mean of all decoders' probabilities or ranks, or the probabilities of one kind alone."""


def load_members(paths: Sequence[StrPath], device: torch.device) -> list[Checkpoint]:
    members = [Checkpoint.load(path, device) for path in paths]
    for path, member in zip(paths, members, strict=True):
        if member.origin != members[0].origin:
            raise HpsError(
                f"an ensemble needs one kind of features: {paths[0]} was trained on"
                f" {members[0].origin}, and {path} on {member.origin}"
            )
    return members


class Candidates:
    """Answers as one member reads them. Those that it cannot tell apart get the very same score."""

    def __init__(self, member: Checkpoint, texts: Sequence[str], rank_by: str = RANK_BY[0]) -> None:
        self.model = model = member.model
        if rank_by not in RANK_BY:
            raise HpsError(f"answers are ranked by {', '.join(RANK_BY)}, not by {rank_by!r}")
        if rank_by in RANK_BY[2:] and model.config.decoder not in (rank_by, "both"):
            raise HpsError(f"this checkpoint has no {rank_by} decoder")
        tokens = [member.vocabulary.encode(split(t))[: model.config.answer_length] for t in texts]
        self.distinct, self.places = distinct(tokens)
        self.vectors = None if rank_by == "generative" else model.encode_answers(self.distinct)
        self.generative = None if rank_by == "discriminative" else model.generative

    def verdicts(self, contexts: Tensor, options: Indices) -> list[Tensor]:
        """Each decoder's log-probabilities of `options`, which are places in the texts."""
        model, places, verdicts = self.model, self.places[options], []
        if model.discriminative and self.vectors is not None:
            verdicts.append(model.discriminative(contexts, self.vectors, places))
        if self.generative:
            likelihoods = self.generative(model.embed, contexts, self.distinct, places)
            verdicts.append(likelihoods.log_softmax(1))
        return verdicts


def combined(verdicts: Sequence[Tensor], rank_by: str = RANK_BY[0]) -> Tensor:
    """A score for each option, on the CPU: its log-probability, or minus its mean rank."""
    each = torch.stack(list(verdicts)).cpu().double()
    if rank_by == "ranks":
        return -(each[..., None, :] > each[..., None]).sum(-1).double().mean(0)
    return each.logsumexp(0) - math.log(len(each))
