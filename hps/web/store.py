"""The conversations that a server holds, bounded in number and size."""

from __future__ import annotations

import secrets
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from starlette.exceptions import HTTPException

from hps.agent import Conversation, Turn

MOST_CONVERSATIONS = 100
MOST_TURNS = 200


class Hosted:
    """A conversation, with what only the demonstration knows about it."""

    def __init__(self, talk: Conversation) -> None:
        self.talk, self.id, self.lock = talk, secrets.token_urlsafe(18), threading.Lock()
        self.opening: Turn | None = None
        """The turn that the agent itself took, if it began."""
        self.timesteps = dict.fromkeys(talk.turns, len(talk.memory))
        """The length of the memory after each turn."""

    def say(self, utterance: str) -> Turn:
        if len(self.talk.turns) >= MOST_TURNS:
            raise HTTPException(409, f"A conversation has {MOST_TURNS} turns. Begin a new one.")
        turn = self.talk.say(utterance)
        self.timesteps[turn] = len(self.talk.memory)
        return turn

    def undo(self) -> None:
        if not self.talk.turns:
            raise HTTPException(409, "There is no turn to undo.")
        del self.timesteps[self.talk.undo()]

    def turn(self, number: int) -> Turn:
        if not 1 <= number <= len(self.talk.turns):
            raise HTTPException(404, f"This conversation has no turn {number}.")
        return self.talk.turns[number - 1]


class Store:
    """When it is full, a new conversation takes the place of the one used longest ago."""

    def __init__(self) -> None:
        self._held: OrderedDict[str, Hosted] = OrderedDict()
        self._lock = threading.Lock()

    def add(self, hosted: Hosted) -> None:
        with self._lock:
            self._held[hosted.id] = hosted
            if len(self._held) > MOST_CONVERSATIONS:
                self._held.popitem(last=False)

    def remove(self, key: str) -> None:
        with self._lock:
            self._held.pop(key, None)

    @contextmanager
    def using(self, key: str) -> Iterator[Hosted]:
        """A conversation, which no other request touches meanwhile."""
        with self._lock:
            if key not in self._held:
                raise HTTPException(404, "That conversation has ended. Begin a new one.")
            self._held.move_to_end(key)
            hosted = self._held[key]
        with hosted.lock:
            yield hosted
