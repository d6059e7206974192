"""The steps of a network or of a turn as cards, each joined to those that feed it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from hps.agent import Turn
from hps.core.network import Call, Network, Variable
from hps.primitives import BUILT_IN
from hps.scene.trace import Step
from hps.viz.values import in_words


@dataclass
class Card:
    primitive: str
    kind: str
    """"symbolic", "subsymbolic", or "unknown" for a plug-in's primitive that has not run."""
    variable: str
    arguments: list[tuple[str, bool]]
    """Each one's text, and whether it is a variable."""
    step: Step | None = None
    number: int = 0
    feeders: list[int] = field(default_factory=list)

    @property
    def constants(self) -> str:
        return ", ".join(text for text, variable in self.arguments if not variable)

    @property
    def call(self) -> str:
        call = f"{self.primitive}({', '.join(text for text, _ in self.arguments)})"
        return f"{self.variable} = {call}" if self.variable else call


def cards_of(thing: Turn | Network) -> list[Card]:
    """In running order. A failed turn's cards go on past its trace, without steps."""
    if isinstance(thing, Network):
        kinds = {primitive.name: primitive.kind for primitive in BUILT_IN}
        cards = [_planned(call, kinds.get(call.primitive, "unknown")) for call in thing]
    else:
        cards = [_ran(step) for step in thing.trace]
        if (run := thing._run) and run.failed:
            unreached = run.plan.operations[run.plan.operations.index(run.failed) + 1 :]
            cards += [_planned(each.call, each.primitive.kind) for each in unreached]
    binders: dict[str, int] = {}
    for number, card in enumerate(cards):
        used = (binders[text] for text, variable in card.arguments if variable)
        card.number, card.feeders = number, list(dict.fromkeys(used))
        binders[card.variable] = number
    return cards


def networks_in(cards: list[Card]) -> Iterator[list[Card]]:
    """Each network's cards. A fragment's trace has its own and then those of its expansion."""
    used = {feeder for card in cards for feeder in card.feeders}
    start = 0
    for end, card in enumerate(cards, 1):
        if card.number not in used:
            yield cards[start:end]
            start = end


def _planned(call: Call, kind: str) -> Card:
    arguments = [
        (str(given), True) if isinstance(given, Variable) else (in_words(given), False)
        for given in call.inputs
    ]
    return Card(call.primitive, kind, str(call.output), arguments)


def _ran(step: Step) -> Card:
    arguments = [
        (source or in_words(value), bool(source))
        for source, value in zip(step.sources, step.inputs.values(), strict=False)
    ]
    return Card(step.primitive, step.kind, step.variable, arguments, step)
