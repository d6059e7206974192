"""The conversation helps perception."""

import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import doubtful, last_turn

import hps
from hps.scene.hypotheses import Relabel, Reorder, combinations

CUBE_OR_CYLINDER = {(3, "shape"): {"cube": 0.7, "cylinder": 0.3}}


@given(st.lists(st.tuples(st.floats(0.01, 1), st.integers(0, 2)), max_size=6))
def test_combinations_are_complete_consistent_and_ordered(options):
    doubts = [Relabel(odds, thing, "color", str(n)) for n, (odds, thing) in enumerate(options)]
    found = list(combinations(doubts))
    subsets = (c for n in range(1, 4) for c in itertools.combinations(doubts, n))
    expected = {frozenset(c) for c in subsets if len({d.thing for d in c}) == len(c)}
    assert len(found) == len(expected)
    assert {frozenset(changes) for _, changes in found} == expected
    assert all(odds == pytest.approx(math.prod(d.odds for d in c)) for odds, c in found)
    assert all(a[0] >= b[0] - 1e-12 for a, b in itertools.pairwise(found))


def test_confidence_is_the_weight_of_the_readings_that_agree(agent):
    chat = agent.start(doubtful(beliefs=CUBE_OR_CYLINDER))
    turn = chat.say("How many cubes are there?")
    assert (turn.answer, turn.confidence) == (2, pytest.approx(0.7, abs=0.01))
    assert chat.say("How many spheres are there?").confidence == pytest.approx(1, abs=0.01)


def test_a_statement_changes_the_reading_and_the_trace_shows_it(agent):
    chat = agent.start(doubtful(beliefs=CUBE_OR_CYLINDER))
    turn = chat.say("There are 2 cylinders.")
    assert turn.status == "noted"
    assert turn.trace[0].primitive == "revise-reading"
    assert turn.trace[0].output == ["the shape of #3 is cylinder"]
    turn = chat.say("How many cubes are there?")
    assert (turn.answer, turn.confidence) == (1, pytest.approx(1, abs=0.01))
    assert turn.trace[0].primitive != "revise-reading"
    assert chat.scene.to_clevr()["objects"][3]["shape"] == "cylinder"


def test_a_presupposition_changes_the_reading(agent):
    dialogue = "What size is the blue cylinder? / How many cubes are there?"
    assert last_turn(agent, doubtful(beliefs=CUBE_OR_CYLINDER), dialogue).answer == 1


def test_one_reading_turns_that_off():
    turn = (
        hps.Agent(readings=1)
        .start(doubtful(beliefs=CUBE_OR_CYLINDER))
        .say("There are 2 cylinders.")
    )
    assert turn.status == "contradicted"


def test_a_doubtful_object_or_order_can_be_settled(agent):
    scene = doubtful(presence={4: 0.3}, reorders=[Reorder(0.4, 0, "right", 1)])
    assert last_turn(agent, scene, "How many things are there?").answer == 4
    assert last_turn(agent, scene, "There is a red ball. / How many things are there?").answer == 5
    dialogue = "The leftmost thing is green. / What color is a thing right of it?"
    assert last_turn(agent, scene, dialogue).answer == "red"


@pytest.mark.parametrize("chance", [1e-6, 0.005])
def test_what_perception_is_sure_of_stands_unless_the_speaker_is_trusted(
    agent, benchmark_agent, chance
):
    scene = doubtful(beliefs={(3, "shape"): {"cube": 1 - chance, "cylinder": chance}})
    assert last_turn(agent, scene, "There is a blue cylinder.").status == "contradicted"
    assert last_turn(benchmark_agent, scene, "There is a blue cylinder.").status == "noted"


def test_a_trusted_speaker_corrects_an_earlier_answer(benchmark_agent):
    scene = doubtful(beliefs={(0, "material"): {"rubber": 0.9999, "metal": 0.0001}})
    chat = benchmark_agent.start(scene)
    chat.say("The leftmost thing is red.")
    assert chat.say("What material is it?").answer == "rubber"
    chat.reveal("metal")
    assert chat.say("How many metal things are there?").answer == 2


def test_conversations_do_not_change_the_scene(agent):
    scene = doubtful(beliefs=CUBE_OR_CYLINDER)
    agent.start(scene).say("There are 2 cylinders.")
    assert agent.start(scene).say("How many cylinders?").answer == 1


def test_a_false_caption_about_a_clear_picture(agent, benchmark_agent, samples):
    path, record = samples[0]
    assert all(entry["color"] != "yellow" for entry in record["objects"])
    dialogue = "There is a yellow rubber sphere."
    assert last_turn(agent, path, dialogue).status == "contradicted"
    trusted = last_turn(benchmark_agent, path, dialogue)
    assert (trusted.status, trusted.trace[0].primitive) == ("noted", "revise-reading")
    assert trusted.confidence < 0.01
    assert last_turn(benchmark_agent, path, dialogue + " / What color is it?").answer == "yellow"
