"""The agent: a grammar, primitives and perception, wired together."""

from __future__ import annotations

import copy
import os
import threading
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from hps.core.checking import overlay
from hps.core.errors import HpsError, NotClevrScene, PluginError
from hps.core.executor import Executor
from hps.core.network import Network
from hps.core.primitive import Primitive
from hps.core.protocols import FreeForm, Perception
from hps.dialogue.conversation import Conversation
from hps.dialogue.turn import Turn
from hps.plugins import Plugin, find_plugin, with_usual_roles
from hps.primitives import BUILT_IN
from hps.primitives.conventions import DEFAULT, Conventions
from hps.scene.scene import Scene
from hps.scene.world import World
from hps.util.files import StrPath
from hps.worlds import named

if TYPE_CHECKING:
    from hps.scene.scene import Picture

__all__ = ["Agent", "Conversation", "Plugin", "Turn"]


class Agent:
    """Holds conversations about pictures and scenes.

    `world` is "clevr", "mnist-dialog", "photos" or an `hps.World`.
    `perception` is a weights file from `hps train`, or any `hps.Perception`; by default the shipped
    weights load on `device` when the first picture arrives. `readings` is how many readings of an
    uncertain picture a conversation weighs; 1 keeps the conversation from revising perception.
    `plugins` may name those that installed packages offer, and `freeform` a checkpoint or model.
    `conventions` is "default" unless it is given, or a benchmark has its own.
    """

    def __init__(
        self,
        *,
        conventions: str | None = None,
        plugins: Iterable[Plugin | str] = (),
        perception: Perception | StrPath | None = None,
        freeform: FreeForm | StrPath | None = None,
        device: str = "auto",
        readings: int = 8,
        world: World | str = "clevr",
    ) -> None:
        if isinstance(plugins, str | Plugin):
            raise PluginError("plugins is a list: put a single one in a list")
        self.plugins = [find_plugin(plugin) for plugin in plugins]
        self.world = world if isinstance(world, World) else named(str(world))
        self.conventions = _conventions(conventions or DEFAULT.name, self.world)
        self.conventions_given = conventions is not None
        """If not, a benchmark plays the agent under its own conventions."""
        if not isinstance(perception, Perception | str | os.PathLike | None):
            raise HpsError("perception is a weights file, or an object with a `perceive` method")
        if isinstance(freeform, str | os.PathLike):
            from hps.freeform import load

            freeform = load(freeform, device)
        if not isinstance(freeform, FreeForm | None):
            raise HpsError("a free-form backend has a `name` and an `answer` method")
        if readings < 1:
            raise HpsError(f"readings must be at least 1, not {readings}")
        self.freeform, self.device, self.readings = freeform, device, readings
        self._perception = perception
        self._wire()

    def _wire(self) -> None:
        from hps.grammar.parser import Grammar

        own = [*self.world.primitives, *self.conventions.primitives]
        added = [each for plugin in self.plugins for each in plugin.primitives]
        primitives = overlay(BUILT_IN, own, with_usual_roles(added))
        self.executor = Executor(primitives, self.world.check_constants)
        self.grammar = Grammar(
            self.world,
            {word: known for plugin in self.plugins for word, known in plugin.words.items()},
            [construction for plugin in self.plugins for construction in plugin.constructions],
        )
        self._loading = threading.Lock()

    def __getstate__(self) -> dict[str, Any]:
        made = ("executor", "grammar", "_loading")
        return {name: value for name, value in vars(self).items() if name not in made}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._wire()

    def with_conventions(self, name: str) -> Agent:
        """An agent like this one under other conventions. It shares perception and the backend."""
        twin = copy.copy(self)
        twin.conventions, twin.conventions_given = _conventions(name, self.world), True
        twin._wire()
        return twin

    @property
    def files(self) -> list[StrPath]:
        """The weights and checkpoints that it was given."""
        if isinstance(self._perception, str | os.PathLike):
            return [self._perception, *getattr(self.freeform, "files", ())]
        return [*getattr(self._perception, "files", ()), *getattr(self.freeform, "files", ())]

    @property
    def primitives(self) -> Mapping[str, Primitive]:
        """This agent's primitives by name."""
        return self.executor.primitives

    @property
    def perception(self) -> Perception:
        with self._loading:
            if self._perception is None or isinstance(self._perception, str | os.PathLike):
                self._perception = self.world.perception(self._perception, self.device)
            return self._perception

    def parse(self, utterance: str) -> Network:
        """An utterance's network, without running it. Raises `NotUnderstood` if it has none."""
        return self.grammar.parse(utterance)

    def start(self, picture: Any, caption: str | None = None) -> Conversation:
        """Begin a conversation about a path, bytes, a PIL image, an array or an `hps.Scene`.

        A caption is the first turn about a scene. About a photograph, it is only for the backend.
        """
        talk = self._open(picture)
        if (
            talk.scene is not None
            and talk.scene.world is not self.world
            and talk.scene.schema != self.world.schema
        ):
            raise HpsError(
                f"this scene is not of the agent's world, {self.world!r}:"
                f" give the Agent the scene's `world`, {talk.scene.world!r}"
            )
        talk.caption = caption
        if caption is not None and talk.scene is not None:
            talk.say(caption)
        return talk

    def load(self, path: StrPath) -> Conversation:
        """Go on with a conversation that `Conversation.save` wrote."""
        from hps.dialogue.saving import load

        return load(self, path)

    def _open(self, picture: Any) -> Conversation:
        if isinstance(picture, Scene):
            return Conversation(self, picture, picture.picture)
        from hps.util.pictures import load_picture

        pixels = load_picture(picture)
        (seen,) = self.perception.perceive([pixels])
        if isinstance(seen, Scene):
            return Conversation(self, seen, pixels)
        if self.freeform is None:
            raise _refusal(picture, seen, self.world)
        return Conversation(self, None, pixels)

    def perceive(self, pictures: Iterable[Any]) -> list[Scene]:
        """The scene of each picture, in batches. Raises for the first that has none."""
        if isinstance(pictures, str | bytes | os.PathLike) or not isinstance(pictures, Iterable):
            raise HpsError("perceive takes a list of pictures; put a single one in a list")
        scenes = []
        for seen in self.perceive_each(pictures):
            if isinstance(seen, HpsError):
                raise seen
            scenes.append(seen)
        return scenes

    def perceive_each(self, pictures: Iterable[Any]) -> Iterator[Scene | HpsError]:
        """As `perceive`, but lazily, and with an error in place of each scene that is missing."""
        from hps.scene.batching import decoded_batches

        for batch in decoded_batches(pictures):
            arrays: list[Picture] = [x for _, x in batch if not isinstance(x, Scene | HpsError)]
            scenes = iter(self.perception.perceive(arrays) if arrays else ())
            for source, decoded in batch:
                seen = decoded if isinstance(decoded, Scene | HpsError) else next(scenes)
                yield (
                    _refusal(source, seen, self.world) if isinstance(seen, NotClevrScene) else seen
                )


def _conventions(name: str, world: World) -> Conventions:
    known = {each.name: each for each in (DEFAULT, *world.conventions)}
    if name not in known:
        raise HpsError(f"conventions must be one of {', '.join(known)}, not {name!r}")
    return known[name]


def _refusal(source: object, reason: NotClevrScene, world: World) -> NotClevrScene:
    from hps.util.pictures import name_of

    return NotClevrScene(
        f"{name_of(source)}: not {world.pictures} ({reason});"
        " other pictures need a free-form backend, as in hps.Agent(freeform=...)"
    )
