import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import RECORD, doubtful

import hps

SCRIPT = [
    "There is a red thing.",
    "What color is the ball?",
    "The left one.",
    "how many cubs",
    "Who are you?",
    "What size is the yellow cube?",
    "Are both rubber?",
    "What shape is that red thing?",
    "And the other one?",
    "The cylinder is blue.",
]
STORED = Path(__file__).parents[1] / "format_1" / "scene_conversation.json"


def outcome(turns):
    return [
        (t.utterance, t.status, t.answer, t.text, t.confidence, t.network, len(t.trace))
        for t in turns
    ]


def played(agent, scene, script):
    chat = agent.start(scene)
    for utterance in script:
        chat.say(utterance)
    return chat


@given(st.lists(st.sampled_from(SCRIPT), max_size=6), st.booleans())
def test_a_loaded_conversation_goes_on_as_the_saved_one(agent, tmp_path_factory, script, unsure):
    beliefs = {(3, "color"): {"blue": 0.6, "red": 0.4}}
    chat = played(
        agent, doubtful(beliefs=beliefs) if unsure else hps.Scene.from_clevr(RECORD), script
    )
    chat.save(path := tmp_path_factory.mktemp("saved") / "chat.json")
    loaded = agent.load(path)
    for utterance in SCRIPT:
        chat.say(utterance), loaded.say(utterance)
    assert outcome(loaded.turns) == outcome(chat.turns)


@given(st.lists(st.sampled_from(SCRIPT), min_size=1, max_size=6), st.sampled_from(SCRIPT))
def test_an_undone_or_forked_turn_leaves_no_mark(agent, script, extra):
    scene = hps.Scene.from_clevr(RECORD)
    chat = played(agent, scene, script)
    chat.fork().say(extra)
    said = chat.say(extra)
    assert chat.undo() is said
    for utterance in SCRIPT:
        chat.say(utterance)
    assert outcome(chat.turns) == outcome(played(agent, scene, script + SCRIPT).turns)


def test_there_must_be_a_turn_to_undo(agent, scene):
    with pytest.raises(hps.HpsError, match="no turn"):
        agent.start(scene).undo()


def test_a_picture_and_its_attention_maps_are_kept(agent, samples, tmp_path):
    chat = played(agent, samples[0][0], ["What color is the leftmost thing?"])
    chat.save(tmp_path / "chat.json")
    loaded = hps.Agent().load(tmp_path / "chat.json")
    assert np.array_equal(loaded.picture, chat.picture)
    assert loaded.scene.to_clevr() == chat.scene.to_clevr()
    drawn = np.asarray(chat.scene.objects[0].attention)
    assert np.array_equal(np.asarray(loaded.scene.objects[0].attention), drawn)
    assert loaded.scene.classify("color", drawn) == pytest.approx(
        chat.scene.classify("color", drawn)
    )
    assert loaded.say("And its shape?").text == chat.say("And its shape?").text


def test_a_revealed_answer_is_kept(agent, scene, tmp_path):
    chat = played(agent, scene, ["What color is the cylinder?"])
    chat.reveal("cyan")
    chat.say("There is a blue cube.")
    chat.save(tmp_path / "chat.json")
    assert agent.load(tmp_path / "chat.json").say("Shape of that cyan thing?").answer == "cylinder"


def test_format_1_opens(agent, scene):
    loaded = agent.load(STORED)
    assert [turn.utterance for turn in loaded.turns] == SCRIPT[:4]
    assert [turn.answer for turn in loaded.turns] == [None, None, "green", 2]
    assert loaded.say("What colors are they?").answer == ["blue", "red"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again(agent, tmp_path, encoding):
    (tmp_path / "chat.json").write_text(STORED.read_text(), encoding=encoding, newline="\r\n")
    assert len(agent.load(tmp_path / "chat.json").turns) == 4


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"format": 3}, "format 3"),
        ({"kind": "other"}, "not a saved conversation"),
        ({"conventions": "clevr-dialog"}, "conventions='clevr-dialog'"),
        ({"world": {"attributes": {"kind": ["cat"]}}}, "another world"),
        ({"turns": [{}]}, "not a sound"),
        ({"scene": {"objects": 3, "certain": True}}, "not a sound"),
        ({"picture": "bm90IGEgcGljdHVyZQ=="}, "chat.json"),
    ],
)
def test_a_file_that_cannot_be_loaded_says_why(agent, tmp_path, change, named):
    (tmp_path / "chat.json").write_text(json.dumps(json.loads(STORED.read_text()) | change))
    with pytest.raises(hps.DataError, match=named):
        agent.load(tmp_path / "chat.json")


def test_a_missing_plugin_is_named(agent, tmp_path):
    (tmp_path / "chat.json").write_text(STORED.read_text().replace("= count(", "= tally("))
    with pytest.raises(hps.DataError, match=r"tally.*plug-in"):
        agent.load(tmp_path / "chat.json")


def counting(offset):
    @hps.primitive
    def count(objects: hps.Objects) -> int:
        return len(objects) + offset

    return hps.Agent(plugins=[hps.Plugin([count])])


def test_an_agent_that_would_go_on_differently_is_refused(agent, scene, tmp_path):
    played(counting(1), scene, ["How many cubes?"]).save(tmp_path / "replaced")
    played(agent, doubtful(), ["Is there a cube?"]).save(tmp_path / "plain")
    for other, name, message in [
        (agent, "replaced", "with the plug-in that replaces count"),
        (counting(2), "replaced", "turn 1 was answered with 3.*is answered with 4"),
        (counting(1), "plain", "without the plug-in that replaces count"),
        (hps.Agent(readings=1), "plain", r"Agent\(readings=8\)"),
    ]:
        with pytest.raises(hps.DataError, match=message):
            other.load(tmp_path / name)
    assert counting(1).load(tmp_path / "replaced").say("And spheres?").answer == 3


def test_format_1_does_not_name_its_plugins_so_a_difference_is_a_warning():
    with pytest.warns(UserWarning, match="turn 4 was answered with 2"):
        assert counting(1).load(STORED).turns[-1].answer == 2
