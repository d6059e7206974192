"""How well, and how fast, free-form backends answer VisDial's yes-or-no rounds.

    python benchmarks/visdial_photos.py PICTURES DIALOGS.json... --freeform photos

Each round is asked with the caption and the people's own earlier rounds.
"""

import argparse
import re
import statistics
import time

import hps.freeform
from hps.core.pictures import load_picture
from hps.visdial.corpus import having, read_chosen
from hps.visdial.pictures import find_pictures


def verdict(answer):
    found = re.match(r"(yes|no)\b", answer, re.IGNORECASE)
    return found and found[1].lower()


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pictures")
parser.add_argument("dialogs", nargs="+")
parser.add_argument("--freeform", action="append", required=True)
arguments = parser.parse_args()
pictures = find_pictures([arguments.pictures])
dialogs = having(read_chosen(arguments.dialogs), pictures, arguments.pictures)
truths = [verdict(r.answer) for dialog in dialogs for r in dialog.rounds if verdict(r.answer)]
print(f"{len(truths)} rounds; always yes: {truths.count('yes') / len(truths):.0%}")

for spec in arguments.freeform:
    backend, right, first, later = hps.freeform.load(spec), 0, [], []
    for dialog in dialogs:
        picture, times = load_picture(pictures[dialog.image_id]), []
        said = [each[:2] for each in dialog.rounds]
        for number, (question, truth) in enumerate(said):
            if verdict(truth):
                start = time.process_time()
                answer = backend.answer(
                    picture, said[:number], f"{question}?", caption=dialog.caption
                )
                times.append(time.process_time() - start)
                right += verdict(answer[0]) == verdict(truth)
        first, later = first + times[:1], later + times[1:]
    print(
        f"{backend.name}: {right / len(truths):.0%} right; median CPU time"
        f" {statistics.median(first):.1f} s for a first turn, {statistics.median(later):.1f} s later"
    )
