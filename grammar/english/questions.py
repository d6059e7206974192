"""The meanings of the rules in questions.lark."""

from __future__ import annotations

from dataclasses import replace

from hps.grammar.engine.chart import Unlikely, unwrapped
from hps.grammar.english import comparisons, costs, phrases, places
from hps.grammar.english.clauses import Property
from hps.grammar.english.comparisons import ONE_ANOTHER, Attributes
from hps.grammar.english.frequencies import Meant
from hps.grammar.semantics.claims import Clause
from hps.grammar.semantics.descriptions import PRONOUN, Description, Modifier, Scope
from hps.grammar.semantics.modifiers import Among, Either, Linked, Mutual, Related
from hps.grammar.semantics.terms import CONTEXT, Term, call, spelt_out
from hps.scene.world import World


def asked(clause: Clause) -> Term:
    return clause.asked()


def any_at_all(nominal: Description) -> Term | None:
    return None if nominal.number else call("exist", nominal.objects())


def with_options(question: Term, options: Modifier) -> Meant:
    """Options that are values of the attribute asked for add nothing."""
    offered = (
        {a for part in options.parts for a, _ in part.features()}
        if isinstance(options, Either)
        else None
    )
    fits = question.primitive.startswith("query") and offered == {question.inputs[-1]}
    return Unlikely(question, costs.OPTIONS_OFFERED) if fits else None


def any_more(nominal: Description) -> Term | None:
    return any_at_all(replace(nominal, other=True))


# The value of something named


def query(world: World, asked: Property) -> Meant:
    attributes, owner = asked
    if owner.determiner == "any" and not owner.plural:
        owner = replace(owner, determiner="a")
    meant = owner
    if owner.determiner == "bare" and not owner.plural and not owner.definite:
        meant = replace(owner, determiner="the", plural=attributes.plural)  # sphere colors
    terms = [_value(attributes, attribute, meant) for attribute in attributes]
    listed = call("name-value", terms[0]) if terms[1:] else terms[0]
    for term in terms[1:]:
        listed = call("add-value", listed, term)
    loose = owner.determiner in ("no", "any", "several") and not owner.parts
    named = owner.determiner == "a" and world.noun in owner.given
    loose = loose or not (owner.definite or owner.plural or named)
    told = any(a in attributes for m in owner.modifiers for a, _ in m.features())
    return Unlikely(listed, costs.LOOSE_OWNER * loose + costs.VALUE_ALREADY_GIVEN * told)


def _value(asked: Attributes, attribute: str, owner: Description) -> Term:
    if owner.determiner == "no":
        return call("query-absent", owner.objects(), attribute)
    if owner.determiner == "most":
        return call("query-shared", call("commonest", owner.members(), attribute), attribute)
    if owner.determiner == "half":
        return call("query-shared", call("half-having", owner.members(), attribute), attribute)
    if owner.bound and owner.bound.least > 1 and not any(m.order == 2 for m in owner.modifiers):
        owner = owner.modified(unwrapped(comparisons.like((attribute,), ONE_ANOTHER)))
    if not owner.plural and owner.determiner != "every":
        return call("query", owner.one(), attribute)
    # A list is expected of a group that the conversation has gathered. "What color are the
    # cubes?" takes them to have one.
    gathered = owner.determiner == "pronoun" or owner.other or owner.head != "noun"
    listed = asked.plural or gathered
    return call("query-all" if listed else "query-shared", owner.members(), attribute)


def query_of(
    world: World, attributes: Attributes | str, owner: Description, made: str | None = None
) -> Meant:
    asked = Attributes.of(attributes)
    return query(world, Property(asked, owner)) if made in (None, *asked) else None


def query_by(
    world: World, owner: Description, attributes: Attributes | str, named: str | None = None
) -> Meant:
    if attributes == world.noun and owner.plural:  # "shaped like"
        return query_of(world, Attributes([attributes], plural=True), owner)
    return query_of(world, attributes, owner, named)


def query_unspoken(world: World, attribute: str, made: str | None = None) -> Meant:
    meant = query_of(world, attribute, PRONOUN, made)
    return meant and Unlikely(unwrapped(meant), costs.UNSPOKEN_OWNER)


def query_several(world: World, number: int, attributes: Attributes, owner: Description) -> Meant:
    return query_of(world, attributes, owner) if attributes.plural else None


def query_made_later(world: World, owner: Description, attribute: str, modifier: Modifier) -> Meant:
    """ "What is the cube made of that is green?"."""
    late = (
        owner.determiner == "the"
        and modifier.features()
        and query_of(world, attribute, owner.modified(modifier))
    )
    return Unlikely(unwrapped(late), costs.LATE_MODIFIER) if late else None


def query_noun(world: World, owner: Description) -> Meant:
    return query_of(world, world.noun, owner)


def query_shared(world: World, attributes: Attributes | str, owner: Description) -> Meant:
    (attribute, *more) = Attributes.of(attributes)
    if more or not owner.plural:
        return None
    if owner.determiner == "most":
        return query_of(world, attribute, owner)
    alike = unwrapped(comparisons.like((attribute,), ONE_ANOTHER))
    sharing = alike.narrow(owner.members(), Scope(size=owner.bound))
    return Unlikely(call("query-shared", sharing, attribute), costs.SHARED_VALUE)


def shared_by(world: World, owner: Description, attributes: Attributes) -> Meant:
    return query_shared(world, attributes, owner)


def like_what(
    world: World, model: Description, attributes: Attributes, nominal: Description
) -> Meant:
    return which_one(world, nominal, unwrapped(comparisons.like(attributes, model)))


def in_common(group: Description) -> Meant:
    return (
        call("in-common", group.members(), ", ".join(map(spelt_out, group.given)))
        if group.plural
        else None
    )


# Selecting an object


def which_one(world: World, nominal: Description, predicate: Modifier | None = None) -> Meant:
    if nominal.head == "none" and nominal.features:
        return None
    nominal = replace(nominal, number=0)
    sought = nominal.modified(predicate) if predicate else nominal
    if nominal.anaphoric:
        rivals = replace(nominal, determiner="the", plural=True).objects()
        return _identified(rivals, predicate, nominal.plural)
    kind = dict(nominal.features).get(world.noun)
    if world.open and kind and not world.is_category(kind):  # which dog: "poodle", or "brown"
        return call(
            "identify", sought.within(Scope(wanted=int(not nominal.plural))), nominal.objects()
        )
    attribute = _naming(world, sought)
    if isinstance(predicate, Related) and (predicate.adjacent or isinstance(predicate, Linked)):
        return call("query-shared", sought.within(Scope(wanted=int(not nominal.plural))), attribute)
    return _selected(sought, Attributes([attribute], nominal.plural))


def which_there(world: World, nominal: Description) -> Meant:
    meant = which_one(world, nominal) if nominal.plural else None
    return meant and Unlikely(meant, costs.WHICH_WITHOUT_PREDICATE)


def which_of_them(world: World, predicate: Modifier) -> Meant:
    if isinstance(predicate, Among) and predicate.group.definite and not predicate.group.anaphoric:
        return None
    return Unlikely(which_one(world, Description(head="one"), predicate), costs.WHICH_WITHOUT_NOUN)


def which_beyond(
    world: World, nominal: Description | None, subject: Description, direction: str
) -> Meant:
    relation = Related(call("converse", call("lying", direction)), subject)
    if world.geometry.adjacent:
        opposite = world.geometry.directions[spelt_out(direction)].opposite
        relation = unwrapped(places.related(world, (opposite,), subject))
    return which_one(world, nominal, relation) if nominal else what_is(world, relation)


def which_beside(world: World, nominal: Description | None, subject: Description) -> Meant:
    close = unwrapped(places.next_to(world, subject))
    return close and which_one(world, nominal or Description(), close)


def which_nearer(subject: Description, direction: str, options: Description) -> Meant:
    if options.determiner != "any" or not all(p.single for p in (subject, *options.parts)):
        return None
    measure = places.nearest_to(subject) if direction == "front" else places.furthest_from(subject)
    return Unlikely(which_of(options, unwrapped(measure)), costs.WHICH_IS_NEARER)


def which_of(group: Description, predicate: Modifier) -> Meant:
    if not group.plural:
        return None
    meant = _identified(group.members(), predicate, False)
    for attribute in reversed(
        group.parts[0].given if group.parts else {}
    ):  # answer in the options' terms
        if len({part.given.get(attribute) for part in group.parts} - {None}) == len(group.parts):
            return call("query-shared", meant.inputs[0], attribute)
    return meant


def which_of_these(predicate: Modifier, series: Description) -> Meant:
    return which_of(series, predicate) if series.determiner == "any" else None


def which_kind_of_these(nominal: Description, predicate: Modifier, series: Description) -> Meant:
    if series.determiner != "any" or nominal.modifiers:
        return None
    parts = (
        replace(p, features=tuple(dict.fromkeys(p.features + nominal.features)))
        for p in series.parts
    )
    return (
        which_of(unwrapped(phrases.or_series(*parts)), predicate)
        if len(series.parts) == 2
        else which_of(series, predicate)
    )


def which_value(attribute: str, nominal: Description, predicate: Modifier | None) -> Meant:
    sought = nominal.modified(predicate) if predicate else nominal
    if attribute in sought.given or nominal.head == "none":
        return None
    return _selected(sought, Attributes([attribute]))


def what_is(world: World, predicate: Modifier) -> Meant:
    if isinstance(predicate, Among) and predicate.group.definite:
        named = predicate.group
        attribute = _naming(world, named)
        meant = query_of(world, attribute, named)
        return meant and Unlikely(
            unwrapped(meant), costs.WHAT_IS_IT * (named.determiner == "pronoun")
        )
    if predicate.order < 2 and not predicate.features():  # several things may be behind it
        wanted = int(isinstance(predicate, Related) and predicate.adjacent)
        return call("query-shared", predicate.narrow(CONTEXT, Scope(wanted=wanted)), world.noun)
    return which_one(world, Description(), predicate)


def value_of_what(attributes: Attributes, predicate: Modifier) -> Meant:
    if attributes[1:] or (isinstance(predicate, Among) and predicate.group.definite):
        return None
    return _selected(Description(plural=attributes.plural).modified(predicate), attributes)


def values_present(attributes: Attributes) -> Meant:
    return None if attributes[1:] else call("query-all", CONTEXT, attributes[0])


def all_present(world: World) -> Term:
    return call("query-all", CONTEXT, world.noun)


def _naming(world: World, sought: Description) -> str:
    """The attribute that tells which object is meant: the first that the words leave open."""
    noun = world.noun
    if world.open or noun not in sought.given:
        return noun
    given = set(map(spelt_out, sought.given))
    return next((attribute for attribute in world.naming_order() if attribute not in given), noun)


def _selected(sought: Description, attributes: Attributes) -> Term:
    if sought.plural:
        return call(
            "query-all" if attributes.plural else "query-shared",
            sought.objects(),
            attributes[0],
        )
    if not sought.features and any(getattr(m, "comparative", False) for m in sought.modifiers):
        sought = replace(sought, determiner="the", head="one")  # the larger, of those at hand
    alike = any(isinstance(m, Mutual) and not m.differs for m in sought.modifiers)
    if alike:
        return call("query-shared", sought.objects(), attributes[0])
    return call("query", call("unique", sought.within(Scope(wanted=1))), attributes[0])


def _identified(rivals: Term, predicate: Modifier | None, plural: bool) -> Term:
    chosen = (
        predicate.narrow(rivals, Scope(wanted=int(not plural), mutual=True))
        if predicate
        else rivals
    )
    return call("identify", chosen, rivals)
