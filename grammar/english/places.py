"""The meanings of the rules in places.lark."""

from __future__ import annotations

from dataclasses import replace

from hps.grammar.engine.chart import Unlikely, unwrapped
from hps.grammar.english import costs
from hps.grammar.english.nouns import Attributive
from hps.grammar.semantics.descriptions import EVERYTHING, PRONOUN, Description, Modifier
from hps.grammar.semantics.modifiers import (
    Among,
    Applied,
    Between,
    Both,
    Either,
    Extreme,
    Middle,
    Mutual,
    Ranked,
    Related,
    Vague,
)
from hps.grammar.semantics.terms import call, joined
from hps.scene.world import World

Meaning = Modifier | Unlikely | None


def lying(*directions: str) -> tuple[str, ...]:
    return directions


def related(world: World, directions: tuple[str, ...], anchor: Description) -> Meaning:
    relation = joined("jointly", (call("lying", direction) for direction in directions))
    if len(directions) > 1:
        return relating(Related(relation, anchor))
    if replace(anchor, other=False) == EVERYTHING:
        return Extreme(directions[0])
    direction, adjacent = directions[0], world.geometry.adjacent
    return relating(Related(relation, anchor, ("relate", direction), False, direction, adjacent))


def related_either(first: str, second: str, anchor: Description) -> Meaning:
    sides = (
        Related(call("lying", d), with_article(anchor), ("relate", d), label=d)
        for d in (first, second)
    )
    return Either(tuple(sides))


def beside_it(world: World, direction: str) -> Meaning:
    return related(world, (direction,), PRONOUN)


def directly(direction: str, anchor: Description) -> Meaning:
    anchor = with_article(anchor)
    if not anchor.single:
        return None
    return anchored(Vague(Ranked(call("directly", anchor.one(), direction)), None), anchor)


def directly_beside_it(direction: str) -> Meaning:
    return directly(direction, PRONOUN)


def extreme(direction: str) -> Modifier:
    return Vague(toward(direction), Extreme(direction), direction)


def region(direction: str) -> Modifier:
    return Vague(toward(direction), Applied("region", (direction,)), direction)


def side(direction: str) -> Modifier:
    return region(direction)


def sided(direction: str) -> Attributive:
    return lambda kind: kind.modified(region(direction))


def corner(first: str, second: str) -> Meaning:
    if second == "middle":
        return Vague(Ranked(call("toward-middle", first)), None)
    quarter = Both((Applied("region", (first,)), Applied("region", (second,))))
    return Vague(Ranked(call("toward-corner", first, second)), quarter) if first != second else None


def cornered(first: str, second: str) -> Unlikely | None:
    if not isinstance(place := corner(first, second), Modifier):
        return None
    return Unlikely(lambda kind: kind.modified(place), costs.CORNER)


def middle() -> Modifier:
    return Middle()


def amid(group: Description) -> Meaning:
    if not group.plural:
        return None
    if replace(group, determiner="every", other=False) == EVERYTHING:
        return Middle()
    if len(group.parts) == 2 or group.number == 2:
        return Between(group)
    return anchored(Vague(Ranked(call("amid", group.members())), None), group)


def between(ends: Description) -> Meaning:
    if not ends.plural or ends.determiner in ("no", "most", "half"):
        return None
    return Unlikely(Between(ends), costs.BETWEEN_A_PAIR if ends.parts else 0)


def next_to(world: World, anchor: Description) -> Meaning:
    if world.relation("next to"):  # it is a named relation there
        return None
    close = Related(call("beside"), anchor := with_article(anchor))
    if not anchor.definite or anchor.other:
        return anchored(close, anchor)
    return anchored(Vague(Ranked(call("near", anchor.members())), close), anchor)


def together(world: World) -> Modifier:
    close = call("related", "next to") if world.relation("next to") else call("beside")
    return Mutual(Related(close, PRONOUN), closed=True)


def among(group: Description) -> Meaning:
    fits = group.plural and group.determiner in ("pronoun", "the", "that", "every", "bare")
    return Among(group) if fits else None


# Ranking by place


def toward(direction: str) -> Modifier:
    return Middle() if direction == "middle" else Ranked(call("toward", direction), direction)


def ranked_further(direction: str) -> Meaning:
    return Ranked(call("toward", direction), direction, comparative=True)


def nearest_to(anchor: Description) -> Meaning:
    return anchored(Ranked(call("near", anchor.members())), anchor)


def furthest_from(anchor: Description) -> Meaning:
    return anchored(Ranked(call("reverse", call("near", anchor.members()))), anchor)


def camera(world: World) -> str | None:
    return "camera" if "front" in world.geometry.directions else None


def closest_kind(kind: Description, target: Description | str) -> Description:
    nearest = toward("front") if isinstance(target, str) else nearest_to(target)
    return kind.modified(unwrapped(nearest))


def farthest_kind(kind: Description, target: Description | str) -> Description:
    furthest = toward("behind") if isinstance(target, str) else furthest_from(target)
    return kind.modified(unwrapped(furthest))


def placed_kind(place: int, kind: Description, direction: str) -> Description | None:
    ranking = in_place_from(place, direction)
    return kind.modified(unwrapped(ranking)) if ranking else None


def in_place(place: int, ranking: Modifier) -> Meaning:
    return replace(ranking, place=place) if isinstance(ranking, Ranked) and place > 0 else None


def in_place_from(place: int, direction: str) -> Meaning:
    return in_place(place, toward(direction))


def closer_than(target: Description, anchor: Description) -> Meaning:
    return relating(Related(call("surpassing", call("near", target.members())), anchor))


def farther_than(target: Description, anchor: Description) -> Meaning:
    measure = call("reverse", call("near", target.members()))
    return relating(Related(call("surpassing", measure), anchor))


def with_article(anchor: Description) -> Description:
    """ "Behind red cube" means behind the red cube."""
    dropped = anchor.determiner == "bare" and not anchor.plural
    return replace(anchor, determiner="the") if dropped else anchor


def relating(related: Related) -> Unlikely:
    return anchored(replace(related, anchor=with_article(related.anchor)), related.anchor)


def anchored(modifier: Modifier, anchor: Description) -> Unlikely:
    """An "and" or "or" after an anchor more likely joins something larger than the anchor."""
    joins = anchor.parts or any(
        isinstance(m, Both | Either) and any(m.anchors()) for m in anchor.modifiers
    )
    bare = anchor.determiner == "bare" and not anchor.plural
    return Unlikely(
        modifier, costs.JOINED_ANCHOR * bool(joins) + costs.ANCHOR_WITHOUT_ARTICLE * bare
    )
