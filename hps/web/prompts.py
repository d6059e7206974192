"""What the agent opens with, and what it suggests. Each sentence is first tried on a fork."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from hps.agent import Conversation, Turn
from hps.core.errors import HpsError
from hps.core.primitive import Status
from hps.nlg.referring import name
from hps.primitives.wording import indefinite
from hps.scene.scene import Scene

SURE = 0.9
MOST_SUGGESTIONS = 4
SIDES = {
    "left": "to its left",
    "right": "to its right",
    "front": "in front of it",
    "behind": "behind it",
}
ABOUT_PHOTOGRAPHS = (
    "What is in the picture?", "Are there any people?", "Is it indoors?", "Is it daytime?",
    "What is in the background?", "Is the photo in color?",
)  # fmt: skip


def opening(talk: Conversation) -> str | None:
    """A true statement that singles out one object, if perception is sure of any."""
    if talk.scene is None:
        return None
    attempts = []
    for statement in _statements(talk, talk.scene):
        if (turn := _tried(talk, statement)) and turn.status is Status.NOTED:
            if turn.confidence >= SURE:
                return statement
            attempts.append((turn.confidence, statement))
    return max(attempts)[1] if attempts else None


def _statements(talk: Conversation, scene: Scene) -> Iterator[str]:
    if (central := _tried(talk, "What color is the thing in the middle?")) and central.answer:
        yield f"There is {indefinite(str(central.answer))} object in the middle."
    for end in _ends(scene):
        if (outer := _tried(talk, f"What color is the {end} object?")) and outer.answer:
            yield f"The {end} object is {outer.answer}."
    yield "There is 1 object." if len(scene) == 1 else f"There are {len(scene) or 'no'} objects."


def suggestions(talk: Conversation) -> list[str]:
    """Questions of several kinds that the agent can answer now."""
    asked = {turn.utterance for turn in talk.turns}
    if talk.scene is None:
        return [question for question in ABOUT_PHOTOGRAPHS if question not in asked][:3]
    last = talk.turns[-1].utterance if talk.turns else None
    found = []
    for kind in _kinds(talk, talk.scene):
        fresh_first = sorted((each for each in kind if each != last), key=asked.__contains__)
        if question := next((each for each in fresh_first if _answers(talk, each)), None):
            found.append(question)
            if len(found) == MOST_SUGGESTIONS:
                break
    return found


def _kinds(talk: Conversation, scene: Scene) -> Iterator[Iterable[str]]:
    """Groups of like questions, those that follow most closely on the last turn first."""
    memory, attributes = talk.memory, [*reversed([*scene.schema])]
    if memory.pending:
        for thing in memory.pending.candidates:
            yield [f"{name(thing).capitalize()}."]
    topic = memory.last.topic if memory.last else ()
    if memory.last and len(topic) == 1:
        said = memory.said.get(topic[0], {})
        form = "And its {}?" if memory.last.utterance_type == "query" else "What is its {}?"
        unknown = [attribute for attribute in attributes if attribute not in said]
        yield [form.format(a) for a in unknown] + [f"What is its {a}?" for a in unknown]
        sides = sorted(SIDES, key=lambda side: not scene.related(topic[0], side))
        yield [f"Is there an object {SIDES[side]}?" for side in sides]
        yield [f"How many other objects share its {attribute}?" for attribute in attributes]
    elif len(topic) > 1:
        values = (thing[attribute] for attribute in attributes[1:] for thing in topic)
        yield [f"How many of them are {value}?" for value in dict.fromkeys(values)]
    nouns = [thing[attributes[0]] for thing in scene.objects] + [*scene.schema[attributes[0]]]
    counts = [f"How many {scene.world.plural(noun)} are there?" for noun in dict.fromkeys(nouns)]
    if len(topic) != 1:
        yield [
            f"What is the {attribute} of that {value} object?"
            for said in reversed([*memory.said.values()])
            for value in [said[a] for a in attributes[1:] if a in said][:1]
            for attribute in attributes
            if attribute not in said
        ]
        yield [f"What {a} is the {end} object?" for a in attributes for end in _ends(scene)]
    yield ["How many other objects are in the image?"] * bool(memory.singled_out) + counts
    yield [
        f"Is there {indefinite(value)} object?"
        for value in scene.schema.get(scene.world.salient, ())
    ]


def _ends(scene: Scene) -> list[str]:
    return [words.end for words in scene.geometry.directions.values()]


def _answers(talk: Conversation, question: str) -> bool:
    turn = _tried(talk, question)
    return bool(turn and turn.status is Status.ANSWERED and turn.answer != "none")


def _tried(talk: Conversation, utterance: str) -> Turn | None:
    """The turn that an utterance would give, without troubling a free-form backend.

    None if the grammar has no network for it, or a plug-in breaks on it.
    """
    try:
        return talk.fork().run(talk.agent.parse(utterance))
    except HpsError:
        return None
