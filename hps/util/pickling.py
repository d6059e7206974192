"""Sending users' functions to other processes. No file of a user's is ever unpickled."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from typing import Any


def by_value(make: Callable[..., Any], *arguments: Any) -> tuple[Any, ...]:
    """What `__reduce__` returns for `make(*arguments)`, if those may hold lambdas or closures."""
    import cloudpickle

    return _remade, (make, cloudpickle.dumps(arguments))


def _remade(make: Callable[..., Any], arguments: bytes) -> Any:
    return make(*pickle.loads(arguments))
