"""The files in format_1/ were written by commit 7788ebd, and expected.json has what it gave."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest
from visdial_samples import TINY, visdial

import hps
import hps.bench
from hps.bench.comparison import differences
from hps.freeform.mgscrn.checkpoint import Checkpoint
from hps.worlds.clevr.training import Recipe, train

STORED = Path(__file__).with_name("format_1")
EXPECTED = json.loads((STORED / "expected.json").read_text())
VISDIAL = ["--dialogs", STORED / "dialogs.json", "--features", STORED / "features.h5"]


@pytest.mark.filterwarnings("error:In the saved conversation")
@pytest.mark.parametrize("name", ["picture_conversation.json", "farm_conversation.json"])
def test_a_conversation_goes_on_with_the_same_answers(name, tmp_path):
    stored = json.loads((STORED / name).read_text())
    agent = hps.Agent(conventions=stored["conventions"], world=hps.World(**stored["world"]))
    agent.load(STORED / name).save(tmp_path / name)
    for chat in (agent.load(STORED / name), agent.load(tmp_path / name)):
        assert [turn.text for turn in chat.turns] == [turn["text"] for turn in stored["turns"]]
        assert [chat.say(u).answer for u in EXPECTED[name]["later"]] == EXPECTED[name]["answers"]


def test_a_networks_text(agent):
    from support import record_of

    things = [("small red metal cube", -2, 0), ("large red metal cube", 1, 1)]
    scene = hps.Scene.from_clevr(record_of(*things, ("small blue metal sphere", 2, 2)))
    network = hps.Network.parse((STORED / "network.txt").read_text())
    assert agent.start(scene).run(network).answer == EXPECTED["network.txt"]


def test_perception_weights(samples):
    agent = hps.Agent(perception=STORED / "perception.safetensors")
    scenes = agent.perceive([path for path, _ in samples])
    truths = [hps.Scene.from_clevr(record) for _, record in samples]
    assert not any(map(differences, scenes, truths))
    assert min(agent.start(scene).say("How many things?").confidence for scene in scenes) > 0.9


def test_a_training_folder_resumes(tmp_path):
    zipfile.ZipFile(STORED / "training.zip").extractall(tmp_path)
    seen = []
    recipe = Recipe(renders=1, detector_steps=2, classifier_steps=1)
    weights = train(tmp_path, recipe, progress=lambda *step: seen.append(step))
    assert [done for stage, done, _ in seen if stage == "detector"] == [1, 2]
    assert hps.Agent(perception=weights).perception.weights.recipe["renders"] == 1


def test_a_report_still_has_every_field():
    stored, now = json.loads((STORED / "report.json").read_text()), hps.bench.clevr_dialog(limit=2)
    assert stored.keys() <= now.to_dict().keys()
    for key in ("format", "accuracy", "questions", "nffr", "interval"):
        assert now.to_dict()[key] == stored[key]


def test_an_mgscrn_checkpoint_and_its_features_score_the_same_and_train_on(tmp_path):
    shutil.copytree(STORED / "mgscrn", run := tmp_path / "run")
    visdial("eval", run, *VISDIAL, "--json", tmp_path / "metrics")
    assert json.loads((tmp_path / "metrics").read_text()) == pytest.approx(EXPECTED["mgscrn"])
    losses = Checkpoint.load(run).recipe["losses"]
    visdial("train", run, *VISDIAL, *TINY, "--epochs", 3, "--rate", 0.01)
    assert Checkpoint.load(run).recipe["losses"][:2] == losses
