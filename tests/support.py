"""Scenes and shorthands that several test files use."""

import numpy as np

import hps
from hps.worlds.clevr import camera
from hps.worlds.clevr.constants import CLEVR, RADIUS
from hps.worlds.clevr.records import relate_positions


def record_of(*things):
    """A scene record from ("small red rubber cube", how far right, how far behind) triples."""
    objects = []
    for words, right, behind in things:
        labels = dict(zip(CLEVR, words.split(), strict=True))
        centre = right * camera.RIGHT + behind * camera.BEHIND + (0, 0, RADIUS[labels["size"]])
        pixel = camera.project(np.array([centre]), camera.HOME)[0]
        objects.append(labels | {"3d_coords": centre.tolist(), "pixel_coords": pixel.tolist()})
    return {
        "objects": objects,
        "relationships": relate_positions([o["3d_coords"] for o in objects]),
    }


# From left to right. From front to back: 3, 0, 2, 4, 1.
RECORD = record_of(
    ("large red metal cube", -2.5, -1.0),
    ("large green rubber cylinder", -1.2, 2.5),
    ("small green metal sphere", 0.2, 0.1),
    ("small blue rubber cube", 1.4, -2.0),
    ("small red rubber sphere", 2.6, 1.2),
)


def doubtful(record=RECORD, beliefs=None, presence=None, reorders=()):
    """A scene as perception might give it: nearly sure, but for `beliefs[index, attribute]`."""
    detections = []
    for index, entry in enumerate(record["objects"]):
        own = {}
        for attribute, values in CLEVR.items():
            given = (beliefs or {}).get((index, attribute), {entry[attribute]: 1.0})
            own[attribute] = hps.Distribution({value: given.get(value, 1e-6) for value in values})
        attention = hps.Attention((480, 320), disc=(*entry["pixel_coords"][:2], 15))
        likely = (presence or {}).get(index, 1.0)
        detections.append(hps.Detection(own, attention, tuple(entry["3d_coords"]), None, likely))
    return hps.Scene(detections, record["relationships"], reorders=reorders)


def last_turn(agent, scene, dialogue):
    """The last turn of utterances that are separated by " / "."""
    chat = agent.start(scene)
    return [chat.say(utterance) for utterance in dialogue.split(" / ")][-1]


def graph(*objects):
    """From "name | attributes | left top right bottom | relation number; ..." for each object."""
    entries = {}
    for number, line in enumerate(objects):
        name, attributes, box, relations = (part.strip() for part in line.split("|"))
        left, top, right, bottom = map(int, box.split())
        links = [each.strip().rsplit(" ", 1) for each in relations.split(";") if each]
        entries[str(number)] = {
            "name": name,
            "x": left,
            "y": top,
            "w": right - left,
            "h": bottom - top,
            "attributes": [each.strip() for each in attributes.split(",") if each],
            "relations": [{"name": link, "object": target} for link, target in links],
        }
    return {"width": 800, "height": 600, "objects": entries}


PARK = graph(
    "man | standing, tall | 100 100 200 500 | wearing 2; wearing 3; holding 6; near 7",
    "woman | smiling | 500 200 600 500 | wearing 4; sitting on 5; wearing 14",
    "hat | black | 120 100 180 140 |",
    "t-shirt | light blue, striped | 110 180 190 320 |",
    "dress | red | 510 260 590 420 |",
    "bench | wooden, brown | 450 380 700 520 |",
    "tennis racket | white, black | 200 250 260 330 |",
    "dog | brown, small | 250 420 340 520 | to the left of 5",
    "dog | white, sleeping | 600 520 700 590 | under 5",
    "orange | | 640 360 670 385 | on 5",
    "cup | orange, plastic | 680 350 700 385 | on top of 5",
    "tail | long | 250 430 270 460 | of 7",
    "hot dog | | 20 550 60 570 |",
    "cart | | 720 400 790 480 | pulled by 8",
    "shoes | green | 520 480 580 510 |",
    "sky | cloudy | 0 0 800 90 |",
)
