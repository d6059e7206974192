"""What a benchmark run is given: its task, and the options that all benchmarks share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hps.agent import Agent
from hps.core.errors import HpsError
from hps.util.files import StrPath
from hps.worlds import named


@dataclass(frozen=True)
class Task:
    """All that decides how a picture's dialogs are played. It travels to each worker."""

    benchmark: str
    conventions: str
    groupings: tuple[str, ...]
    world: str = "clevr"
    images: StrPath | None = None
    history: str = "own"
    keeps_answers: bool = False
    plugins: Sequence[str] = ()
    perception: StrPath | None = None
    device: str = "auto"
    readings: int = 8

    def make_agent(self, own: Agent | None = None) -> Agent:
        """A user's `own` agent takes the benchmark's conventions, unless it was given any."""
        if own is not None:
            if own.world.schema != named(self.world).schema:
                raise HpsError(f"{self.benchmark} needs hps.Agent(world={self.world!r})")
            return own if own.conventions_given else own.with_conventions(self.conventions)
        return Agent(
            world=self.world,
            conventions=self.conventions,
            plugins=self.plugins,
            perception=self.perception,
            device=self.device,
            readings=self.readings,
        )


@dataclass(frozen=True)
class Options:
    """How a run is carried out."""

    limit: int | None = None
    """Stop reading where the file turns to a further picture than this many."""
    only: Sequence[str] | None = None
    """Take these pictures alone, by file name."""
    agent: Agent | None = None
    """An agent of your own. It runs in this process, and its run cannot be resumed."""
    workers: int | None = 1
    """How many processes answer; None for one to a core."""
    resume: bool = True
    """Keep finished work on disk until the end, and take up what an identical run left there."""
    distributed: bool = False
    """Share the work with the other processes that torchrun started. Rank 0 writes the files."""
    json: StrPath | None = None
    html: StrPath | None = None
    predictions: StrPath | None = None
    """A file for the agent's answers, one to a line, in the order of the questions."""
    progress: Callable[[int, int], None] | None = None
    """Told how many pictures are done, and how many there are."""
