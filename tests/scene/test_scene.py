import copy
import json

import numpy as np
import pytest
from support import RECORD

import hps


def test_a_record_reads_back(scene):
    record = json.loads(json.dumps(scene.to_clevr()))
    assert record["relationships"] == RECORD["relationships"]
    assert record["objects"][3]["3d_coords"] == RECORD["objects"][3]["3d_coords"]
    assert hps.Scene.from_clevr(record).to_clevr() == record


def test_relations_come_from_coordinates_or_coordinates_are_not_needed(agent):
    placed = hps.Scene.from_clevr({"objects": RECORD["objects"]})
    assert placed.to_clevr()["relationships"] == RECORD["relationships"]
    labels = [{k: v for k, v in entry.items() if "coords" not in k} for entry in RECORD["objects"]]
    related = hps.Scene.from_clevr(RECORD | {"objects": labels})
    assert agent.start(related).say("What shape is the thing in the middle?").answer == "sphere"


def test_a_scene_graph_classifies_a_drawn_map(scene):
    drawn = np.zeros((32, 48))
    x, y, _ = scene.objects[3].pixel
    drawn[int(y / 10), int(x / 10)] = 5
    assert scene.classify("color", drawn).best == "blue"
    assert scene.classify("color", drawn)["blue"] == 1


@pytest.mark.parametrize(
    ("drawn", "message"),
    [
        (np.zeros((8, 8)), "empty"),
        (np.ones(8), "rows and columns"),
        (np.full((8, 8), np.nan), "finite"),
        ("here", "numbers"),
        (np.pad(np.ones((1, 1)), (0, 40)), "covers no object"),
    ],
)
def test_a_bad_map(scene, drawn, message):
    with pytest.raises(hps.HpsError, match=message):
        scene.classify("color", drawn)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda r: r.pop("objects"), "objects"),
        (lambda r: r["objects"][1].update(color="pink"), "object 1: color is 'pink'"),
        (lambda r: r["objects"][2].pop("shape"), "object 2: shape"),
        (lambda r: r["objects"][0].update({"3d_coords": [1, "x"]}), "three numbers"),
        (lambda r: r["relationships"]["left"].pop(), "relationships"),
        (lambda r: r["relationships"]["left"][0].append(9), "relationships"),
        (lambda r: r.update(objects=r["objects"] * 100), "may have 100"),
    ],
)
def test_a_bad_record(spoil, message):
    record = copy.deepcopy(RECORD)
    spoil(record)
    with pytest.raises(hps.DataError, match=message):
        hps.Scene.from_clevr(record)
