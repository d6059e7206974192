"""Reading pictures: damage, limits, memory and threads."""

import io
import json
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import hps
from hps.scene import batching
from hps.util import pictures
from hps.util.pictures import FORMATS, load_picture
from hps.worlds.clevr.perception.layout import pairs_of
from hps.worlds.clevr.perception.weights import SHIPPED, Weights


def encoded(size, kind="PNG"):
    buffer, exif = io.BytesIO(), Image.Exif()
    exif[0x0112], exif[0x010F] = 3, "maker"
    Image.linear_gradient("L").resize(size).convert("RGB").save(buffer, kind, exif=exif)
    return buffer.getvalue()


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=500)
@given(st.sampled_from(FORMATS), st.dictionaries(st.integers(0, 250), st.integers(0, 255)))
@example("WEBP", {110: 1})
def test_a_damaged_picture_is_read_or_refused(kind, damage):
    content = bytearray(encoded((12, 8), kind))
    for place, value in damage.items():
        content[place % len(content)] = value
    try:
        assert load_picture(content).shape[2] == 3
    except hps.PictureError as error:
        assert str(error).startswith("the picture: ")


@pytest.mark.parametrize("size", [(8_001, 8_000), (60_000, 60_000), (1, 40_000)])
def test_a_vast_picture_is_refused_from_its_header(size):
    png = encoded((1, 1))
    header = b"IHDR" + struct.pack(">II", *size) + png[24:29]
    with pytest.raises(hps.PictureError, match="1 to 64,000,000 pixels"):
        load_picture(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


def test_large_pictures_after_a_small_one_are_not_all_decoded_ahead(monkeypatch):
    monkeypatch.setattr(batching, "BATCH_BYTES", 2 * 3 * 100 * 100)
    decode, decoded = pictures._decode, []
    monkeypatch.setattr(pictures, "_decode", lambda *given: decoded.append(1) or decode(*given))
    batches = batching.decoded_batches([encoded((2, 2))] + [encoded((100, 100))] * 50)
    assert len(next(batches)) == 3
    batches.close()
    assert len(decoded) == 5


def test_a_buffer_that_its_owner_reuses_is_copied_in_time():
    def frames(frame):
        for value in range(20):
            frame[:] = value
            yield frame

    (batch,) = batching.decoded_batches(frames(np.zeros((300, 300, 3), np.uint8)))
    assert [(a.min(), a.max()) for _, a in batch] == [(value, value) for value in range(20)]


def test_threads_share_one_agent_from_its_first_picture(agent, samples):
    def look(by, path):
        scene = by.start(path).scene
        drawn = scene.classify("color", np.asarray(scene.objects[0].attention))
        return scene.to_clevr(), scene.probability, drawn

    paths, shared = [path for path, _ in samples], hps.Agent()
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda path: look(shared, path), paths * 2))
    assert together == [look(agent, path) for path in paths] * 2


def test_a_batch_gives_the_scenes_that_single_pictures_do(agent, samples):
    paths = [path for path, _ in samples]
    paths[3:3] = [np.zeros((320, 480, 3), np.uint8)]
    for path, together in zip(paths, agent.perceive_each(paths), strict=True):
        (alone,) = agent.perceive_each([path])
        assert repr(alone) == repr(together)
        if isinstance(alone, hps.Scene):
            assert alone.to_clevr()["relationships"] == together.to_clevr()["relationships"]
            assert alone.probability == pytest.approx(together.probability, abs=0.01)


@given(st.lists(st.integers(0, 5)).map(sorted))
def test_pairs_stay_within_a_picture(owner):
    wanted = [(i, j) for i, a in enumerate(owner) for j, b in enumerate(owner) if i < j and a == b]
    assert list(zip(*pairs_of(np.array(owner, int)), strict=True)) == wanted


@pytest.mark.parametrize("fault", ["vast", "nan", "list"])
def test_damaged_weights_are_refused(tmp_path, fault):
    tensors = load_file(SHIPPED)
    with safe_open(SHIPPED, "pt") as file:
        about = json.loads(file.metadata()["hps-perception"])
    if fault == "nan":
        tensors["detector.head.bias"] = tensors["detector.head.bias"] * float("nan")
    else:
        about["detector"] = {"coarse": 1024, "blocks": 1024} if fault == "vast" else []
    save_file(tensors, tmp_path / "weights", {"hps-perception": json.dumps(about)})
    with pytest.raises(hps.DataError, match="damaged"):
        Weights.load(tmp_path / "weights")
