"""Choosing dialogs, and pairing them with their pictures' features."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from hps.core.errors import DataError
from hps.freeform.mgscrn.data.features import Features, Rows
from hps.freeform.mgscrn.data.visdial import Dialog, read_ids, read_visdial
from hps.freeform.regions import BLIND, Origin
from hps.util.files import StrPath


def read_chosen(
    files: Sequence[StrPath], subset: StrPath | None = None, exclude: StrPath | None = None
) -> list[Dialog]:
    """The dialogs of some files. `subset` and `exclude` are as `read_ids` takes them."""
    return chosen([dialog for file in files for dialog in read_visdial(file)], subset, exclude)


def chosen(dialogs: list[Dialog], subset: StrPath | None, exclude: StrPath | None) -> list[Dialog]:
    if subset:
        dialogs = having(dialogs, read_ids(subset), subset)
    if exclude:
        left = {dialog.image_id for dialog in dialogs} - read_ids(exclude)
        dialogs = having(dialogs, left, f"what {exclude} leaves")
    return dialogs


def having(dialogs: Iterable[Dialog], ids: Container[int], name: object) -> list[Dialog]:
    if not (kept := [dialog for dialog in dialogs if dialog.image_id in ids]):
        raise DataError(f"no dialog is about a picture in {name}")
    return kept


def some(ids: Collection[object]) -> str:
    """The first few, for a message."""
    return ", ".join(map(str, list(ids)[:5])) + f" and {len(ids) - 5:,} more" * (len(ids) > 5)


@dataclass
class Corpus:
    """Without `features`, it is for a model that sees no pictures. With `skip_missing`, dialogs
    whose picture has no features are left out."""

    dialogs: Sequence[Dialog]
    features: Features | None = None
    skip_missing: bool = False

    def __post_init__(self) -> None:
        if (features := self.features) is None:
            return
        if self.skip_missing:
            self.dialogs = having(self.dialogs, features, features.path)
        elif missing := sorted({d.image_id for d in self.dialogs if d.image_id not in features}):
            raise DataError(
                f"{features.path}: no features for image {some(missing)};"
                " --skip-missing leaves their dialogs out"
            )

    @property
    def origin(self) -> Origin:
        return BLIND if self.features is None else self.features.origin

    @property
    def name(self) -> str:
        return "--features is missing" if self.features is None else str(self.features.path)

    @property
    def broken(self) -> set[int]:
        """The pictures that could not be read when the features were made."""
        empty = set() if self.features is None else self.features.empty
        return empty & {dialog.image_id for dialog in self.dialogs}

    def regions(self, dialog: Dialog) -> Rows:
        return (
            np.ones((1, 1), np.float32) if self.features is None else self.features[dialog.image_id]
        )


def option_count(dialogs: Iterable[Dialog]) -> int:
    """How many options each round has, of those that have any."""
    counts = {len(each.options) for dialog in dialogs for each in dialog.rounds if each.options}
    if len(counts) > 1:
        raise DataError(f"rounds must have equally many options, and these have {some(counts)}")
    return counts.pop() if counts else 0
