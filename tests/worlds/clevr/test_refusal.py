from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

import hps
from hps.worlds.clevr.generator.render import render
from hps.worlds.clevr.generator.sampler import Arrangement, arrange

RNG = np.random.default_rng(0)


def screenshot(background):
    image = Image.new("RGB", (960, 640), background)
    draw = ImageDraw.Draw(image)
    for line in range(12):
        draw.text((60, 40 + 45 * line), "The quick brown fox " * 3, "black", font_size=24)
    return image


def flat_shapes():
    ramp = np.linspace(100, 150, 320)[:, None, None] + np.zeros((320, 480, 3)) + (2, 0, -1)
    image = Image.fromarray(ramp.astype(np.uint8))
    draw = ImageDraw.Draw(image)
    draw.polygon([(60, 250), (140, 60), (220, 250)], "orange")
    draw.line([(260, 60), (420, 260), (260, 240), (420, 80)], "navy", 14)
    return image


NOISE = Image.fromarray(RNG.integers(0, 256, (320, 480, 3), dtype=np.uint8))
STRANGERS = {
    "noise": NOISE,
    "blurred noise": NOISE.resize((12, 8)).resize((480, 320)).filter(ImageFilter.GaussianBlur(6)),
    "clouds": NOISE.crop((0, 0, 9, 6)).resize((480, 320), Image.Resampling.BICUBIC),
    "white page": screenshot("white"),
    "gray page": screenshot("gray"),
    "black": Image.new("RGB", (480, 320)),
    "plain gray": Image.new("RGB", (480, 320), "gray"),
    "drawing": flat_shapes(),
    "icon": Image.new("RGB", (16, 16), "gray"),
    "banner": Image.new("RGB", (4000, 10), "gray"),
}


@pytest.mark.parametrize("kind", STRANGERS)
def test_other_pictures_are_refused(agent, kind):
    with pytest.raises(hps.NotClevrScene, match="freeform="):
        agent.start(STRANGERS[kind])


def test_a_scene_without_its_colours_is_refused(agent, samples):
    with pytest.raises(hps.NotClevrScene, match="no colour"):
        agent.start(Image.open(samples[0][0]).convert("L"))


def test_swapped_channels_are_refused_and_a_mirror_image_is_not(agent, samples):
    pixels = np.asarray(Image.open(samples[0][0]))
    with pytest.raises(hps.NotClevrScene, match="BGR"):
        agent.start(pixels[..., ::-1])
    assert len(agent.start(pixels[:, ::-1]).scene) == len(samples[0][1]["objects"])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda image: image.rotate(180), "rotated"),
        (lambda image: image.rotate(90, expand=True), "rotated"),
        (lambda image: image.resize((48, 32)), "48x32, too small"),
        (lambda image: Image.blend(image, Image.new("RGB", image.size, "red"), 0.3), "not gray"),
        (lambda image: image.point(lambda level: level // 10), "nearly black"),
        (lambda image: np.hstack([ImageOps.expand(image, 8, "white")] * 2), "cut one out"),
    ],
)
def test_a_refusal_gives_the_true_reason(agent, samples, change, reason):
    with pytest.raises(hps.NotClevrScene, match=reason):
        agent.start(change(Image.open(samples[1][0]).convert("RGB")))


def test_a_cylinder_on_its_side_is_refused(agent):
    stage = arrange(np.random.default_rng(3), 3)
    lying = replace(stage.bodies[0], shape="cylinder", size="large", tilt=np.pi / 2)
    picture, _ = render(Arrangement((lying, *stage.bodies[1:]), stage.eye), RNG)
    with pytest.raises(hps.NotClevrScene, match="stands on the floor"):
        agent.start(picture)


def test_photographs_are_refused(agent, data):
    seen = list(agent.perceive_each(sorted((data / "visdial/photos").iterdir())))
    assert len(seen) == 15
    assert all(isinstance(each, hps.NotClevrScene) for each in seen)


class Echo:
    name = "echo"

    def answer(self, picture, history, utterance):
        return f"{picture.shape[1]} wide, after {len(history)}", 0.25


def test_a_free_form_backend_takes_other_pictures():
    chat = hps.Agent(freeform=Echo()).start(NOISE)
    chat.say("A field of static.")
    turn = chat.say("How many cubes are there?")
    assert (turn.status, turn.answer, turn.backend) == ("answered", "480 wide, after 1", "echo")
    assert (turn.network, turn.confidence, len(chat.memory), chat.scene) == (None, 0.25, 0, None)


def test_a_free_form_backend_takes_only_what_the_grammar_cannot(samples):
    chat = hps.Agent(freeform=Echo()).start(samples[0][0])
    assert [chat.say(u).backend for u in ("How many cubes?", "Is it sunny?")] == ["hps", "echo"]


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (b"", "not a picture"),
        (np.zeros((9, 9, 7)), "shaped"),
        (np.full((320, 480, 3), -1.0), "0 to 255"),
        (Image.new("1", (9000, 9000)), "pixels"),
        (42, "not int"),
    ],
)
def test_what_is_no_picture(agent, picture, message):
    with pytest.raises(hps.PictureError, match=message):
        agent.start(picture)
