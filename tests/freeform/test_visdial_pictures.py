import io
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from visdial_samples import TINY, content, from_hub, hps_command, visdial, write

import hps
import hps.freeform
from hps.datasets import sample_picture
from hps.freeform.extractors import make_extractor
from hps.freeform.mgscrn.data import extraction
from hps.freeform.mgscrn.data.features import open_features
from hps.freeform.mgscrn.data.pictures import find_pictures
from hps.freeform.mgscrn.data.visdial import read_ranks
from hps.freeform.mgscrn.training import clevr_example as clevr
from hps.freeform.regions import Origin, Regions
from hps.util.distributed import ProcessGroup
from hps.util.pictures import load_picture

ALONE = ProcessGroup(torch.device("cpu"))


class Colours:
    """Each picture's first pixel. Fails once it has seen `patience` pictures."""

    origin = Origin("colours", 3)

    def __init__(self, patience=99):
        self.seen, self.patience = 0, patience

    def __call__(self, pictures):
        if self.seen >= self.patience:
            raise KeyboardInterrupt
        self.seen += len(pictures)
        return [Regions(picture[:1, 0].astype("f4")) for picture in pictures]


def test_extraction_resumes_and_a_broken_picture_counts_as_wrong(tmp_path, monkeypatch):
    (images := tmp_path / "images").mkdir()
    for number in range(5):
        Image.new("RGB", (4, 4), (number, 1, 2)).save(
            images / f"COCO_val2014_{100 + number:012}.PNG"
        )
    (images / "COCO_val2014_000000000105.jpg").write_text("not a picture")
    (images / "._COCO_val2014_000000000100.PNG").write_text("a file system's own")
    monkeypatch.setattr(extraction, "PART", 2)
    pictures, out, resumed = find_pictures([images]), tmp_path / "f.h5", Colours()
    with pytest.raises(KeyboardInterrupt):
        extraction.extract_features(pictures, out, Colours(patience=2), ALONE)
    assert not out.exists()
    for _ in range(2):
        (problem,) = extraction.extract_features(pictures, out, resumed, ALONE)
    assert ("000105.jpg" in problem, resumed.seen) == (True, 3)
    expected = {100 + number: [[number, 1, 2]] for number in range(5)} | {105: []}
    assert {key: rows.tolist() for key, rows in open_features(out).items()} == expected
    assert sorted(path.name for path in tmp_path.iterdir()) == ["f.h5", "images"]
    with pytest.raises(hps.DataError, match="already exists"):
        extraction.extract_features({100: pictures[100]}, out, resumed, ALONE)

    files = ["--dialogs", write(tmp_path / "d", content(6)), "--features", out]
    visdial("train", tmp_path / "run", *files, *TINY, "--epochs", 1)
    visdial("eval", tmp_path / "run", *files, "--json", tmp_path / "metrics")
    assert json.loads((tmp_path / "metrics").read_text())["r@10"] == pytest.approx(5 / 6)

    shutil.copy(pictures[100], images / "other_100.png")
    with pytest.raises(hps.DataError, match="same image id"):
        find_pictures([images])


def test_a_detector_gives_regions_with_boxes_whatever_their_batch():
    extract = make_extractor(from_hub("facebook/detr-resnet-50"), 10, "cpu")
    picture = load_picture(sample_picture())
    (alone,), (_, together) = extract([picture]), extract([picture[:99, :50], picture])
    assert (alone.features.shape, extract.origin.size) == ((10, 256), 256)
    assert (alone.boxes[:, :2] < alone.boxes[:, 2:]).all()
    np.testing.assert_allclose(alone.features, together.features, atol=1e-4)


def test_from_photographs_to_a_chat(data, tmp_path, monkeypatch, capsys):
    photos, backbone = data / "visdial/photos", from_hub("timm/resnet18.a1_in1k")
    features, dialogs, run = tmp_path / "f.h5", tmp_path / "d.json", tmp_path / "run"
    visdial("features", photos, "--out", features, "--extractor", backbone, "--regions", 9)
    sources = [data / f"visdial/{name}_no_options.json" for name in ("train", "val_all")]
    visdial("prepare", *(f"--dialogs={x}" for x in sources), "--images", photos, "--out", dialogs)
    files = ["--dialogs", dialogs, "--features", features]
    visdial("train", run, *files, *TINY, "--epochs", 5, "--batch", 4, "--rate", 0.01)
    visdial("eval", run, *files, "--json", tmp_path / "metrics")
    assert json.loads((tmp_path / "metrics").read_text())["mrr"] > 0.15  # chance is 0.05
    visdial("submit", run, *files, "--out", tmp_path / "ranks")
    assert len(read_ranks(tmp_path / "ranks")) == 150

    photo = min(photos.iterdir())
    turn = hps.Agent(freeform=hps.freeform.load(run)).start(photo, "a sign").say("Is it sunny?")
    assert (turn.backend, len(turn.focus.objects)) == ("mgscrn", 9)
    assert turn.focus.objects[1][0] == pytest.approx((1 / 3, 0, 2 / 3, 1 / 3))
    monkeypatch.setattr("sys.stdin", io.StringIO("A sign.\nIs it sunny?\n"))
    capsys.readouterr()
    assert hps_command("chat", photo, "--freeform", run) is None
    reply = capsys.readouterr().out.splitlines()[-1]
    assert turn.text in reply and "mgscrn" in reply


def test_the_clevr_command_ends_in_a_checkpoint_that_answers(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(clevr, "RECIPE", replace(clevr.RECIPE, epochs=1))
    monkeypatch.setattr(clevr, "DIALOGS", 1)
    for _ in range(2):
        visdial("clevr", tmp_path, "--pictures", 10)
    assert capsys.readouterr().out.count("shuffled history") == 2
    assert "was begun with" in hps_command("visdial", "clevr", tmp_path, "--pictures", 11)

    agent = hps.Agent(freeform=hps.freeform.load(tmp_path))
    chat = agent.start(sample_picture())
    turn = chat.say("What hue has yonder doohickey?", ["red", "blue"])
    assert (turn.backend, turn.answer in ("red", "blue")) == ("mgscrn", True)
    for thing, (box, _) in zip(chat.scene.objects, turn.focus.objects[1:], strict=True):
        assert box[0] < thing.pixel[0] / 480 < box[2]
    turn = agent.start(np.zeros((50, 50, 3), np.uint8)).say("What is this?")
    assert (turn.status, "not a CLEVR-like scene" in turn.text) == ("not_understood", True)
