"""The meanings of the rules in frequencies.lark."""

from __future__ import annotations

from hps.grammar.engine.chart import Unlikely
from hps.grammar.english.counting import Counting, Frequency
from hps.grammar.semantics.descriptions import UNBOUNDED, Bound, Description, Modifier, Scope
from hps.grammar.semantics.modifiers import Among, Not
from hps.grammar.semantics.terms import CONTEXT, Term, call

ValuesAsked = tuple[Description, str]
"""Some objects, and the attribute of them that is asked for."""
Meant = Term | Unlikely | None


class Frequencies(Counting):
    def values_asked(
        self, quality: Modifier | None, attribute: str, domain: Description | None
    ) -> ValuesAsked | None:
        if domain and not domain.plural and (domain.definite or domain.determiner != "bare"):
            return None
        objects = Description(plural=True, among=domain.members() if domain else CONTEXT)
        return objects.modified(quality) if quality else objects, attribute

    def most(self) -> str:
        return "most"

    def least(self) -> str:
        return "least"

    def commoner(self, attribute: str | None, more: str, options: Description) -> Meant:
        claim = self.more_of_which(more, options)
        return claim.asked() if claim else None

    def extremely(self, extent: str) -> Frequency:
        return lambda objects, attribute: call(
            "commonest" if extent == "most" else "rarest", objects, attribute
        )

    def so_often(self, bound: Bound) -> Frequency:
        least, most = max(bound.least - 1, 0), bound.most - 1
        return lambda objects, attribute: call(
            "to-some", objects, objects, call("sharing", attribute), least, most
        )

    def again(self) -> Frequency:
        return self.so_often(Bound(2, UNBOUNDED))

    def occurring(
        self, asked: ValuesAsked, frequency: Frequency, domain: Description | None = None
    ) -> Meant:
        objects, attribute = asked
        if domain:
            objects = objects.modified(Among(domain))
        return Unlikely(
            call("query-shared", frequency(objects.objects(), attribute), attribute), -0.1
        )

    def most_often(self, extent: str, asked: ValuesAsked) -> Meant:
        return self.occurring(asked, self.extremely(extent))

    def borne_by(self, attribute: str, bound: Bound, nominal: Description) -> Meant:
        return self.occurring((nominal, attribute), self.so_often(bound))

    def always(self, attribute: str, quality: Modifier) -> Meant:
        """The value whose bearers all have a quality."""
        holders = quality.narrow(CONTEXT, Scope())
        mixed = call(
            "to-any", holders, call("exclude", CONTEXT, holders), call("sharing", attribute)
        )
        return call("query-shared", call("exclude", holders, mixed), attribute)

    def never(self, attribute: str, quality: Modifier) -> Meant:
        return self.always(attribute, Not(quality))

    def half_had(self, attribute: str, whole: Description) -> Meant:
        return Unlikely(
            call("query-shared", call("half-having", whole.members(), attribute), attribute), -0.1
        )

    def so_many_of(self, bound: Bound, attribute: str) -> Meant:
        return self.borne_by(attribute, bound, Description(plural=True))

    def just_once(self) -> Frequency:
        return self.so_often(Bound(1, 1))

    def lacking(self, asked: ValuesAsked) -> Meant:
        return Unlikely(call("query-absent", asked[0].objects(), asked[1]), -0.1)

    def most_had(self, attribute: str, extent: str, nominal: Description | None) -> Meant:
        return self.most_often(extent, (nominal or Description(plural=True), attribute))

    def repeated(self, asked: ValuesAsked) -> Meant:
        return self.occurring(asked, self.again())
