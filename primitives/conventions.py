"""Where the CLEVR-Dialog benchmark reads a dialogue differently from a person."""

from __future__ import annotations

from dataclasses import dataclass

from hps.core.primitive import Primitive, Strained, primitive
from hps.memory import Memory, Topic
from hps.primitives import groups
from hps.scene.objects import Objects
from hps.scene.scene import Scene
from hps.worlds.clevr.constants import DIRECTIONS


@dataclass(frozen=True)
class Conventions:
    name: str
    primitives: tuple[Primitive, ...] = ()
    """These replace the built-in ones of the same name."""
    trusts_speaker: bool = False
    """Whether the speaker is believed even against what perception is sure of."""
    guesses: bool = False
    """Whether the likeliest of several readings answers, rather than a question back."""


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


DEFAULT = Conventions("default")
CLEVR_DIALOG = Conventions(
    "clevr-dialog", (exclude_known, get_last_group, middle), trusts_speaker=True, guesses=True
)
CONVENTIONS = {each.name: each for each in (DEFAULT, CLEVR_DIALOG)}
