"""One step of a trace, with where it looked and how sure perception was."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any

from hps.core.network import Variable
from hps.core.plan import Run
from hps.core.primitive import Failure, Kind
from hps.scene.objects import Attention, Distribution, Object, Objects

if TYPE_CHECKING:
    from hps.scene.scene import Map

SMALLEST_MAP = 8
"""A table of numbers with fewer rows or columns than this is not taken for an attention map."""


@dataclass(frozen=True)
class Step:
    """One primitive as it ran. `failure` says why it gave no output, if it gave none."""

    primitive: str
    kind: Kind
    inputs: dict[str, Any]
    output: Any
    variable: str = ""
    failure: Failure | None = None
    sources: tuple[str | None, ...] = ()
    """For each input, the variable that it came from, or None for a constant."""

    @cached_property
    def attended(self) -> list[Object | Attention] | None:
        """The objects or maps that the step gave or, if it gave something else, that it was given.

        None if it deals in neither.
        """
        for values in ([self.output], self.inputs.values()):
            found = _regions(values)
            if found or any(isinstance(value, Objects) for value in values):
                return found
        return None

    @property
    def objects(self) -> Objects:
        """The objects among what it attended to."""
        return Objects(each for each in self.attended or () if isinstance(each, Object))

    @property
    def attention(self) -> Map | None:
        """A map from 0 to 1 of all that it attended to. None if it met no object and no map."""
        import numpy as np

        maps = [_map(each) for each in self.attended or ()]
        if maps:
            return reduce(np.maximum, (np.asarray(m) for m in maps if m.size == maps[0].size))
        given = _regions(self.inputs.values())
        return np.zeros(_map(given[0]).size[::-1], np.float32) if given else None

    @property
    def probabilities(self) -> Mapping[Any, float]:
        """What perception believes about the matter of this step, by value or by object."""
        return self._beliefs[1]

    @property
    def matter(self) -> str:
        """What the probabilities are of, such as "color" or "is red". Empty if there are none."""
        return self._beliefs[0] if self.probabilities else ""

    @cached_property
    def _beliefs(self) -> tuple[str, Mapping[Any, float]]:
        """Read off the types of the values, so that a plug-in's step has them too."""
        if isinstance(self.output, Distribution):
            return self.primitive, self.output
        if self.kind != "subsymbolic":
            return "", {}
        if not self.inputs:
            return "is an object", {o: o.scene.detections[o.index].presence for o in self.objects}
        given = self.inputs.values()
        things = [each for each in _regions(given) if isinstance(each, Object)]
        if not things:
            return "", {}
        anchor = next((value for value in reversed(given) if isinstance(value, Object)), None)
        others = [thing for thing in things if thing is not anchor]
        scene, words = things[0].scene, [v for v in given if isinstance(v, str)]
        if attribute := next((word for word in words if word in scene.schema), None):
            beliefs = {thing: thing.beliefs[attribute] for thing in things}
            words.remove(attribute)
            if value := next((w for w in words if scene.world.is_value(attribute, w)), None):
                found = scene.find(attribute, value)
                return f"is {value}", {thing: found[thing] for thing in things}
            if anchor and others:
                return f"has the {attribute} of #{anchor.index}", {
                    thing: min(sum(p * beliefs[anchor].get(v, 0) for v, p in belief.items()), 1.0)
                    for thing, belief in beliefs.items()
                    if thing is not anchor
                }
            if len(things) == 1:
                return attribute, beliefs[things[0]]
            shares = {thing: max(beliefs[thing].values(), default=0.0) for thing in things}
            return f"has the {attribute} perceived", shares
        if anchor and (direction := next((w for w in words if w in scene.geometry.axes), None)):
            shares = {thing: scene.holds(thing, direction, anchor) for thing in others}
            return f"is further {direction} than #{anchor.index}", shares
        return "", {}


def trace_of(run: Run) -> list[Step]:
    """The steps of a run in order, up to any that failed."""
    steps = trace_of(run.before) if run.before else []
    for operation in run.plan.operations:
        primitive, call = operation.primitive, operation.call
        inputs = dict(zip(primitive.parameters, run.given(operation), strict=True))
        failure = run.failure if operation is run.failed else None
        sources = tuple(str(x) if isinstance(x, Variable) else None for x in call.inputs)
        name, kind, output = primitive.name, primitive.kind, run.values[operation.output]
        steps.append(Step(name, kind, inputs, output, str(call.output), failure, sources))
        if failure:
            break
    return steps


def _map(region: Object | Attention) -> Attention:
    return region.attention if isinstance(region, Object) else region


def _regions(values: Iterable[Any]) -> list[Object | Attention]:
    """The objects and attention maps among some values and their members."""
    found: dict[Object | Attention, None] = {}
    for value in values:
        members = value if isinstance(value, tuple | list | set | frozenset | dict) else [value]
        for each in members:
            if isinstance(each, Object | Attention):
                found[each] = None
            elif getattr(each, "ndim", 0) == 2 and (drawn := _as_attention(each)):
                found[drawn] = None
    return list(found)


def _as_attention(table: Any) -> Attention | None:
    """An array or tensor as an attention map, if it could be one."""
    import numpy as np

    array = np.asarray(table.detach().cpu().float() if hasattr(table, "detach") else table)
    if array.dtype.kind not in "buif" or min(array.shape) < SMALLEST_MAP:
        return None
    if not (array.min() >= 0 and array.max() <= 1):
        return None
    return Attention((array.shape[1], array.shape[0]), array.astype(np.float32))
