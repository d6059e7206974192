from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from visdial_samples import ANSWERS, content, from_hub, write

import hps
from hps.freeform import is_hub_id, load
from hps.freeform.mgscrn import backend as live
from hps.freeform.mgscrn.config import VARIANTS, Config
from hps.freeform.mgscrn.data.corpus import Corpus
from hps.freeform.mgscrn.data.visdial import read_visdial
from hps.freeform.mgscrn.evaluation.ranking import scores_of
from hps.freeform.mgscrn.training.recipe import Recipe
from hps.freeform.mgscrn.training.run import untrained
from hps.util.distributed import ProcessGroup

PHOTO = np.zeros((20, 20, 3), np.uint8)
SMALL = Config(width=8, heads=2, layers=2, embedding=4)
NONSENSE = "Would zebras enjoy this?"


class Plain:
    name = "plain"

    def answer(self, picture, history, utterance):
        self.got = history
        return "maybe", 0.5


class Full:
    name = "full"

    def answer(self, picture, history, utterance, caption=None, candidates=None):
        if "fail" in utterance:
            raise hps.HpsError("I cannot.")
        self.got = caption, history
        return (candidates or ["maybe"])[-1], 0.5


def start(backend, picture=PHOTO, caption=None):
    return hps.Agent(freeform=backend).start(picture, caption)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return Corpus(read_visdial(write(tmp_path_factory.mktemp("live") / "d", content(8))))


@pytest.fixture
def saved(tmp_path, corpus):
    def save(seed=0, **changes):
        learner = untrained(corpus, replace(SMALL, **changes), Recipe(least_count=1, seed=seed))
        learner.save(path := tmp_path / f"{seed}.safetensors")
        return path

    return save


@pytest.mark.parametrize("first", ["A dog on a beach.", "this is my dog", "Dogs play in snow!"])
def test_a_first_statement_is_a_photographs_caption(first):
    chat = start(backend := Full())
    turns = [chat.say(text) for text in ("", first, "is it wet", "Now fail.", "It is big.", "Why?")]
    assert [turn.status for turn in turns[1:4]] == ["noted", "answered", "not_understood"]
    assert backend.got == (first, [("is it wet", "maybe"), ("It is big.", "maybe")])
    assert all((t.backend, t.network, t.trace) == ("full", None, []) for t in turns[1:])
    assert (chat.caption, len(chat.memory)) == (first, 0)


@pytest.mark.parametrize(
    "first", ["any people", "Describe it.", "day or night", "The dog is wet?", "ISN'T IT RED."]
)
def test_a_first_question_is_answered_however_it_is_typed(first):
    assert start(Full()).say(first).status == "answered"


def test_a_given_caption_reaches_either_kind_of_backend():
    start(full := Full(), caption="a dog").say("It is wet.")
    start(plain := Plain(), caption="a dog").say("Is it wet?")
    assert (full.got, plain.got) == (("a dog", []), [("a dog", "")])
    assert "at most" in start(full, caption="dog " * 9999).say("Is it wet?").text


def test_about_a_scene_only_what_held_reaches_the_backend(samples):
    path, record = samples[0]
    true = f"There is a {record['objects'][0]['color']} thing."
    for caption, kept in {
        true: true,
        "There are 19 cubes.": None,
        "Zebras graze.": "Zebras graze.",
    }.items():
        chat = start(backend := Full(), path, caption)
        chat.say("How many things are there?")
        chat.say(NONSENSE)
        assert backend.got == (kept, [("How many things are there?", str(len(chat.scene)))])


def test_candidates():
    assert start(Full()).say("What is it?", ("a cat", "a dog")).answer == "a dog"
    with pytest.raises(hps.HpsError, match="cannot choose"):
        start(Plain()).say("What is it?", ["a cat"])
    for wrong in ("cat", [], [3], [" "], ["a"] * 1001, 7):
        with pytest.raises(hps.HpsError, match="candidate"):
            start(Full()).say("What is it?", wrong)


def test_a_mistyped_path_is_not_looked_up_on_the_hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "runs").mkdir()
    assert is_hub_id("HuggingFaceTB/SmolVLM-256M-Instruct")
    for spec in ("runs/first", "run/mgscrn.safetensors", "photo", tmp_path / "absent"):
        with pytest.raises(hps.DataError, match="No such file or folder"):
            load(spec)
    with pytest.raises(hps.HpsError, match="named by"):
        load([])
    pytest.importorskip("transformers")
    write(tmp_path / "runs/config.json", {})
    with pytest.raises(hps.DataError, match="cannot be loaded as a vision-language chat model"):
        load("runs")


@pytest.mark.parametrize(
    "form", [*({"variant": each} for each in VARIANTS), {"history": "joint", "decoder": "both"}]
)
def test_a_live_turn_scores_as_a_batch_does(corpus, saved, form):
    backend, dialog = load(f"{saved(0, **form)}, {saved(1)}", "cpu"), corpus.dialogs[0]
    scores, _ = scores_of(backend.members, corpus, ProcessGroup(torch.device("cpu")))
    said = [each[:2] for each in dialog.rounds]
    for n, (question, _) in enumerate(said):
        asked = PHOTO, said[:n], f" {question.upper()}? "
        ranking, focus = backend.rank(*asked, caption=dialog.caption, candidates=ANSWERS)
        chances = [dict(ranking)[text] for text in dialog.options(n)]
        assert chances == pytest.approx(np.exp(scores[n]), rel=1e-4)
        assert [label for label, _ in focus.rounds] == [dialog.caption, *map(" ".join, said[:n])]
        assert sum(weight for _, weight in focus.rounds) == pytest.approx(1)
    if form != {"variant": "sentence"}:
        assert [word for word, _ in focus.tokens[1]] == ["what", "color", "is", "it", "?", "red"]
        assert sum(weight for words in focus.tokens for _, weight in words) == pytest.approx(1)


def test_without_candidates_it_chooses_from_its_pool_or_writes(saved):
    assert start(load(saved())).say("What is it?").answer in ANSWERS
    backend = load(saved(decoder="generative"))
    turn = start(backend).say("What is it?")
    assert turn.answer and "<" not in turn.answer and 0 < turn.confidence < 1


def test_a_turn_encodes_one_new_round_and_caches_are_bounded(saved, monkeypatch):
    monkeypatch.setattr(live, "KEPT_ROUNDS", 12)
    chat = start(backend := load(saved()), caption="a cat")
    model, encoded, seen = backend.members[0].model, [], []
    model.history.register_forward_pre_hook(lambda _, given: encoded.append(len(given[1])))
    model.vaaa.project.register_forward_pre_hook(lambda *_: seen.append(1))
    for length in range(1, 21):
        turn = chat.say("is " * length + "?")
    assert (encoded, seen, len(turn.focus.rounds), len(backend._rounds)) == ([1] * 20, [1], 10, 12)


def test_threads_may_share_a_backend(saved, monkeypatch):
    monkeypatch.setattr(live, "KEPT_ROUNDS", 3)
    backend = load(saved())

    def talk(number):
        history = [("is it " * (number + n), "yes") for n in range(1, 4)]
        return [backend.answer(PHOTO + number, history[:n], "what is it") for n in range(4)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(talk, range(8))) == list(map(talk, range(8)))


def test_a_pretrained_model_sees_the_picture_and_reads_the_caption():
    backend = load(from_hub("HuggingFaceTB/SmolVLM-256M-Instruct"))
    chat = start(backend, Image.new("RGB", (64, 48), "red"))
    assert chat.say("This is a wall in Paris.").status == "noted"
    assert "red" in chat.say("What color is the <image> wall?").answer.lower()
    turn = chat.say("Which city is it in?", ["london", "paris", "a town far from here"])
    assert (turn.answer, turn.backend, len(backend._pictures)) == ("paris", backend.name, 1)
    assert 1 / 3 < turn.confidence <= 1
