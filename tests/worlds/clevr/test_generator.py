import itertools
import json
import math
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import hps
from hps.datasets import read_dialogs, read_scenes
from hps.worlds.clevr import camera
from hps.worlds.clevr.generator.dialogs import generate_dialog
from hps.worlds.clevr.generator.generate import generate
from hps.worlds.clevr.generator.records import from_record, to_record
from hps.worlds.clevr.generator.sampler import arrange

SEEDS = st.integers(0, 2**32)


@given(SEEDS, st.integers(0, 9))
def test_arrangements_follow_the_official_rules(seed, count):
    stage = arrange(np.random.default_rng(seed), count)
    assert len(stage.bodies) == count
    assert (np.abs(stage.centres[:, :2]) <= 3).all()
    for a, b in itertools.combinations(stage.centres, 2):
        assert math.dist(a[:2], b[:2]) >= a[2] + b[2] + 0.25
        assert min(abs((a - b) @ camera.RIGHT), abs((a - b) @ camera.BEHIND)) >= 0.4


@given(SEEDS)
def test_a_records_camera_is_recovered(seed):
    stage = arrange(np.random.default_rng(seed), 6)
    fitted = from_record(to_record(stage, (480, 320)), (480, 320))
    assert fitted.bodies == stage.bodies
    seen = [camera.project(stage.centres, eye)[:, :2] for eye in (stage.eye, fitted.eye)]
    assert np.abs(seen[0] - seen[1]).max() < 1


@settings(max_examples=150)
@given(SEEDS, st.integers(2, 9))
def test_the_agent_and_the_generator_agree(benchmark_agent, seed, count):
    """The two share no logic, so each checks the other."""
    record = to_record(arrange(np.random.default_rng(seed), count), (480, 320))
    dialog = generate_dialog(record, random.Random(seed))
    chat = benchmark_agent.start(hps.Scene.from_clevr(record))
    caption = chat.say(dialog["caption"])
    assert caption.status == "noted"
    assert len(dialog["dialog"]) == 10
    if ", or " not in caption.text:  # two objects can both be in the middle
        assert [chat.say(r["question"]).answer for r in dialog["dialog"]] == [
            r["answer"] for r in dialog["dialog"]
        ]
        said = {str(thing.index): values for thing, values in chat.memory.said.items()}
        for number, facts in dialog["graph"]["objects"].items():
            assert {"id": int(number), **said.get(number, {})} == facts


def test_generate_is_seeded_and_in_the_official_formats(tmp_path):
    for name, count, seed in (("a", 2, 5), ("b", 3, 5), ("c", 1, 6)):
        generate(tmp_path / name, count, seed=seed)
    first = "CLEVR_hps_000000.png"
    a, b, c = ((tmp_path / name / "images" / first).read_bytes() for name in "abc")
    assert a == b != c
    assert (
        read_dialogs(tmp_path / "a/dialogs.json") == read_dialogs(tmp_path / "b/dialogs.json")[:2]
    )
    assert len(read_dialogs(tmp_path / "a/dialogs.json")[0].dialogs) == 5
    mask = np.asarray(Image.open(tmp_path / "a/masks" / first))
    areas = np.bincount(mask.ravel())[1:]
    assert len(areas) == len(read_scenes(tmp_path / "a/scenes.json")[first])
    assert (mask.shape, areas.min() >= 200) == ((320, 480), True)


def test_generate_overwrites_nothing(tmp_path):
    (tmp_path / "scenes.json").write_text("mine")
    with pytest.raises(hps.DataError, match="not an empty folder"):
        generate(tmp_path, 1)
    assert (tmp_path / "scenes.json").read_text() == "mine"


def test_our_records_match_official_ones(data):
    for record in json.loads((data / "clevr/scenes.json").read_text())["scenes"][:50]:
        ours = to_record(from_record(record, (480, 320)), (480, 320))
        assert ours["relationships"] == record["relationships"]
        assert ours["objects"][0].keys() == record["objects"][0].keys()
        for mine, theirs in zip(ours["objects"], record["objects"], strict=True):
            assert np.abs(np.subtract(mine["pixel_coords"], theirs["pixel_coords"])).max() <= 1
