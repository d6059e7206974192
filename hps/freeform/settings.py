"""Dataclasses of settings that check their own values."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

from hps.core.errors import HpsError


def choice(*allowed: str) -> Any:
    """A field that is one of these, by default the first."""
    return field(default=allowed[0], metadata={"allowed": allowed})


def span(default: float, least: float, most: float) -> Any:
    """A field that is a number in this range, and a whole one if the default is."""
    return field(default=default, metadata={"span": (least, most)})


@dataclass(frozen=True)
class Settings:
    def __post_init__(self) -> None:
        for each in fields(self):
            value, wanted = getattr(self, each.name), None
            if allowed := each.metadata.get("allowed"):
                wanted = None if value in allowed else f"one of {', '.join(allowed)}"
            elif "span" in each.metadata:
                (least, most), whole = each.metadata["span"], isinstance(each.default, int)
                if not (
                    isinstance(value, int if whole else int | float) and least <= value <= most
                ):
                    wanted = f"a {'whole ' * whole}number from {least} to {most}"
            self.require(not wanted, f"{each.name} must be {wanted}, not {value!r}")

    @staticmethod
    def require(holds: bool, complaint: str) -> None:
        if not holds:
            raise HpsError(complaint)
