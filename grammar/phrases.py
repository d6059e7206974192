"""The meanings of the rules in phrases.lark."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lark import Token, Transformer, v_args

from hps.core.errors import NotUnderstood
from hps.grammar.descriptions import Description, Feature, Modifier
from hps.grammar.terms import IT, THEM, Term

PRONOUN = Description("pronoun", among=IT.inputs[0])  # type: ignore[arg-type]
EVERYTHING = Description("every", plural=True)


@v_args(inline=True)
class Phrases(Transformer[Token, Term]):
    def it(self) -> Description:
        return PRONOUN

    def them(self) -> Description:
        return Description("pronoun", plural=True, among=THEM)

    def bare(self, nominal: Description) -> Description:
        return nominal

    def every(self, nominal: Description) -> Description:
        return replace(nominal, determiner="every")

    def the(self, nominal: Description) -> Description:
        return replace(nominal, determiner="the")

    def that(self, nominal: Description) -> Description:
        return replace(nominal, determiner="that")

    def a(self, nominal: Description) -> Description:
        return replace(nominal, determiner="a")

    def no(self, nominal: Description) -> Description:
        return replace(nominal, determiner="no")

    def several(self, nominal: Description) -> Description:
        return replace(nominal, determiner="several")

    def numbered(self, number: int, nominal: Description) -> Description:
        return replace(nominal, determiner="number", number=number)

    def number(self, word: Token | None = None) -> Any:
        return 1 if word is None else word.value

    def modified(self, nominal: Description, modifier: Modifier) -> Description:
        return nominal.modified(modifier)

    def kind(
        self,
        other: bool | None,
        end: Token | None,
        values: list[Feature] | None,
        head: Token | None,
    ) -> Description:
        plural = head is not None and head.type == "NOUNS"
        if plural and end is not None:
            raise NotUnderstood('I can take only one object after a word such as "leftmost".')
        superlative = None if end is None else end.value
        return Description("bare", _features(values, head), (), plural, bool(other), superlative)

    def other(self) -> bool:
        return True

    def values(self, *words: Token) -> list[Feature]:
        return [word.value for word in words]

    def head(self, noun: Token | None = None) -> Token | None:
        return noun

    def adjectives(self, values: list[Feature]) -> Modifier:
        return Modifier("has", features=tuple(values))

    def class_of(self, values: list[Feature] | None, noun: Token) -> Modifier:
        return Modifier("has", features=_features(values, noun))

    def related(self, relation: Token, anchor: Description) -> Modifier:
        if replace(anchor, other=False) == EVERYTHING:
            return self.extreme(relation)
        return Modifier("relate", anchor, relation.value)

    def beside_it(self, side: Token) -> Modifier:
        return Modifier("relate", PRONOUN, side.value)

    def extreme(self, end: Token) -> Modifier:
        return Modifier("extreme", detail=end.value)

    def middle(self, reference: Token | None = None) -> Modifier:
        if reference is not None and reference.value:
            raise NotUnderstood("I know the middle of the whole scene only.")
        return Modifier("middle")

    def among(self, group: Description) -> Modifier:
        if group.determiner not in ("pronoun", "the", "every", "bare"):
            raise NotUnderstood('After "among" I need a group, such as "them" or "the cubes".')
        return Modifier("among", group)

    def like_it(self, attribute: Token) -> Modifier:
        return self.like(attribute, PRONOUN)

    def like(self, attribute: Token, anchor: Description) -> Modifier:
        return Modifier("same", anchor, attribute.value)


def _features(values: list[Feature] | None, noun: Token | None) -> tuple[Feature, ...]:
    named = [noun.value] if noun is not None and noun.value else []
    return tuple(dict.fromkeys([*(values or ()), *named]))
