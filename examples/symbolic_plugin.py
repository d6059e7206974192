"""Teach one agent a new question: a primitive, the construction that reaches it, and a word."""

import hps
from hps.datasets import sample_picture


@hps.primitive
def percentage(part: hps.Objects, whole: hps.Objects) -> int:
    """How many in a hundred of the whole are in the part."""
    if not whole:
        raise hps.NoReferent
    return round(100 * len(part) / len(whole))


def meaning(whole, predicate):
    return hps.call("percentage", whole.modified(predicate).objects(), whole.objects())


plugin = hps.Plugin(
    primitives=[percentage],
    words={"marble": "small sphere", "percent": "percentage"},
    constructions=[hps.Construction('"what" "percentage" "of" np predicate', meaning)],
)

if __name__ == "__main__":
    chat = hps.Agent(plugins=[plugin]).start(sample_picture())
    print(chat.say("What percent of the things are metal?").explain())
    print(chat.say("How many marbles are there?").text)
