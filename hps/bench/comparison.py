"""How a perceived scene differs from the true one."""

from __future__ import annotations

import math
from itertools import permutations

from hps.scene.objects import Object
from hps.scene.scene import Scene

FURTHEST = 0.6
"""An object found further from a true one than this share of "near" is another object."""


def differences(seen: Scene, truth: Scene) -> list[str]:
    """Each fault in words. There is none if every object, attribute and both orders are right."""
    found = _match(seen, truth)
    faults = [f"missed {thing.label}" for thing in truth.objects if thing not in found]
    faults += [
        f"saw an extra {thing.label}" for thing in seen.objects if thing not in found.values()
    ]
    for true, thing in found.items():
        wrong = [thing[a] for a in truth.schema if thing[a] != true[a]]
        faults += [f"saw {true.label} as {value}" for value in wrong]
    for direction in ("left", truth.geometry.across("left")):
        for a, b in permutations(found, 2):
            if a in truth.related(b, direction) and found[a] not in seen.related(
                found[b], direction
            ):
                faults.append(f"did not see {a.label} as further {direction} than {b.label}")
    return faults


def _match(seen: Scene, truth: Scene) -> dict[Object, Object]:
    """The perceived object for each true one, closest pairs first."""
    pairs = []
    for true in truth.objects:
        for thing in seen.objects:
            if (there := truth.geometry.point(true)) and (here := seen.geometry.point(thing)):
                apart = math.dist(there, here)
            else:
                apart = 0.1 * abs(
                    len(truth.related(true, "left")) - len(seen.related(thing, "left"))
                )
            if apart < FURTHEST * truth.geometry.near:
                pairs.append(
                    (apart + 0.2 * sum(true[a] != thing[a] for a in truth.schema), true, thing)
                )
    found: dict[Object, Object] = {}
    for _, true, thing in sorted(pairs, key=lambda pair: pair[0]):
        if true not in found and thing not in found.values():
            found[true] = thing
    return found
