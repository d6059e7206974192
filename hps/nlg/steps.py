"""A step as it ran, ready to be put into words.

Each primitive brings its own wording. A set is described by walking back through the steps that
narrowed it, each of which adds its words to one noun phrase: "red cubes left of the ball".
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from hps.core.plan import TANGLED, Operation, Run
from hps.core.primitive import Role, Words
from hps.nlg import referring
from hps.primitives.wording import indefinite
from hps.scene.geometry import DirectionWords
from hps.scene.morphology import NUMBERS
from hps.scene.objects import Object, Objects
from hps.scene.scene import Scene


@dataclass
class NounPhrase:
    values: dict[str, list[str]] = field(default_factory=dict)
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    plural: bool = False


@dataclass(frozen=True)
class WordedStep:
    run: Run
    operation: Operation
    phrase: NounPhrase = field(default_factory=NounPhrase, compare=False)
    """The phrase that this step adds to, while its `describes` is asked."""
    answer: str = field(default="", compare=False)
    """The turn's answer in words, while its `replies` is asked."""
    agreeing: Sequence[WordedStep] = field(default=(), compare=False)
    """Then, too: this step in each way through the network that gave that answer."""

    name = staticmethod(referring.name)
    names = staticmethod(referring.names)

    @property
    def primitive(self) -> str:
        return self.operation.primitive.name

    @property
    def role(self) -> Role:
        return self.operation.primitive.role

    @property
    def given(self) -> Sequence[Any]:
        return self.run.given(self.operation)

    @property
    def output(self) -> Any:
        return self.run.values[self.operation.output]

    @property
    def scene(self) -> Scene:
        return self.run.scene

    @property
    def feeding(self) -> list[WordedStep]:
        """The steps that gave its inputs."""
        return [WordedStep(self.run, each) for each in self.operation.feeding]

    def sources(self, *types: Any) -> list[WordedStep]:
        """Those of them that gave one of these types."""
        return [each for each in self.feeding if each.operation.primitive.result in types]

    def source(self, place: int) -> WordedStep:
        """The step that gave one input."""
        return WordedStep(self.run, self.run.plan.binders[self.operation.inputs[place]])

    def direction(self, place: int) -> DirectionWords:
        return self.scene.geometry.directions[self.given[place]]

    @property
    def that_are(self) -> str:
        return "that are" if self.phrase.plural else "that is"

    def before_noun(self, words: str) -> str:
        """For `describes`: put words before the noun, and none after it."""
        self.phrase.before.append(words)
        return ""

    def say(self, words: Words) -> str | None:
        """One part of a primitive's wording, for this step."""
        if not isinstance(words, str):
            return words and words(self)
        inputs = {}
        for place, name in enumerate(self.operation.primitive.parameters):
            if f"{{{name}}}" in words:
                about_objects = isinstance(self.given[place], Object | Objects)
                inputs[name] = self.source(place).anchors() if about_objects else self.given[place]
        return words.format(**inputs, output=self.output)

    def finding(self) -> str:
        """Such as "there are 2 cubes and no spheres". Empty for a step that has no such wording."""
        tangled = self.operation.extent > TANGLED
        return "" if tangled else self.say(self.operation.primitive.wording.finds) or ""

    def describe(self, plural: bool, stop: WordedStep | None = None) -> str:
        """The set that it gives. What the step `stop` and those before it say is left out."""
        world, phrase = self.scene.world, NounPhrase(plural=plural)
        if self.operation.extent > TANGLED:
            return f"such {world.noun_phrase({}, plural)}"
        step: WordedStep | None = self
        while step and step != stop:
            sets, adding = step.sources(Objects), replace(step, phrase=phrase)
            if step.primitive == "union":
                shared = _fork(*sets) if len(sets) == 2 else None
                if step is self and (shared is None or not shared.feeding):
                    return " or ".join(each._members(plural, stop) for each in sets)
                options = " or ".join(each.predicate(shared) for each in sets)
                phrase.after.append(f"{adding.that_are} {options}")
                step = shared
                continue
            words = adding.say(step.operation.primitive.wording.describes)
            phrase.after.append(adding.before_noun("such") if words is None else words)
            step = step.narrowed()
        nominal = world.noun_phrase(phrase.values, plural)
        return " ".join([*dict.fromkeys(phrase.before), nominal, *filter(None, phrase.after[::-1])])

    def narrowed(self) -> WordedStep | None:
        """The step that gave the set which this one picks from."""
        sets = self.sources(Objects)
        return sets[-1 if self.primitive == "recall" else 0] if sets else None

    def predicate(self, stop: WordedStep | None = None, plural: bool = False) -> str:
        """The same as something that objects are: "red", "a cube", "left of the ball"."""
        if self.primitive == "alone" or Role.RECALLS in self.role:
            return self.names(self.output or ())
        if self.primitive == "union" and self.operation.extent <= TANGLED:
            return " or ".join(each.predicate(stop, plural) for each in self.sources(Objects))
        words = (described := self.describe(plural, stop)).split()
        generic = self.scene.world.noun_phrase({}, plural)
        if any(words[0] == each.end for each in self.scene.geometry.directions.values()):
            return f"the {described}"
        if generic not in words[:5] or words[0] == "other":
            return described if plural else indefinite(described)
        at = words.index(generic)
        rest = words[at + 1 :]
        rest = rest[2:] if rest[:1] == ["that"] else rest
        return " and ".join(filter(None, (" ".join(words[:at]), " ".join(rest)))) or "there"

    def anchors(self, quantity: str = "") -> str:
        """The objects that it gives, as those that a later step relates others to."""
        value = self.output
        if self.run.failed and self.primitive == "some":  # it failed for every one of them
            return indefinite(self.source(0).describe(plural=False))
        if isinstance(value, Object):
            return self.name(value)
        if value and (len(value) == 1 or (len(value) == 2 and quantity in ("", "all the"))):
            return self.names(value)
        return f"{quantity or 'the'} {self.describe(quantity != 'any')}"

    def quantity(self, number: int | None = None) -> str:
        """Such as "2 cubes" or "no red things"."""
        number = len(self.output) if number is None else number
        described = self.describe(number != 1)
        if described[0].isdecimal() and 0 < number < len(NUMBERS):  # not "2 4's"
            return f"{NUMBERS[number]} {described}"
        return f"{number or 'no'} {described}"

    def _members(self, plural: bool, stop: WordedStep | None) -> str:
        alone = self.primitive == "alone"
        return self.names(self.output or ()) if alone else self.describe(plural, stop)


def _fork(first: WordedStep, second: WordedStep) -> WordedStep | None:
    """The last step that two sets both narrow."""

    def line(step: WordedStep) -> list[WordedStep]:
        sets = step.sources(Objects)
        return [step, *(line(sets[0]) if sets else [])]

    return next((step for step in line(first) if step in line(second)), None)
