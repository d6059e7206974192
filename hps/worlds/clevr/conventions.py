"""Where the CLEVR-Dialog benchmark reads a dialogue differently from a person."""

from __future__ import annotations

from hps.core.primitive import Strained, primitive
from hps.memory import Memory, Topic
from hps.primitives import groups
from hps.primitives.conventions import Conventions
from hps.scene.objects import Objects
from hps.scene.scene import Scene
from hps.worlds.clevr.constants import DIRECTIONS


@primitive
def exclude_known(objects: Objects, memory: Memory) -> Objects:
    """ "Other": leave out every member of every earlier result."""
    return Objects([thing for thing in objects if thing not in memory.mentioned])


@primitive
def get_last_group(memory: Memory, *, scene: Scene) -> Topic | Strained[Topic]:
    """ "Them" is whatever the last turn counted or found, even a single object."""
    last = memory.last
    if last and last.topic and last.utterance_type in ("exist", "count"):
        return Topic(last.topic)
    return groups.get_last_group(memory, scene=scene)


@primitive(kind="subsymbolic")
def middle(objects: Objects) -> Objects:
    """The objects that are a median of the whole scene on both axes."""
    return Objects(
        o
        for o in objects
        if all(2 * len(o.scene.related(o, d)) <= len(o.scene) for d in DIRECTIONS)
    )


CLEVR_DIALOG = Conventions(
    "clevr-dialog", (exclude_known, get_last_group, middle), trusts_speaker=True, guesses=True
)
