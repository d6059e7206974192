import io

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw
from support import record_of

import hps
from hps.bench.comparison import differences
from hps.perception import CnnPerception
from hps.worlds.clevr import camera
from hps.worlds.clevr.generator.records import from_record, to_record
from hps.worlds.clevr.generator.render import render, render_mask, visible_arrangement
from hps.worlds.clevr.generator.sampler import arrange
from hps.worlds.clevr.perception.classifier import crop
from hps.worlds.clevr.perception.layout import lay_out
from hps.worlds.clevr.perception.weights import SHIPPED
from hps.worlds.clevr.records import relate_positions


def faults(scene, record):
    return differences(scene, hps.Scene.from_clevr(record))


def encoded(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def test_the_samples_are_seen_exactly(agent, samples):
    for scene, (_, record) in zip(agent.perceive([p for p, _ in samples]), samples, strict=True):
        assert faults(scene, record) == []
        found = scene.to_clevr()["objects"]
        for true in record["objects"]:
            assert (
                min(
                    np.hypot(*np.subtract(o["pixel_coords"], true["pixel_coords"])[:2])
                    for o in found
                )
                < 4
            )


def test_attention_maps_cover_their_objects(agent, samples):
    path, record = samples[0]
    mask = render_mask(from_record(record, (480, 320)))
    for thing in agent.start(path).scene.objects:
        attended = np.asarray(thing.attention) > 0.5
        own = mask == np.bincount(mask[attended]).argmax()
        assert (attended & own).sum() / (attended | own).sum() > 0.7


FORMS = {
    "bytes": lambda image: encoded(image, "PNG"),
    "jpeg": lambda image: encoded(image, "JPEG", quality=85),
    "webp": lambda image: io.BytesIO(encoded(image, "WEBP", quality=85)),
    "rgba": lambda image: image.convert("RGBA"),
    "palette": lambda image: image.quantize(256),
    "dithered": lambda image: image.convert("P"),
    "narrow": lambda image: image.resize((320, 213)),
    "wide": lambda image: image.resize((1920, 1280)),
    "array": np.asarray,
    "floats": lambda image: np.asarray(image) / 255,
    "tensor": lambda image: torch.tensor(np.asarray(image)).permute(2, 0, 1),
}


@pytest.mark.parametrize("form", FORMS)
def test_pictures_as_users_bring_them(agent, samples, form):
    path, record = samples[1]
    assert faults(agent.start(FORMS[form](Image.open(path))).scene, record) == []


def test_a_rotated_jpeg_is_turned_upright(agent, samples):
    path, record = samples[1]
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = encoded(Image.open(path).rotate(90, expand=True), "JPEG", quality=95, exif=exif)
    assert faults(agent.start(turned).scene, record) == []


@pytest.mark.parametrize(
    ("count", "size"), [(0, (480, 320)), (1, (320, 240)), (12, (480, 320)), (5, (960, 540))]
)
def test_other_counts_and_frames(agent, count, size):
    rng = np.random.default_rng(count)
    stage = visible_arrangement(rng, count)
    chat = agent.start(render(stage, rng, size)[0])
    assert faults(chat.scene, to_record(stage, size)) == []
    assert chat.say("How many things are there?").answer == count
    for thing in chat.scene.objects:
        assert np.asarray(thing.attention).shape == size[::-1]
        seen = camera.project(stage.centres, stage.eye, size)
        assert np.hypot(*(seen[:, :2] - thing.pixel[:2]).T).min() < size[0] / 100


def test_a_batch_mixed_pictures_keeps_its_order(agent, samples):
    pictures = [
        Image.open(path).resize((320, 213)) if n % 2 else path
        for n, (path, _) in enumerate(samples[:6])
    ]
    pictures[2] = b"no picture"
    seen = list(agent.perceive_each(pictures))
    assert isinstance(seen[2], hps.PictureError)
    assert [faults(seen[n], samples[n][1]) for n in (0, 1, 3, 4, 5)] == [[]] * 5
    assert agent.perceive([]) == []


def test_a_hand_drawn_map_is_classified_by_the_network(agent, samples):
    path, record = samples[1]
    scene = agent.start(path).scene
    mask = render_mask(from_record(record, (480, 320)))
    calls = []
    hook = agent.perception.weights.classifier.register_forward_hook(lambda *_: calls.append(1))
    for number, true in enumerate(record["objects"], 1):
        rows, columns = np.nonzero(mask == number)
        drawn = Image.new("L", (480, 320))
        ImageDraw.Draw(drawn).ellipse((columns.min(), rows.min(), columns.max(), rows.max()), 255)
        for attribute in scene.schema:
            belief = scene.classify(attribute, drawn)
            assert (belief.best, sum(belief.values())) == (true[attribute], pytest.approx(1))
    hook.remove()
    assert len(calls) == len(record["objects"])


def test_replacing_the_colour_classifier_changes_the_answer(agent, samples):
    path, _ = samples[0]
    question = "What color is the leftmost thing?"
    usual = agent.start(path).say(question).answer
    other = next(n for n, value in enumerate(hps.Scene.schema["color"]) if value != usual)

    def always(picture, attention):
        assert (picture.shape, attention.shape[1:]) == ((3, 320, 480), (320, 480))
        return torch.eye(8)[[other] * len(attention)]

    chat = hps.Agent(perception=CnnPerception(classifiers={"color": always})).start(path)
    assert chat.say(question).answer == hps.Scene.schema["color"][other]
    assert chat.scene.classify("color", np.ones((4, 4))).best == hps.Scene.schema["color"][other]


def test_a_users_own_perception(samples):
    class Fixed:
        def perceive(self, pictures):
            return [
                hps.Scene.from_clevr(record_of(("small red metal cube", 0, 0))) for _ in pictures
            ]

    assert hps.Agent(perception=Fixed()).start(samples[0][0]).say("How many things?").answer == 1


def test_half_precision_gives_the_same_scenes(samples):
    pictures = [path for path, _ in samples[:4]]
    full, half = (
        hps.Agent(perception=CnnPerception(half=h)).perceive(pictures) for h in (False, True)
    )
    assert [differences(a, b) for a, b in zip(half, full, strict=True)] == [[]] * 4


def test_the_margins_give_away_a_jittered_camera():
    rng, fooled, wrong = np.random.default_rng(0), 0, 0
    for sign in (1, -1) * 100:
        centres = arrange(rng, 8).centres
        pixels = camera.project(centres, camera.HOME + sign * np.array([0.5, 0.5, 0]))[:, :2]
        truth = relate_positions(centres.tolist())
        naive = camera.unproject(
            pixels, centres[:, 2], camera.HOME, camera.basis(camera.HOME), (480, 320)
        )
        fooled += (
            np.argsort(naive @ camera.RIGHT).tolist() != np.argsort(centres @ camera.RIGHT).tolist()
        )
        errors, real, owner = np.full((8, 2), 0.4), np.ones(8, bool), np.zeros(8, int)
        ((found, _),) = lay_out(pixels, errors, centres[:, 2], real, owner, 1, (480, 320)).orders
        wrong += {d: list(map(sorted, lists)) for d, lists in found.items()} != truth
    assert wrong <= 1 < fooled


def test_close_ups_show_the_pixels_under_the_map():
    pictures = torch.randint(
        0, 255, (2, 320, 480, 3), generator=torch.Generator().manual_seed(0)
    ).byte()
    attention = torch.zeros(1, 80, 120)
    attention[0, 20:24, 50:54] = 1
    close = crop(pictures, torch.tensor([1]), attention)
    colour = close.pixels[0, :3].permute(1, 2, 0) * 32 + 112
    assert torch.allclose(colour, pictures[1, 64:112, 184:232].float(), atol=0.05)


def test_the_shipped_weights_are_small():
    assert SHIPPED.stat().st_size < 10_000_000


def test_a_weights_file_is_never_unpickled(tmp_path, samples):
    torch.save({"weight": torch.ones(1)}, tmp_path / "model.pt")
    with pytest.raises(hps.DataError, match=r"model\.pt: not a weights file"):
        hps.Agent(perception=tmp_path / "model.pt").start(samples[0][0])
