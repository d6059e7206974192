"""Random English about a scene record, each utterance with the result that it should get.

It shares nothing with the grammar but the lay words.
"""

from typing import NamedTuple

from hps.grammar.engine.tokens import read_lexicon
from hps.worlds.clevr.constants import CLEVR
from hps.worlds.clevr.world import WORLD

LAY = {}
for meaning, phrases in read_lexicon(WORLD.lexicon)[1]:
    LAY.setdefault(meaning, []).extend(" ".join(words) for words in phrases if len(words) == 1)
LAY["small"].remove("baby")  # "baby blue" is a color
RELATIONS = {
    "left": "left of|to the left of|on the left side of|further left than|to the left from",
    "right": "right of|to the right of|on the right of|more to the right than",
    "front": "in front of|closer to the camera than|ahead of",
    "behind": "behind|in back of|farther back than|further away than",
}
ENDS = {
    "left": "leftmost @|@ furthest to the left|left-most @|@ on the far left|far left @",
    "right": "rightmost @|@ farthest right|right most @|@ all the way to the right",
    "front": "frontmost @|@ closest to the camera|closest @|@ nearest to the viewer",
    "behind": "rearmost @|@ furthest from the camera|farthest @|@ at the very back",
}
BEFORE = "Okay, |Thanks! |Hi, |so |Now, |And |Quick question: |Please, |Great. "
AFTER = ", please| in the picture| here| in this image"


class Phrase(NamedTuple):
    words: str
    fits: frozenset


class Speaker:
    def __init__(self, record, random):
        self.objects, self.related, self.random = record["objects"], record["relationships"], random
        self.everything = frozenset(range(len(self.objects)))
        self.it = self.them = None

    def pick(self, options):
        return self.random.choice(options.split("|") if isinstance(options, str) else [*options])

    def word(self, value):
        return self.pick([value, self.pick(LAY.get(value, [value]))])

    def having(self, attribute, value):
        return frozenset(n for n in self.everything if self.objects[n][attribute] == value)

    def kind(self, plural, model=None):
        """Adjectives and a noun, which fit `model` if there is one."""
        model = model or {a: self.pick(self.objects)[a] for a in CLEVR}
        words, fits = [], self.everything
        for attribute in CLEVR:
            if self.random.random() < (0.6 if attribute == "shape" else 0.3):
                fits &= self.having(attribute, model[attribute])
                words.append(self.word(model[attribute] + "s" * (plural and attribute == "shape")))
            elif attribute == "shape":
                words.append(self.pick("thing|object|item") + "s" * plural)
        return Phrase(" ".join(words), fits)

    def definite(self, plain=False):
        """A phrase for one object. A `plain` one ends with its noun."""
        if self.it and self.random.random() < 0.6:
            it, self.it = self.it, None  # a second "it" might mean the sentence's subject
            return Phrase(self.pick("it|it|that one|this object"), it)
        words, fits = self.kind(False, self.pick(self.objects))
        if len(fits) > 1:
            direction = self.pick(ENDS)
            forms = [f for f in ENDS[direction].split("|") if f.endswith("@") or not plain]
            words = self.pick(forms).replace("@", words)
            fits = frozenset(n for n in fits if fits.isdisjoint(self.related[direction][n]))
        return Phrase(f"the {words}", fits)

    def quality(self, plural):
        attribute = self.pick(CLEVR)
        value = self.pick(self.objects)[attribute]
        words = self.word(value + "s" * (plural and attribute == "shape"))
        if attribute == "shape" and not plural:
            words = f"a {words}"
        elif attribute == "material" and self.random.random() < 0.3:
            words = f"made of {value}"
        return Phrase(words, self.having(attribute, value))

    def place(self):
        direction, anchor = self.pick(RELATIONS), self.definite(plain=True)
        fits = frozenset(self.related[direction][min(anchor.fits)])
        return Phrase(f"{self.pick(RELATIONS[direction])} {anchor.words}", fits)

    def likeness(self):
        attribute, anchor = self.pick(CLEVR), self.definite(plain=True)
        fits = self.having(attribute, self.objects[min(anchor.fits)][attribute]) - anchor.fits
        return Phrase(f"the same {attribute} as {anchor.words}", fits)

    def complement(self, plural, relational=True):
        """What may follow "is"."""
        first, second = self.quality(plural), self.quality(plural)
        options = [
            first,
            first,
            Phrase(f"not {first.words}", self.everything - first.fits),
            Phrase(f"either {first.words} or {second.words}", first.fits | second.fits),
            Phrase(f"{first.words} but not {second.words}", first.fits - second.fits),
            Phrase(
                f"neither {first.words} nor {second.words}",
                self.everything - first.fits - second.fits,
            ),
        ]
        if relational:
            place = self.place()
            both = Phrase(f"{first.words} and {place.words}", first.fits & place.fits)
            options += [place, place, self.likeness(), both]
        return self.pick(options)

    def nominal(self, plural):
        """A kind, perhaps with one modifier."""
        kind, inner, like = self.kind(plural), self.complement(plural), self.likeness()
        verb, have = ("are", "have") if plural else ("is", "has")
        modifier = self.pick(
            [
                *[Phrase("", self.everything)] * 4,
                *[self.place()] * 2,
                *[Phrase(f"{self.pick('that|which')} {verb} {inner.words}", inner.fits)] * 3,
                Phrase(f"{self.pick(f'that {have}|with|of')} {like.words}", like.fits),
            ]
        )
        return Phrase(f"{kind.words} {modifier.words}".strip(), kind.fits & modifier.fits)

    def counting(self):
        some, kind, inner = self.nominal(True), self.kind(True), self.complement(True)
        if self.random.random() < 0.3:
            return f"how many {kind.words} are {inner.words}", len(kind.fits & inner.fits)
        frame = self.pick(
            "how many @ are there|how many @ do you see|what is the number of @|count the @"
            "|how many @|can you tell me how many @ there are|what number of @ are there"
        )
        return frame.replace("@", some.words), len(some.fits)

    def existence(self):
        one, some, number = self.nominal(False), self.nominal(True), self.random.randint(2, 3)
        return self.pick(
            [
                (self.pick("is there a |do you see a |is there any ") + one.words, bool(one.fits)),
                (self.pick("are there any |any |are there ") + some.words, bool(some.fits)),
                (f"are there at least {number} {some.words}", len(some.fits) >= number),
                (f"are there more than {number} {some.words}", len(some.fits) > number),
                (f"are there exactly {number} {some.words}", len(some.fits) == number),
            ]
        )

    def query(self):
        attribute, subject = self.pick(CLEVR), self.definite()
        sole = self.nominal(False)
        if len(sole.fits) == 1:
            subject = Phrase(f"the {sole.words}", sole.fits)
        frame = self.pick(
            "what # is @|what is the # of @|what's the # of @|tell me the # of @|# of @"
            "|which # does @ have|do you know what # @ is|@ is what #"
        )
        words = frame.replace("#", attribute).replace("@", subject.words)
        return words, self.objects[min(subject.fits)][attribute]

    def polar(self):
        subject, inner = self.definite(plain=True), self.complement(False)
        return f"is {subject.words} {inner.words}", subject.fits <= inner.fits

    def quantified(self):
        kind, inner = self.kind(True, self.pick(self.objects)), self.complement(True)
        holders = len(kind.fits & inner.fits)
        quantifier, truth = self.pick(
            [
                (self.pick("all|all the|all of the"), holders == len(kind.fits)),
                (self.pick("any|any of the|some of the"), holders > 0),
                ("most of the", 2 * holders > len(kind.fits)),
            ]
        )
        return f"are {quantifier} {kind.words} {inner.words}", truth

    def numbers(self):
        first, second = self.kind(True), self.kind(True)
        a, b = len(first.fits), len(second.fits)
        frame, answer = self.pick(
            [
                ("are there more @ than #", a > b),
                ("are there fewer @ than #", a < b),
                ("are there as many @ as #", a == b),
                ("is the number of @ greater than the number of #", a > b),
                ("is there the same number of @ and #", a == b),
                ("what is the number of @ plus the number of #", a + b),
                ("what is the number of @ minus the number of #", a - b),
                ("how many @ are there if you subtract the number of #", a - b),
                ("how many more @ are there than #", max(a - b, 0)),
            ]
        )
        return frame.replace("@", first.words).replace("#", second.words), answer

    def claim(self):
        one, some, number = self.nominal(False), self.nominal(True), self.random.randint(2, 3)
        subject, inner = self.definite(plain=True), self.complement(False)
        there = self.pick("there is|the image has|I see|there's")
        return self.pick(
            [
                (f"{there} a {one.words}", bool(one.fits)),
                (f"{there} no {one.words}", not one.fits),
                (f"{there} exactly one {one.words}", len(one.fits) == 1),
                (f"there are {number} {some.words}", len(some.fits) == number),
                (f"there are no {some.words}", not some.fits),
                (f"{subject.words} is {inner.words}", subject.fits <= inner.fits),
            ]
        )

    def about_them(self):
        inner, attribute = self.complement(True), self.pick(CLEVR)
        holders, values = self.them & inner.fits, {self.objects[n][attribute] for n in self.them}
        them = self.pick("them|those|these")
        return self.pick(
            [
                (f"how many of {them} are {inner.words}", len(holders)),
                (f"how many {'' if holders else 'of them '}are {inner.words}", len(holders)),
                (f"are any of {them} {inner.words}", bool(holders)),
                (f"is one of {them} {inner.words}", bool(holders)),
                (f"are they all {inner.words}", holders == self.them),
                (f"what {attribute}s are they", sorted(values)),
                (f"are they the same {attribute}", len(values) == 1),
            ]
        )

    def dialogue(self):
        """Perhaps a turn that sets a topic, then an utterance, and the result of that."""
        self.it = self.them = None
        subject, group, opening = self.definite(), self.kind(True), []
        if self.random.random() < 0.3:
            opening, self.it = [f"What {self.pick(CLEVR)} is {subject.words}?"], subject.fits
        elif self.random.random() < 0.3 and len(group.fits) > 1:
            opening, self.them = [f"How many {group.words} are there?"], group.fits
        words, result = self.utterance()
        return [*opening, words], result

    def utterance(self):
        """Some words, with the answer to a question or the status of a statement."""
        kinds = self.counting, self.existence, self.query, self.polar, self.quantified, self.numbers
        make = self.about_them if self.them else self.pick([*kinds, self.claim])
        words, truth = make()
        before, after = (
            self.pick(each) * (self.random.random() < 0.15) for each in (BEFORE, AFTER)
        )
        if make == self.claim:
            return f"{before}{words}{self.pick('.|')}", "noted" if truth else "contradicted"
        answer = ("no", "yes")[truth] if isinstance(truth, bool) else truth
        return f"{before}{words}{after}{self.pick('?|?|')}", answer
