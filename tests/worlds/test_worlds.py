import runpy
from pathlib import Path

import pytest
from support import last_turn

import hps

EXAMPLE = runpy.run_path(str(Path(__file__).resolve().parents[2] / "examples/new_world.py"))
FARM = EXAMPLE["FARM"]


@pytest.fixture(scope="module")
def farm():
    return hps.Agent(world=FARM), hps.Scene.from_clevr(EXAMPLE["RECORD"], FARM)


@pytest.mark.parametrize(
    ("dialogue", "answer"),
    [
        ("How many geese? / And ponies?", 1),
        ("How many animals are standing?", 3),
        ("How many calves are lying?", 1),
        ("What species is the oldest animal?", "cow"),
        ("Is the horse older than the calf?", "yes"),
        ("How old is the pony?", "adult"),
        ("How many different coats are there?", 3),
        ("Are both gese white?", "yes"),
    ],
)
def test_another_world_has_the_whole_grammar(farm, dialogue, answer):
    assert last_turn(*farm, dialogue).answer == answer


def test_worlds_do_not_mix(farm, agent, scene, tmp_path):
    assert last_turn(*farm, "How many red cubes?").status == "not_understood"
    assert last_turn(agent, scene, "How many cows?").status == "not_understood"
    with pytest.raises(hps.HpsError, match="world"):
        agent.start(farm[1])
    farm[0].start(farm[1], "There are two geese.").save(tmp_path / "farm.json")
    assert farm[0].load(tmp_path / "farm.json").say("Are they white?").answer == "yes"


def test_a_world_keeps_the_lay_words_that_it_does_not_redefine():
    world = hps.World({"color": ["gold", "yellow", "gray"], "shape": ["cube", "cone"]})
    things = [("gold", "cone"), ("yellow", "cube"), ("yellow", "cube"), ("gray", "cube")]
    record = {"objects": [{"color": c, "shape": s, "3d_coords": [0, 0, 0]} for c, s in things]}
    chat = hps.Agent(world=world).start(hps.Scene.from_clevr(record, world))
    asked = ["gold things", "cones", "silver boxes"]
    assert [chat.say(f"How many {each}?").answer for each in asked] == [1, 1, 1]


@pytest.mark.parametrize(
    "attributes", [{}, {"kind": "cat"}, {"kind": []}, {"a": ["x", "x"]}, {"side": ["left"]}]
)
def test_an_unsound_world_is_refused(attributes):
    with pytest.raises(hps.DataError):
        hps.World(attributes)
