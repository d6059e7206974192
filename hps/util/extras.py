"""Packages that only an extra installs."""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any

from hps.core.errors import HpsError


def need(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        remedy = f'in a clone of hps, pip install ".[{extra}]"'
        if module == "transformers" and sys.version_info < (3, 11):
            remedy = "it needs Python 3.11 or later"
        raise HpsError(f"this needs {module}, from the {extra} extra: {remedy}") from error
