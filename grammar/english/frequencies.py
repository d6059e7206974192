"""The meanings of the rules in frequencies.lark."""

from __future__ import annotations

from hps.grammar.engine.chart import Unlikely
from hps.grammar.english import amounts, costs
from hps.grammar.english.counting import Frequency
from hps.grammar.semantics.descriptions import UNBOUNDED, Bound, Description, Modifier, Scope
from hps.grammar.semantics.modifiers import Among, Not
from hps.grammar.semantics.terms import CONTEXT, Term, call
from hps.scene.world import World

ValuesAsked = tuple[Description, str]
"""Some objects, and the attribute of them that is asked for."""
Meant = Term | Unlikely | None


def values_asked(
    quality: Modifier | None, attribute: str, domain: Description | None
) -> ValuesAsked | None:
    if domain and not domain.plural and (domain.definite or domain.determiner != "bare"):
        return None
    objects = Description(plural=True, among=domain.members() if domain else CONTEXT)
    return objects.modified(quality) if quality else objects, attribute


def most() -> str:
    return "most"


def least() -> str:
    return "least"


def commoner(world: World, attribute: str | None, more: str, options: Description) -> Meant:
    claim = amounts.more_of_which(world, more, options)
    return claim.asked() if claim else None


def extremely(extent: str) -> Frequency:
    return lambda objects, attribute: call(
        "commonest" if extent == "most" else "rarest", objects, attribute
    )


def so_often(bound: Bound) -> Frequency:
    least, most = max(bound.least - 1, 0), bound.most - 1
    return lambda objects, attribute: call(
        "to-some", objects, objects, call("sharing", attribute), least, most
    )


def again() -> Frequency:
    return so_often(Bound(2, UNBOUNDED))


def occurring(asked: ValuesAsked, frequency: Frequency, domain: Description | None = None) -> Meant:
    objects, attribute = asked
    if domain:
        objects = objects.modified(Among(domain))
    return Unlikely(
        call("query-shared", frequency(objects.objects(), attribute), attribute), costs.BY_FREQUENCY
    )


def most_often(extent: str, asked: ValuesAsked) -> Meant:
    return occurring(asked, extremely(extent))


def borne_by(attribute: str, bound: Bound, nominal: Description) -> Meant:
    return occurring((nominal, attribute), so_often(bound))


def always(attribute: str, quality: Modifier) -> Meant:
    """The value whose bearers all have a quality."""
    holders = quality.narrow(CONTEXT, Scope())
    mixed = call("to-any", holders, call("exclude", CONTEXT, holders), call("sharing", attribute))
    return call("query-shared", call("exclude", holders, mixed), attribute)


def never(attribute: str, quality: Modifier) -> Meant:
    return always(attribute, Not(quality))


def half_had(attribute: str, whole: Description) -> Meant:
    return Unlikely(
        call("query-shared", call("half-having", whole.members(), attribute), attribute),
        costs.BY_FREQUENCY,
    )


def so_many_of(bound: Bound, attribute: str) -> Meant:
    return borne_by(attribute, bound, Description(plural=True))


def just_once() -> Frequency:
    return so_often(Bound(1, 1))


def lacking(asked: ValuesAsked) -> Meant:
    return Unlikely(call("query-absent", asked[0].objects(), asked[1]), costs.BY_FREQUENCY)


def most_had(attribute: str, extent: str, nominal: Description | None) -> Meant:
    return most_often(extent, (nominal or Description(plural=True), attribute))


def repeated(asked: ValuesAsked) -> Meant:
    return occurring(asked, again())
