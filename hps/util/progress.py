"""How long jobs report their progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Is told a stage, how much of it is done, and its total."""


def silent(stage: str, done: int, total: int) -> None:
    """Shows no progress."""
