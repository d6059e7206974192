"""The templates in assets/. They escape all that they are given, so text stays text."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from hps.viz.values import clipped, percent

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _printable(value: Any) -> Any:
    if isinstance(value, float):
        return f"{round(value, 2):g}"
    if isinstance(value, str) and not hasattr(value, "__html__"):
        return _NOT_XML.sub("\ufffd", value)
    return value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("hps.viz", "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(clipped=clipped, percent=percent)
    return environment


@cache
def macros(name: str) -> Any:
    """A template's macros, as functions that give markup."""
    return _environment().get_template(name).module
