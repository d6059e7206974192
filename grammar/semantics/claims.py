"""What a clause means: something that can be asked, for an answer, or stated, for a check."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hps.core.errors import NotUnderstood
from hps.grammar.semantics.descriptions import (
    PRONOUN,
    UNBOUNDED,
    Bound,
    Description,
    Modifier,
    Scope,
)
from hps.grammar.semantics.modifiers import Among, Both, Either, Middle, Mutual, Not, Ranked
from hps.grammar.semantics.terms import CONTEXT, IT, Term, call


@dataclass(frozen=True)
class Claim:
    truth: Term
    about: Term = CONTEXT
    """The objects that it puts under discussion."""
    choice: Term | None = None
    """The answer, if asking it offers options instead of yes and no."""

    def asked(self) -> Term:
        return self.choice or self.truth

    def stated(self) -> Term:
        """The objects that it is about, by way of steps that fail if it is false."""
        return call("insist", self.about, self.truth)

    def introduced(self) -> list[Term]:
        return []


@dataclass(frozen=True)
class Existence:
    """That what a phrase describes is there."""

    sought: Description

    def asked(self) -> Term:
        sought = self.sought
        if sought.bound and sought.bound.loose and sought.bound.least < sought.bound.most:
            return call("count", sought.objects())  # "are there nine or ten"
        return self.truth

    @property
    def truth(self) -> Term:
        sought = self.sought
        if sought.parts and sought.determiner != "any":
            return _conjoined([Existence(part).truth for part in sought.parts])
        if sought.determiner in ("every", "most", "half"):
            raise NotUnderstood('I can tell whether there are any, or "how many" there are.')
        if (
            sought.bound
            and sought.bound.loose
            and any(isinstance(m, Mutual) for m in sought.modifiers)
        ):
            least = Bound(sought.bound.least, UNBOUNDED)  # two of a color are among three of it
            return call("exist", replace(sought, bound=least).objects())
        return quantity(
            sought,
            replace(sought, determiner="any").objects() if sought.definite else sought.objects(),
        )

    def stated(self) -> Term:
        sought = self.sought
        if sought.bound and sought.bound[:2] == (1, 1) and Middle() in sought.modifiers:
            sought = replace(sought, bound=None)  # only one can be the most central
        exact = sought.bound and sought.bound.least == sought.bound.most
        if (
            sought.parts
            or (sought.bound and not exact)
            or sought.determiner in ("every", "most", "half")
        ):
            return call("insist", sought.objects(), self.truth)
        if sought.bound or sought.determiner == "no":
            return call("exactly", sought.objects(), sought.bound.least if sought.bound else 0)
        if sought.plural:
            return call("several", sought.objects(stated=True))
        single = sought if sought.definite else replace(sought, determiner="a")
        return call("alone", single.one(stated=True, nearest=True))

    def introduced(self) -> list[Term]:
        sought = self.sought
        return [] if sought.bound or sought.determiner == "no" else sought.introduced()


@dataclass(frozen=True)
class Predication:
    """That a predicate holds of a subject."""

    subject: Description
    predicate: Modifier

    def asked(self) -> Term:
        subject, predicate = self.subject, self.predicate
        if subject.determiner == "any" and subject.parts and all(p.single for p in subject.parts):
            chosen = predicate.narrow(
                subject.among, Scope(wanted=int(isinstance(predicate, Ranked)))
            )
            return call("identify", call("alone", call("if-any", chosen)), subject.among)
        if isinstance(predicate, Either) and predicate.offered and labels(predicate.parts):
            if subject.determiner == "most":
                return chosen_by("most-numerous", subject.members(), predicate.parts)
            if subject.definite:
                return self._which(predicate.parts)
        return self.truth

    def _which(self, options: Sequence[Modifier]) -> Term:
        """ "Is it red or blue?" asks for its color, even if that is neither."""
        subject = self.subject
        attributes = {attribute for option in options for attribute, _ in option.features()}
        if len(attributes) == 1 and all(option.features() for option in options):
            if subject.single:
                return call("query", subject.one(), *attributes)
            return call("query-shared", subject.members(), *attributes)
        return chosen_by("borne-out", subject.members(), options)

    @property
    def truth(self) -> Term:
        subject, predicate = self.subject, self.predicate
        if subject.single:
            if isinstance(predicate, Among) and predicate.group.only and not predicate.group.plural:
                return call("all-of", predicate.group.objects(), subject.members())
            return call("is-among", subject.one(), self._holders(False))
        members = subject.members()
        if not (subject.definite or subject.determiner in ("every", "most", "half")):
            if isinstance(predicate, Ranked) and not predicate.comparative:  # of all, not of these
                predicate = Among(Description("the", modifiers=(predicate,)))
            return Existence(subject.modified(predicate)).truth
        if subject.determiner not in ("most", "half") and (
            truth := self._mutually(members, predicate)
        ):
            return truth
        primitive = (
            f"{subject.determiner}-of" if subject.determiner in ("most", "half") else "all-of"
        )
        return call(primitive, members, self._each(members))

    def _each(self, members: Term) -> Term:
        if self.predicate.order < 3:
            return self.predicate.narrow(members, Scope(mutual=True))
        return self.predicate.narrow(CONTEXT, Scope(wanted=self.subject.number))

    def _mutually(self, members: Term, predicate: Modifier) -> Term | None:
        """ "The cubes are the same color": as one another."""
        if isinstance(predicate, Not) and (truth := self._mutually(members, predicate.denied)):
            return call("negate", truth)
        if isinstance(predicate, Both) and any(isinstance(p, Mutual) for p in predicate.parts):
            return _conjoined([Predication(self.subject, p).truth for p in predicate.parts])
        if not isinstance(predicate, Mutual):
            return None
        relation = predicate.likeness.relation
        if predicate.differs and (self.subject.determiner == "every" or self.subject.number > 2):
            return call("mutually", members, call("failing", relation))
        same = call("mutually", members, relation)
        return call("negate", same) if predicate.differs else same

    def _holders(self, stated: bool) -> Term:
        """The objects of which the predicate holds. "The cube is in the middle" compares cubes."""
        subject, predicate = self.subject, self.predicate
        if subject == PRONOUN and (
            (isinstance(predicate, Mutual) and not predicate.closed)
            or getattr(predicate, "comparative", False)
        ):
            return predicate.narrow(CONTEXT, Scope(stated, subject=subject.one(stated))).replacing(
                subject.one(), EARLIER
            )
        rivals = Description(features=subject.features if isinstance(predicate, Middle) else ())
        one = subject.one(stated)
        holders = predicate.narrow(rivals.objects(), Scope(stated, subject=one))
        nested = [a for a in predicate.anchors() if a.determiner != "pronoun"]
        # In "is the cube larger than the thing behind it", "it" is the cube.
        reflexive = any(IT in a.members().parts() for a in nested) and IT not in one.parts()
        return holders.replacing(IT, one) if reflexive else holders

    def stated(self) -> Term:
        subject = self.subject
        if subject.single and not (isinstance(self.predicate, Among) and self.predicate.group.only):
            return call("alone", call("confirm", subject.one(stated=True), self._holders(True)))
        if subject.definite or subject.determiner in ("every", "most", "half"):
            return call("insist", subject.members(), self.truth)
        if subject.determiner == "no" and subject.among != CONTEXT:  # none of the cubes
            return call("insist", subject.among, self.truth)
        return Existence(subject.modified(self.predicate)).stated()

    def introduced(self) -> list[Term]:
        subject = self.subject.modified(self.predicate)
        return Existence(subject).introduced() if subject.single or not subject.plural else []


Clause = Claim | Existence | Predication
EARLIER = call(
    "unique", call("find-in-context", call("get-earlier-topic", call("get-memory")), CONTEXT)
)
"""What "it" is compared with in "is it bigger?"."""


def quantity(phrase: Description, objects: Term) -> Term:
    """Whether there are as many of the objects as a phrase's determiner says."""
    if phrase.determiner == "no":
        return call("negate", call("exist", objects))
    bound = Bound(2, UNBOUNDED) if phrase.determiner == "several" else phrase.bound
    return bounded(call("count", objects), bound) if bound else call("exist", objects)


def bounded(number: Term, bound: Bound) -> Term:
    if bound.least == bound.most:
        return call("equal", number, bound.least)
    return call("within", number, bound.least, bound.most)


def labels(options: Sequence[Modifier]) -> list[str] | None:
    """The word that tells each option from the others, if each has one."""
    found = []
    for option in options:
        own = [v for a, v in option.features() if not all((a, v) in o.features() for o in options)]
        found.append(getattr(option, "label", "") or (own[-1] if own else ""))
    return found if all(found) and len(set(found)) == len(found) else None


def chosen_by(primitive: str, objects: Term, options: Sequence[Modifier]) -> Term:
    names = labels(options)
    if not names:
        raise NotUnderstood("I cannot name those options in one word each. Ask about one of them.")
    return call(
        primitive, objects, tally([each.narrow(objects, Scope()) for each in options], names)
    )


def tally(sets: Sequence[Term], names: Sequence[str]) -> Term:
    options = call("option", sets[0], names[0])
    for objects, name in zip(sets[1:], names[1:], strict=True):
        options = call("or-option", options, objects, name)
    return options


def _conjoined(truths: Sequence[Term]) -> Term:
    return truths[0] if len(truths) == 1 else call("conjoin", truths[0], _conjoined(truths[1:]))
