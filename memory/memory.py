"""The memory is immutable: each turn makes a new one that shares the old one's entries."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, overload

from hps.core.drawable import Drawable
from hps.core.network import Network, Variable
from hps.core.plan import Run
from hps.core.primitive import Fact
from hps.scene.objects import Attention, Object, Objects

Said = Mapping[Object, Mapping[str, str]]


PRONOUN_REACH = 20
NOTHING = Objects()


class Topic(Objects):
    """Objects as the memory holds them, before they are looked up in the scene."""

    __slots__ = ()


class Observation(Objects):
    """The objects that a true statement is about. A network that ends in one is a statement."""

    __slots__ = ()


class Mention(NamedTuple):
    """An object, and all that had been said of it by the end of a turn."""

    object: Object
    attributes: Mapping[str, str]

    @property
    def attention(self) -> Attention:
        return self.object.attention


class Entry(NamedTuple):
    """One turn that succeeded."""

    timestep: int
    """From 1."""
    utterance_type: str
    """"observation" for a statement; otherwise the last primitive, such as "query" or "count"."""
    topic: Objects
    """What the turn came to: the objects described, asked about, counted or found."""
    anchors: Objects
    """The other objects that it referred to, such as the cube in "left of that cube"."""
    facts: Sequence[Fact]
    """What this turn said."""
    said: Said
    """What all turns up to this one said."""
    run: Run
    offered: Objects = NOTHING
    """If this turn chose among objects that the agent had asked about, those objects."""

    @property
    def network(self) -> Network:
        """The network that ran, after any fragment was expanded."""
        return self.run.plan.network

    @property
    def attributes(self) -> dict[Object, dict[str, str]]:
        """The attributes mentioned so far, for each object of the topic."""
        return {thing: dict(self.said.get(thing, {})) for thing in self.topic}

    @property
    def mentions(self) -> list[Mention]:
        """Each object of the turn, with its attention map and what is said of it."""
        return [
            Mention(thing, dict(self.said.get(thing, {}))) for thing in self.topic + self.anchors
        ]

    def __repr__(self) -> str:
        things = (
            f"#{o.index} {' '.join(said.values())}".strip() for o, said in self.attributes.items()
        )
        return f"<{self.timestep}. {self.utterance_type}: {', '.join(things) or 'nothing'}>"


class Pending(NamedTuple):
    """A question that waits for the speaker to say which object they meant."""

    run: Run
    variable: Variable | None
    """The variable that could not be bound. None if an earlier turn left the doubt."""
    candidates: Objects
    possible: Objects
    """The candidates that suit this memory's reading of the earlier turns."""
    offered: bool = True
    """Whether the agent asked which. If not, a description fitted nothing: any may be meant."""


class Memory(Sequence[Entry], Drawable):
    """The turns so far, oldest first. Turns that failed are not in it."""

    __slots__ = ("earlier", "first", "last", "mentioned", "pending", "said", "singled_out")

    def __init__(self) -> None:
        self.earlier: Memory | None = None
        """The memory as it was one turn ago."""
        self.first: Entry | None = None
        self.last: Entry | None = None
        self.said: Said = {}
        """The values that the dialogue has attached to each object."""
        self.mentioned: Mapping[Object, int] = {}
        """Every member of every topic so far, with the last timestep that involved it."""
        self.singled_out: Mapping[Object, int] = {}
        """Likewise for the objects that were stated or referred to, not merely counted."""
        self.pending: Pending | None = None

    def extended(
        self,
        utterance_type: str,
        topic: Objects,
        anchors: Objects,
        singled_out: Sequence[Object],
        facts: Sequence[Fact],
        run: Run,
    ) -> Memory:
        """This memory with one more turn."""
        said = self.said
        for thing, attribute, value in facts:
            known = said.get(thing)
            if not known or known.get(attribute) != value:
                said = {**said, thing: {**known, attribute: value} if known else {attribute: value}}
        timestep = self.last.timestep + 1 if self.last else 1
        pending = self.pending
        offered = pending.candidates if pending and pending.offered and run.before else NOTHING
        mentioned, singled = dict(self.mentioned), dict(self.singled_out)
        for thing in topic + anchors:
            mentioned[thing] = timestep
        for thing in singled_out:
            singled[thing] = timestep
        new = Memory.__new__(Memory)
        new.last = Entry(timestep, utterance_type, topic, anchors, facts, said, run, offered)
        new.earlier, new.first, new.pending = self, self.first or new.last, None
        new.said, new.mentioned, new.singled_out = said, mentioned, singled
        return new

    def awaiting(self, pending: Pending) -> Memory:
        """This memory with a question pending."""
        return _restored((), self._fields() | {"pending": pending})

    def _fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Memory.__slots__}

    def __reduce__(self) -> tuple[Any, ...]:
        """Every sixteenth earlier memory goes first, or pickle would recurse through all turns."""
        chain, memory = [], self.earlier
        while memory is not None:
            chain.append(memory)
            memory = memory.earlier
        return _restored, (chain[::-16], self._fields())

    def recent(self) -> Iterator[Entry]:
        """The turns that a pronoun can reach, latest first."""
        return islice(reversed(self), PRONOUN_REACH)

    def state(self) -> Hashable:
        """Equal for memories of one conversation that will resolve references alike."""
        said = frozenset((thing, *pair) for thing in self.said for pair in self.said[thing].items())
        last = self.last and (self.last.topic, self.last.anchors, self.last.network)
        return said, frozenset(self.mentioned.items()), frozenset(self.singled_out.items()), last

    def __len__(self) -> int:
        return self.last.timestep if self.last else 0

    def __reversed__(self) -> Iterator[Entry]:
        memory: Memory | None = self
        while memory is not None and memory.last:
            yield memory.last
            memory = memory.earlier

    def __iter__(self) -> Iterator[Entry]:
        return reversed(list(reversed(self)))

    @overload
    def __getitem__(self, index: int) -> Entry: ...
    @overload
    def __getitem__(self, index: slice) -> list[Entry]: ...
    def __getitem__(self, index: int | slice) -> Entry | list[Entry]:
        return list(self)[index]

    def __repr__(self) -> str:
        return (
            f"<Memory: {self.last!r} is the last of {len(self)}>"
            if self.last
            else "<Memory: empty>"
        )


def _restored(_: object, fields: Mapping[str, Any]) -> Memory:
    memory = Memory.__new__(Memory)
    for name, value in fields.items():
        setattr(memory, name, value)
    return memory
