import json
import os
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

import hps
from hps.bench.comparison import differences
from hps.util import training as loop
from hps.worlds.clevr.generator.records import from_record
from hps.worlds.clevr.generator.render import render_mask
from hps.worlds.clevr.training import FINE_TUNING, Recipe, train

TINY = Recipe(renders=4, detector_steps=3, classifier_steps=3)


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "SAVE_EVERY", 0)
    whole = load_file(train(tmp_path / "whole", TINY, device="cpu"))
    seen = []

    def interrupt(stage, done, total):
        seen.append((stage, done))
        if done == 2 and seen.count((stage, done)) == 1:
            raise KeyboardInterrupt

    for _ in ("detector", "classifier", "framing"):
        with pytest.raises(KeyboardInterrupt):
            train(tmp_path / "parts", TINY, device="cpu", progress=interrupt)
    parts = load_file(train(tmp_path / "parts", TINY, device="cpu", progress=interrupt))
    assert seen.count(("detector", 1)) == seen.count(("classifier", 1)) == 1
    assert all(
        torch.allclose(whole[name].float(), parts[name].float(), atol=1e-4) for name in whole
    )
    with pytest.raises(hps.DataError, match="another run"):
        train(tmp_path / "parts", replace(TINY, seed=1))


def test_a_folder_of_other_files_is_left_alone(tmp_path):
    (tmp_path / "weights.safetensors").write_text("mine")
    with pytest.raises(hps.DataError, match="not an empty folder"):
        train(tmp_path, TINY)


def test_fine_tuning_learns_a_users_look_without_masks(agent, samples, tmp_path):
    """In these pictures the floor is pink, and the shipped weights refuse them."""
    records = [record for _, record in samples[:3]]
    (tmp_path / "scenes.json").write_text(json.dumps({"scenes": records}))
    pictures = [tmp_path / path.name for path, _ in samples[:3]]
    for (path, record), tinted in zip(samples, pictures, strict=False):
        pixels = np.array(Image.open(path))
        pixels[render_mask(from_record(record, (480, 320))) == 0, 0] += 30
        Image.fromarray(pixels).save(tinted)
    with pytest.raises(hps.NotClevrScene):
        agent.start(pictures[0])
    recipe = replace(FINE_TUNING, renders=1, detector_steps=40, classifier_steps=40)
    weights = train(tmp_path / "run", recipe, images=tmp_path, scenes=tmp_path / "scenes.json")
    scenes = hps.Agent(perception=weights).perceive(pictures)
    assert list(map(differences, scenes, map(hps.Scene.from_clevr, records))) == [[], [], []]


def test_scenes_that_do_not_fit_their_pictures_are_named(samples, tmp_path):
    path, record = samples[0]
    (tmp_path / "scenes.json").write_text(json.dumps({"scenes": [record]}))
    Image.open(path).resize((960, 640)).save(tmp_path / path.name)
    with pytest.raises(hps.DataError, match=f"{path.name}.*do not fit"):
        train(tmp_path / "run", images=tmp_path, scenes=tmp_path / "scenes.json")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("change", ["picture", "label", "checkpoint", "corpus"])
def test_a_run_does_not_go_on_after_its_files_changed(samples, tmp_path, change):
    path, record = samples[0]
    (scenes := tmp_path / "scenes.json").write_text(json.dumps({"scenes": [record]}))
    (image := Image.open(path)).save(tmp_path / path.name)
    options = {"recipe": Recipe(0, 1, 1), "images": tmp_path, "scenes": scenes}
    assert train(tmp_path / "run", **options) == train(tmp_path / "run", **options)
    if change == "picture":
        image.putpixel((9, 9), (255, 0, 0))
        image.save(tmp_path / path.name)
    elif change == "label":
        scenes.write_text(scenes.read_text().replace('"purple"', '"red"'))
    else:
        name = "corpus/pictures.npy" if change == "corpus" else "detector-checkpoint.safetensors"
        os.truncate(tmp_path / "run" / name, 999)
    with pytest.raises(hps.DataError, match=r"has changed|damaged"):
        train(tmp_path / "run", **options)
