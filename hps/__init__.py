"""Visual dialogue that shows its reasoning, by hybrid procedural semantics."""

import os as _os

# An installed copy has memory, primitives and grammar inside this package. In a checkout they
# stand beside it, and are found there.
_root = _os.path.dirname(__path__[0])
if not _os.path.isdir(_os.path.join(__path__[0], "memory")):
    __path__.append(_root)

from hps.agent import Agent, Conversation, Plugin, Turn
from hps.core.errors import (
    DataError,
    HpsError,
    NetworkError,
    NotClevrScene,
    NotUnderstood,
    PictureError,
    PluginError,
)
from hps.core.network import Call, Network, Variable
from hps.core.primitive import (
    Contradiction,
    Failure,
    NoReferent,
    Primitive,
    Role,
    Status,
    Strained,
    primitive,
)
from hps.core.protocols import Focus, FreeForm, Perception
from hps.grammar import Construction, call
from hps.memory import Memory, Topic
from hps.primitives.conventions import Conventions
from hps.scene.geometry import Geometry, ImagePlane
from hps.scene.objects import (
    Attention,
    Attribute,
    Direction,
    Distribution,
    Object,
    Objects,
    RelationName,
    Value,
)
from hps.scene.relations import Measure, Relation, Values
from hps.scene.scene import Detection, Scene
from hps.scene.trace import Step
from hps.scene.world import World
from hps.worlds.clevr.world import WORLD as CLEVR_WORLD

__version__ = "0.3.0"

__all__ = [
    "CLEVR_WORLD", "Agent", "Attention", "Attribute", "Call", "Construction", "Contradiction",
    "Conventions", "Conversation", "DataError", "Detection", "Direction", "Distribution", "Failure",
    "Focus", "FreeForm", "Geometry", "HpsError", "ImagePlane", "Measure", "Memory", "Network",
    "NetworkError", "NoReferent", "NotClevrScene", "NotUnderstood", "Object", "Objects",
    "Perception", "PictureError", "Plugin", "PluginError", "Primitive", "Relation", "RelationName",
    "Role", "Scene", "Status", "Step", "Strained", "Topic", "Turn", "Value", "Values", "Variable",
    "World", "call", "primitive",
]  # fmt: skip
