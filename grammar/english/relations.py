"""The meanings of the rules in relations.lark."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from hps.grammar.engine.chart import Unlikely
from hps.grammar.english import costs, nouns, places, questions
from hps.grammar.english.frequencies import Meant
from hps.grammar.english.places import Meaning
from hps.grammar.semantics.descriptions import GROUP, PRONOUN, Description, Feature, Modifier
from hps.grammar.semantics.modifiers import Has, Linked
from hps.grammar.semantics.terms import CONTEXT, MEMORY, Term, call, flatten
from hps.scene.world import World


class Link(NamedTuple):
    """A preposition or a verb."""

    relation: Term
    owns: bool = False
    """Whether it is the "of" of "the tail of the dog"."""

    @property
    def converse(self) -> Term:
        turned = self.relation.inputs[0] if self.relation.primitive == "converse" else None
        return turned if isinstance(turned, Term) else call("converse", self.relation)


def named_link(world: World, *words: str) -> Link | None:
    if not (found := world.relation(" ".join(words))):
        return None
    name, turned = found
    relation = call("related", name)
    return Link(call("converse", relation) if turned else relation, words == ("of",))


def owning(world: World) -> Link | None:
    return Link(call("related", world.possession)) if world.possession else None


def linked(link: Link, anchor: Description) -> Meaning:
    if anchor.head == "none" and not anchor.definite and anchor.determiner != "any":
        return None  # "in red", "wearing orange"
    meaning = places.relating(Linked(link.relation, anchor, owns=link.owns))
    return meaning._replace(cost=meaning.cost + costs.NAMED_RELATION)


def linked_from(subject: Description, link: Link) -> Meaning:
    return Unlikely(Linked(link.converse, subject), costs.OBJECT_RELATIVE)


def compounded(world: World, feature: Feature, kind: Description) -> Unlikely | None:
    if not kind.features:
        return None
    return Unlikely(nouns.adjective(world, Has((feature,)))(kind), costs.COMPOUND)


def noun_as_quality(feature: Feature) -> Unlikely:
    return Unlikely(Has((feature,)), costs.NOUN_AS_QUALITY)


def personal(feature: Feature) -> Description:
    topic = call("find-in-context", call("get-last-fitting", MEMORY, *feature), CONTEXT)
    return Description("pronoun", among=topic)


def possessed(
    world: World, owner: Description, kind: Description, *modifiers: Modifier
) -> Description | None:
    if not (link := owning(world)) or kind.head != "noun" or not kind.features:
        return None
    all_modifiers = (*kind.modifiers, Linked(link.converse, owner), *modifiers)
    return (
        replace(kind, determiner="the", modifiers=all_modifiers)
        if all(map(_plain, modifiers))
        else None
    )


def _plain(modifier: Modifier) -> bool:
    return not isinstance(modifier, nouns.Plural | nouns.Partitive)


def its_own(world: World, kind: Description, *modifiers: Modifier) -> Description | None:
    return possessed(world, PRONOUN, kind, *modifiers)


def their_own(world: World, kind: Description, *modifiers: Modifier) -> Description | None:
    return possessed(world, GROUP, kind, *modifiers)


def what_linked(
    world: World, nominal: Description | None, subject: Description, link: Link
) -> Meant:
    sought = Linked(link.converse, places.with_article(subject))
    if nominal is None:
        return questions.what_is(world, sought)
    return questions.which_one(world, nominal, sought)


def linked_to_what(
    world: World,
    preposition: str,
    nominal: Description | None,
    subject: Description,
    participle: str | None,
) -> Meant:
    link = named_link(world, *filter(None, (participle, preposition)))
    return what_linked(world, nominal, subject, link) if link else None


def count_linked(nominal: Description, subject: Description, link: Link) -> Term:
    sought = nominal.modified(Linked(link.converse, places.with_article(subject)))
    return call("count", replace(sought, plural=True).objects())


def other_link(link: Link, anchor: Description) -> Meant:
    if not anchor.definite or link.owns:
        return None
    relation = "; ".join(map(str, flatten(link.relation)))
    if anchor == PRONOUN:  # "and under it?" keeps the last question's anchor
        return Unlikely(call("swap-link", MEMORY, relation), costs.NEW_RELATION)
    return Unlikely(call("swap-relation", MEMORY, anchor.members(), relation), costs.NEW_RELATION)
