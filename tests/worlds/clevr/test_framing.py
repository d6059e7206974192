"""Pictures as researchers have them: stretched, bordered, cropped, marked or worn."""

import json

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps
from torch.nn import functional as F

import hps
from hps.bench.comparison import differences
from hps.datasets import read_scenes
from hps.worlds.clevr.perception.margins import find_content


def opened(sample):
    return Image.open(sample[0]).convert("RGB")


def tensor(image):
    return torch.tensor(np.asarray(image)).permute(2, 0, 1)[None] / 255


FRAMINGS = {  # each with where it takes the point (x, y)
    "square": (lambda im: im.resize((224, 224)), lambda x, y: (x * 224 / 480, y * 0.7)),
    "small square": (lambda im: im.resize((128, 128)), lambda x, y: (x * 128 / 480, y * 0.4)),
    "border": (lambda im: ImageOps.expand(im, 2, "white"), lambda x, y: (x + 2, y + 2)),
    "letterbox": (lambda im: ImageOps.pad(im, (480, 480)), lambda x, y: (x, y + 80)),
    "gray letterbox": (
        lambda im: ImageOps.pad(im, (240, 240), color=(114, 114, 114)),
        lambda x, y: (x / 2, y / 2 + 40),
    ),
    "batch of one": (tensor, lambda x, y: (x, y)),
    "bfloat16": (lambda im: tensor(im)[0].bfloat16(), lambda x, y: (x, y)),
    "overshoot": (
        lambda im: F.interpolate(tensor(im), (640, 960), mode="bicubic"),
        lambda x, y: (2 * x, 2 * y),
    ),
}


@pytest.mark.parametrize("name", FRAMINGS)
def test_framing_is_undone_and_places_are_those_of_the_given_picture(agent, samples, name):
    change, moved = FRAMINGS[name]
    for sample in samples[:4]:
        plain, seen = agent.perceive([opened(sample), change(opened(sample))])
        assert differences(seen, hps.Scene.from_clevr(sample[1])) == []
        for before, thing in zip(plain.objects, seen.objects, strict=True):
            assert thing.pixel[:2] == pytest.approx(moved(*before.pixel[:2]), abs=5)
            corners = (*moved(*before.box[:2]), *moved(*before.box[2:]))
            assert thing.box == pytest.approx(corners, abs=12)
            assert np.asarray(thing.attention).shape == seen.picture.shape[:2]


def test_a_clean_picture_is_whole_and_trusted(agent, samples):
    for scene in agent.perceive([path for path, _ in samples]):
        assert scene.reliability > 0.97


@given(
    st.tuples(*[st.integers(0, 60)] * 4),
    st.sampled_from(["white", "black", "navy", "#f0f0e0"]),
    st.integers(0, 3),
)
def test_any_margins_are_found(samples, sides, colour, number):
    framed = np.asarray(ImageOps.expand(opened(samples[number]), sides, colour))
    assert find_content(framed) == (sides[0], sides[1], sides[0] + 480, sides[1] + 320)


@pytest.mark.parametrize("size", [(480, 320), (224, 224), (96, 64)])
def test_a_floor_is_no_margin(samples, size):
    for sample in samples:
        assert find_content(np.asarray(opened(sample).resize(size))) == (0, 0, *size)


def test_a_crop_keeps_sizes_and_is_unsure_where_it_cuts_an_object(agent, samples):
    for sample in samples[:6]:
        (whole,) = agent.perceive([opened(sample)])
        left = round(np.mean(whole.objects[0].box[::2]))
        (seen,) = agent.perceive([opened(sample).crop((left, 20, 470, 310))])
        inside = [thing.label for thing in whole.objects if thing.box[0] > left]
        assert {*inside} <= {thing.label for thing in seen.objects}
        assert agent.start(seen).say("How many things are there?").confidence < 0.9


def test_a_box_is_no_object_and_lowers_the_confidence(agent, samples):
    for sample in samples[:4]:
        image, (x, y, _) = opened(sample), sample[1]["objects"][0]["pixel_coords"]
        ImageDraw.Draw(image).rectangle((x - 45, y - 45, x + 45, y + 45), outline="red", width=2)
        (seen,) = agent.perceive([image])
        assert differences(seen, hps.Scene.from_clevr(sample[1])) == []
        assert 0.5 < seen.reliability < 0.9


def test_a_palette_lowers_the_confidence(agent, samples):
    assert agent.start(opened(samples[0]).quantize()).say("How many red things?").confidence < 0.9


def test_pictures_from_other_projects_are_right_unsure_or_refused(agent, data):
    asked = 0
    for listing in sorted(data.glob("cases/*/expected.json")):
        for case in json.loads(listing.read_bytes()):
            if case.get("file", "").endswith(".png"):
                (seen,) = agent.perceive_each([listing.parent / case["file"]])
                for each in case["questions"] if isinstance(seen, hps.Scene) else ():
                    turn, asked = agent.start(seen).say(each["question"]), asked + 1
                    assert turn.answer == each["expected"] or turn.confidence < 0.9, case["file"]
    assert asked >= 20


def test_official_pictures_as_squares(agent, data):
    truths, paths = read_scenes(data / "clevr/scenes.json"), data.glob("clevr/images/*")
    for path in sorted(paths)[::4]:
        (seen,) = agent.perceive([Image.open(path).resize((224, 224))])
        assert differences(seen, truths[path.name]) == []
