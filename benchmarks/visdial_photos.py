"""How well, and how fast, free-form backends answer VisDial's questions about some pictures.

    python benchmarks/visdial_photos.py PICTURES DIALOGS.json... --freeform photos

Each round is asked with the caption and the people's own earlier rounds. Where the person said yes
or no, the backend answers freely. Elsewhere it chooses among ten drawn options.
"""

import argparse
import re
import time
from random import Random
from statistics import mean, median

import hps.freeform
from hps.freeform.mgscrn.data.corpus import having, read_chosen
from hps.freeform.mgscrn.data.options import Sampler
from hps.freeform.mgscrn.data.pictures import find_pictures
from hps.util.pictures import load_picture


def verdict(answer):
    found = re.match(r"(yes|no)\b", answer, re.IGNORECASE)
    return found and found[1].lower()


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pictures")
parser.add_argument("dialogs", nargs="+")
parser.add_argument("--freeform", action="append", required=True)
arguments = parser.parse_args()
pictures, every = find_pictures([arguments.pictures]), read_chosen(arguments.dialogs)
dialogs, sampler = having(every, pictures, arguments.pictures), Sampler(every, 10)
truths = [verdict(r.answer) for dialog in dialogs for r in dialog.rounds if verdict(r.answer)]
print(f"always yes: {truths.count('yes') / len(truths):.0%} of {len(truths)}")

for spec in arguments.freeform:
    backend, rng, polar, other, first, later = hps.freeform.load(spec), Random(0), [], [], [], []
    for dialog in dialogs:
        picture, said = load_picture(pictures[dialog.image_id]), [r[:2] for r in dialog.rounds]
        for number, (question, truth) in enumerate(said):
            options = None if verdict(truth) else sampler.draw(question, truth, rng)
            start = time.process_time()
            answer, *_ = backend.answer(
                picture, said[:number], f"{question}?", caption=dialog.caption, candidates=options
            )
            if options:
                other.append(answer == truth)
            else:
                (later if number else first).append(time.process_time() - start)
                polar.append(verdict(answer) == verdict(truth))
    print(
        f"{backend.name}: yes or no {mean(polar):.0%} of {len(polar)}, others {mean(other):.0%} of"
        f" {len(other)}; a first turn {median(first):.1f} s of CPU, later {median(later):.1f} s"
    )
