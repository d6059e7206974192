"""The conversation memory: turns, topics, and what has been said of each object."""

from hps.memory.memory import Entry, Memory, Mention, Observation, Pending, Topic
from hps.memory.recording import record

__all__ = ["Entry", "Memory", "Mention", "Observation", "Pending", "Topic", "record"]
