"""The meanings of the rules in predicates.lark."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from hps.core.errors import NotUnderstood
from hps.grammar.chart import Unlikely, unwrapped
from hps.grammar.descriptions import EVERYTHING, GROUP, PRONOUN, Description, Modifier
from hps.grammar.modifiers import (
    Among,
    Applied,
    Between,
    Both,
    Either,
    Has,
    Middle,
    Mutual,
    Not,
    Ranked,
    Related,
    Vague,
)
from hps.grammar.phrases import Attributive, Except, Partitive, Phrases, Plural, clash
from hps.grammar.terms import CONTEXT, Term, call, joined

Degree = tuple[str, ...]
"""An attribute, one of its values and, for a comparative, the word itself."""
Meaning = Modifier | Unlikely | None
ONE_ANOTHER = Description("pronoun", plural=True, other=True)


class Attributes(tuple[str, ...]):
    """The attributes that a phrase names, and whether it names them in the plural."""

    plural: bool

    def __new__(cls, attributes: Iterable[str], plural: bool = False) -> Attributes:
        made = super().__new__(cls, dict.fromkeys(attributes))
        made.plural = plural
        return made

    @staticmethod
    def of(named: Attributes | str) -> Attributes:
        return Attributes([named]) if isinstance(named, str) else named


class Predicates(Phrases):
    # Combining

    def both(self, first: Modifier, second: Modifier) -> Meaning:
        if isinstance(first, Has) and isinstance(second, Has):
            return self.and_value(first, second)
        if _is_end(first) and _is_end(second):  # the things on the far left and the far right
            return Either((first, second), offered=False)
        kinds = [m for m in (first, second) if isinstance(m, Among) and m.group.plural]
        if clash(first.features(), second.features()) or len(kinds) == 2:
            return Either((first, *_parts(second, Either)), offered=False)
        return Both((first, *_parts(second, Both)))

    def stacked(self, first: Has, second: Modifier) -> Meaning:
        return None if clash(first.values, second.features()) else self.both(first, second)

    def either(self, first: Modifier, second: Modifier) -> Meaning:
        return Either((first, *_parts(second, Either)))

    def just_either(self, first: Modifier, second: Modifier) -> Meaning:
        return Either((first, *_parts(second, Either)), offered=False)

    def listed(self, first: Modifier, rest: Modifier) -> Meaning:
        return (
            replace(rest, parts=(first, *rest.parts)) if isinstance(rest, Both | Either) else None
        )

    def neither(self, first: Modifier, second: Modifier) -> Modifier:
        return Not(Either((first, second)))

    def negated(self, denied: Modifier) -> Modifier:
        if isinstance(denied, Related) and _peers(denied.anchor) and denied.relation == _IDENTICAL:
            return self.odd()
        if isinstance(denied, Mutual) and denied.likeness.relation == _IDENTICAL and denied.closed:
            return self.odd()
        return Not(denied)

    def absent(self) -> None:
        raise NotUnderstood("I can tell only what is in the picture.")

    def of_several(self, predicate: Modifier) -> Modifier:
        return Plural(predicate)

    def detached(self, modifier: Modifier) -> Modifier:
        return modifier.modifier if isinstance(modifier, Plural) else modifier

    def excepting(self, left_out: Description) -> Modifier:
        return Except(Among(left_out))

    def partitive_of(self, group: Description) -> Meaning:
        return Partitive(group) if group.plural else None

    # Qualities

    def class_of(self, kind: Description) -> Meaning:
        if kind.determiner in ("no", "every", "most", "half", "several") or kind.bound:
            return None
        if kind.determiner == "pronoun" or (
            kind.head != "noun"
            and not kind.modifiers
            and not kind.features
            and kind.among == CONTEXT
        ):
            return Unlikely(Among(kind), 2) if kind.definite else None
        if not (kind.definite or kind.modifiers or kind.other or kind.among != CONTEXT):
            return Unlikely(Has(kind.features), 0.01)
        return Unlikely(Among(kind), 0.3 if kind.definite else 0.01)

    def made_of(self, attribute: str, material: Modifier) -> Meaning:
        return material

    def made_like(self, attribute: str, model: Description) -> Meaning:
        if model.definite:
            return self.like((attribute,), model) if attribute == self.world.noun else None
        plain = model.determiner in ("a", "bare") and model.head == "noun" and not model.modifiers
        return Has(model.features) if plain and [*model.given] == [attribute] else None

    def odd(self) -> Modifier:
        return _Odd("odd-one")

    def oddest(self) -> Attributive:
        return lambda kind: kind.modified(self.odd())

    def surrounded_by(self, things: Description) -> Meaning:
        """ "With a cube behind it": the relation is turned round, and "it" is the owner."""
        last = things.modifiers[-1] if things.modifiers else None
        if not isinstance(last, Related) or last.anchor not in (PRONOUN, GROUP):
            return None
        anchor = replace(things, modifiers=things.modifiers[:-1])
        return Unlikely(Related(call("converse", last.relation), anchor), 0.5)

    # Degrees

    def by_degree(self, degree: Degree) -> Ranked:
        return Ranked(call("by-degree", *degree[:2]))

    def ranked_by_degree(self, degree: Degree) -> Meaning:
        return replace(self.by_degree(degree), comparative=True)

    def toward(self, direction: str) -> Modifier:
        return Middle() if direction == "middle" else Ranked(call("toward", direction), direction)

    def ranked_further(self, direction: str) -> Meaning:
        return Ranked(call("toward", direction), direction, comparative=True)

    def nearest_to(self, anchor: Description) -> Meaning:
        return _anchored(Ranked(call("near", anchor.members())), anchor)

    def furthest_from(self, anchor: Description) -> Meaning:
        return _anchored(Ranked(call("reverse", call("near", anchor.members()))), anchor)

    def camera(self) -> str:
        return "camera"

    def closest_kind(self, kind: Description, target: Description | str) -> Description:
        nearest = self.toward("front") if isinstance(target, str) else self.nearest_to(target)
        return kind.modified(unwrapped(nearest))

    def farthest_kind(self, kind: Description, target: Description | str) -> Description:
        furthest = self.toward("behind") if isinstance(target, str) else self.furthest_from(target)
        return kind.modified(unwrapped(furthest))

    def placed_kind(self, place: int, kind: Description, direction: str) -> Description | None:
        ranking = self.in_place_from(place, direction)
        return kind.modified(unwrapped(ranking)) if ranking else None

    def in_place(self, place: int, ranking: Modifier) -> Meaning:
        return replace(ranking, place=place) if isinstance(ranking, Ranked) and place > 0 else None

    def in_place_from(self, place: int, direction: str) -> Meaning:
        return self.in_place(place, self.toward(direction))

    def among_ranked(self, ranking: Modifier, group: Description | None) -> Meaning:
        if group is None:
            return Unlikely(ranking, 0.02)
        best = Description("the", modifiers=(ranking,), among=group.members())
        return Unlikely(Among(best), 0.02) if group.plural else None

    def exceeding(self, degree: Degree, anchor: Description) -> Meaning:
        relation = call("surpassing", self.by_degree(degree).measure)
        return _related(Related(relation, anchor, label=degree[2]))

    def exceeding_either(self, first: Degree, second: Degree, anchor: Description) -> Meaning:
        options = (unwrapped(self.exceeding(degree, anchor)) for degree in (first, second))
        return Unlikely(Either(tuple(options)), -0.1)

    def like_in_degree(self, attribute: str, anchor: Description) -> Meaning:
        return self.like((attribute,), anchor)

    def closer_than(self, target: Description, anchor: Description) -> Meaning:
        return _related(Related(call("surpassing", call("near", target.members())), anchor))

    def farther_than(self, target: Description, anchor: Description) -> Meaning:
        measure = call("reverse", call("near", target.members()))
        return _related(Related(call("surpassing", measure), anchor))

    # Places

    def lying(self, *directions: str) -> tuple[str, ...]:
        return directions

    def related(self, directions: tuple[str, ...], anchor: Description) -> Meaning:
        relation = joined("jointly", (call("lying", direction) for direction in directions))
        if len(directions) > 1:
            return _related(Related(relation, anchor))
        if replace(anchor, other=False) == EVERYTHING:
            return _Extreme(directions[0])
        return _related(Related(relation, anchor, ("relate", directions[0]), label=directions[0]))

    def related_either(self, first: str, second: str, anchor: Description) -> Meaning:
        sides = (
            Related(call("lying", d), _article(anchor), ("relate", d), label=d)
            for d in (first, second)
        )
        return Either(tuple(sides))

    def beside_it(self, direction: str) -> Meaning:
        return self.related((direction,), PRONOUN)

    def directly(self, direction: str, anchor: Description) -> Meaning:
        anchor = _article(anchor)
        if not anchor.single:
            return None
        return _anchored(Vague(Ranked(call("directly", anchor.one(), direction)), None), anchor)

    def directly_beside_it(self, direction: str) -> Meaning:
        return self.directly(direction, PRONOUN)

    def extreme(self, direction: str) -> Modifier:
        return Vague(self.toward(direction), _Extreme(direction), direction)

    def region(self, direction: str) -> Modifier:
        return Vague(self.toward(direction), Applied("region", (direction,)), direction)

    def side(self, direction: str) -> Modifier:
        return self.region(direction)

    def sided(self, direction: str) -> Attributive:
        return lambda kind: kind.modified(self.region(direction))

    def corner(self, first: str, second: str) -> Meaning:
        if second == "middle":
            return Vague(Ranked(call("toward-middle", first)), None)
        quarter = Both((Applied("region", (first,)), Applied("region", (second,))))
        return (
            Vague(Ranked(call("toward-corner", first, second)), quarter)
            if first != second
            else None
        )

    def cornered(self, first: str, second: str) -> Attributive | None:
        corner = self.corner(first, second)
        return (lambda kind: kind.modified(corner)) if isinstance(corner, Modifier) else None

    def middle(self) -> Modifier:
        return Middle()

    def amid(self, group: Description) -> Meaning:
        if not group.plural:
            return None
        if replace(group, determiner="every", other=False) == EVERYTHING:
            return Middle()
        if len(group.parts) == 2 or group.number == 2:
            return Between(group)
        return _anchored(Vague(Ranked(call("amid", group.members())), None), group)

    def between(self, ends: Description) -> Meaning:
        if not ends.plural or ends.determiner in ("no", "most", "half"):
            return None
        return Unlikely(Between(ends), -0.2 if ends.parts else 0)

    def next_to(self, anchor: Description) -> Meaning:
        close = Related(call("beside"), anchor := _article(anchor))
        if not anchor.definite or anchor.other:
            return _anchored(close, anchor)
        return _anchored(Vague(Ranked(call("near", anchor.members())), close), anchor)

    def among(self, group: Description) -> Meaning:
        fits = group.plural and group.determiner in ("pronoun", "the", "that", "every", "bare")
        return Among(group) if fits else None

    # Likeness

    def attributes(self, *parts: Attributes) -> Attributes:
        return Attributes((name for part in parts for name in part), any(p.plural for p in parts))

    def singular_attribute(self, attribute: str) -> Attributes:
        return Attributes([attribute])

    def plural_attribute(self, attribute: str) -> Attributes:
        return Attributes([attribute], plural=True)

    def attribute_owner(self, attribute: str, owner: Description) -> Description:
        return owner

    def one_another(self) -> Description:
        return ONE_ANOTHER

    def like(self, attributes: tuple[str, ...], anchor: Description | None = None) -> Meaning:
        relation = joined("jointly", (call("sharing", attribute) for attribute in attributes))
        return _likened(relation, anchor, None if attributes[1:] else ("same", attributes[0]))

    def like_in(self, anchor: Description, attributes: Attributes) -> Meaning:
        return self.like(attributes, anchor)

    def like_it(self, attributes: Attributes) -> Meaning:
        return self.like(attributes, PRONOUN)

    def like_them(self, attributes: Attributes) -> Meaning:
        return self.like(attributes, GROUP)

    def unlike(self, attributes: tuple[str, ...], anchor: Description | None = None) -> Meaning:
        """Different in each of the attributes."""
        each = [unwrapped(self.like((attribute,), anchor)) for attribute in attributes]
        unlike = [replace(m, differs=True) if isinstance(m, Mutual) else Not(m) for m in each]
        return unlike[0] if len(unlike) == 1 else Both(tuple(unlike))

    def unique_in(self, attributes: Attributes | str) -> Meaning:
        return self.unlike(
            (attributes,) if isinstance(attributes, str) else attributes, ONE_ANOTHER
        )

    def only_of_its(self, attribute: str) -> Meaning:
        return Unlikely(self.unique_in(attribute), -2)

    def identical_to(self, anchor: Description | None = None) -> Meaning:
        return (
            _likened(_IDENTICAL, anchor, None)
            if anchor
            else Unlikely(_likened(_IDENTICAL, None, None), 0.7)
        )

    def different_from(self, anchor: Description | None = None) -> Meaning:
        if anchor is None or _peers(anchor) or anchor.determiner == "most":
            return self.odd()
        return Not(unwrapped(self.identical_to(anchor)))

    def wholly_unlike(self, anchor: Description | None) -> Meaning:
        return self.unlike(tuple(self.world.schema), anchor or ONE_ANOTHER)

    def twinned(self) -> Attributive:
        return lambda kind: kind.modified(unwrapped(self.identical_to(ONE_ANOTHER)))

    def likened(self, attribute: str) -> Attributive:
        alike = unwrapped(self.like((attribute,)))
        return lambda kind: None if kind.head == "none" else kind.modified(alike)

    def uniquely(self, attribute: str) -> Attributive:
        unique = unwrapped(self.unique_in(attribute))
        return lambda kind: None if kind.head == "none" else kind.modified(unique)


_IDENTICAL = call("matching")


class _Odd(Applied):
    order = 3


class _Extreme(Modifier):
    """Further in a direction than everything else in the scene."""

    def __init__(self, direction: str) -> None:
        self.direction = direction

    def narrow(self, objects: Term, scope: object) -> Term:
        return call("intersect", objects, call("extreme", CONTEXT, self.direction))


def _parts(modifier: Modifier, kind: type[Both] | type[Either]) -> tuple[Modifier, ...]:
    return (
        modifier.parts
        if isinstance(modifier, Both | Either) and type(modifier) is kind
        else (modifier,)
    )


def _is_end(modifier: Modifier) -> bool:
    ranked = isinstance(modifier, Ranked) and modifier.direction
    return bool(ranked) or (isinstance(modifier, Vague) and isinstance(modifier.passing, _Extreme))


def _peers(anchor: Description) -> bool:
    """Whether a phrase is just "the others"."""
    return anchor.other and not (anchor.features or anchor.modifiers or anchor.single)


def _article(anchor: Description) -> Description:
    """ "Behind red cube" means behind the red cube."""
    dropped = anchor.determiner == "bare" and not anchor.plural
    return replace(anchor, determiner="the") if dropped else anchor


def _likened(relation: Term, anchor: Description | None, direct: tuple[str, str] | None) -> Meaning:
    if anchor is None or anchor == ONE_ANOTHER:
        return Mutual(Related(relation, PRONOUN, direct, likens=True), closed=anchor is not None)
    return _related(Related(relation, anchor, direct, likens=True))


def _related(related: Related) -> Meaning:
    return _anchored(replace(related, anchor=_article(related.anchor)), related.anchor)


def _anchored(modifier: Modifier, anchor: Description) -> Meaning:
    """An "and" or "or" after an anchor more likely joins something larger than the anchor."""
    joins = anchor.parts or any(
        isinstance(m, Both | Either) and any(m.anchors()) for m in anchor.modifiers
    )
    bare = anchor.determiner == "bare" and not anchor.plural
    return Unlikely(modifier, bool(joins) + 0.5 * bare)
