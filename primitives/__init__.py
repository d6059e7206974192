"""The built-in primitives, one family a module."""

from hps.core.primitive import Primitive
from hps.primitives import (
    attributes,
    ellipsis,
    groups,
    logic,
    measures,
    numbers,
    reference,
    relations,
    rewording,
    sets,
    space,
    statements,
    values,
)

FAMILIES = (
    attributes,
    values,
    sets,
    numbers,
    logic,
    space,
    relations,
    measures,
    reference,
    groups,
    statements,
    ellipsis,
    rewording,
)

BUILT_IN = tuple(
    each
    for family in FAMILIES
    for each in vars(family).values()
    if isinstance(each, Primitive) and each.function.__module__ == family.__name__
)

__all__ = ["BUILT_IN"]
