"""The built-in primitives, one family a module."""

from hps.core.primitive import Primitive
from hps.primitives import attributes, ellipsis, reference, sets, space, statements

BUILT_IN = tuple(
    each
    for family in (attributes, sets, space, reference, statements, ellipsis)
    for each in vars(family).values()
    if isinstance(each, Primitive)
)

__all__ = ["BUILT_IN"]
