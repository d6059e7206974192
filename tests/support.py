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
