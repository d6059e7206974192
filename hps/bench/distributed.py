"""Sharing a run among the processes that torchrun starts, on one machine or several.

They exchange JSON through torchrun's key-value store, so they need no shared disk.
"""

from __future__ import annotations

import os
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import count

from hps.bench.tally import Result
from hps.core.errors import HpsError
from hps.util.torchrun import PATIENCE, device_of_rank, local_world_size

_runs = count()


class SingleProcess:
    """A run that is not shared."""

    rank, size, neighbours = 0, 1, 1

    def device(self, wanted: str) -> str:
        return wanted

    def agree(self, identity: str) -> None:
        """Make sure that every rank runs the same thing."""

    def gather(
        self, mine: Iterable[Result], chunks: int, progress: Callable[[int], None]
    ) -> Iterator[Result]:
        """Every chunk's result in order, given this rank's. `progress` counts the pictures."""
        done = 0
        for result in mine:
            progress(done := done + result.tally.pictures)
            yield result

    def part(self) -> None:
        """Wait until rank 0 has written its files."""


class DistributedRun(SingleProcess):
    def __init__(self) -> None:
        from torch.distributed import PrefixStore, rendezvous  # type: ignore[attr-defined]

        try:
            store, self.rank, self.size = next(rendezvous("env://", timeout=PATIENCE))
        except (ValueError, RuntimeError) as error:
            raise HpsError(f"a distributed run must be started by torchrun: {error}") from error
        attempt = os.environ.get("TORCHELASTIC_RESTART_COUNT")
        self._store = PrefixStore(f"hps/{attempt}/{next(_runs)}", store)
        self.neighbours = local_world_size()

    def device(self, wanted: str) -> str:
        return device_of_rank(wanted)

    def agree(self, identity: str) -> None:
        self._store.set(f"identity/{self.rank}", identity)
        for rank in range(self.size):
            if self._store.get(f"identity/{rank}").decode() != identity:
                raise HpsError(
                    f"ranks {self.rank} and {rank} differ in their files, options or version of hps"
                )

    def gather(
        self, mine: Iterable[Result], chunks: int, progress: Callable[[int], None]
    ) -> Iterator[Result]:
        for number, result in zip(range(self.rank, chunks, self.size), mine, strict=True):
            self._store.set(f"chunk/{number}", zlib.compress(result.to_json().encode()))  # type: ignore[arg-type]
            progress(self._store.add("pictures", result.tally.pictures))
        for number in range(chunks):
            packed = self._store.get(f"chunk/{number}")
            progress(self._store.add("pictures", 0))
            yield Result.from_json(zlib.decompress(packed))

    def part(self) -> None:
        # Rank 0 may be the store's host, so it leaves last.
        if self.rank:
            self._store.wait(["done/0"])
        self._store.set(f"done/{self.rank}", "")
        if not self.rank:
            self._store.wait([f"done/{rank}" for rank in range(self.size)])
