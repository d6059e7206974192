"""Talk about a bundled picture, and look at the reasoning behind one answer."""

import hps
from hps.datasets import sample_picture

chat = hps.Agent().start(sample_picture())
for utterance in (
    "What color is the thing in the middle?",
    "And shape?",
    "How many things are to its left?",
    "There are 40 cubes.",
):
    turn = chat.say(utterance)
    print(f"> {utterance}\n{turn.text} [{turn.status}]")

turn = chat.say("What is the size of the leftmost thing?")
print(f"\n{turn.network}\n")
for step in turn.trace:
    print(f"{step.kind:<12} {step.primitive:<12} {step.output}")
