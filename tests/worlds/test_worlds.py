import runpy
from pathlib import Path

import pytest
from support import RECORD, last_turn

import hps
from hps.worlds.clevr import camera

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


SHOP = hps.World(
    {
        "doors": [2, 4],
        "trim": ["black", "chrome"],
        "extra": ["dented", "electric"],
        "color": ["black", "red"],
        "kind": ["car", "van", "trailer"],
    },
    optional=["trim"],
    multiple=["extra"],
    relations=["towing", "parked beside"],
)
STOCK = {
    "objects": [
        {
            "doors": 2,
            "trim": "black",
            "extra": ["dented", "electric"],
            "color": "red",
            "kind": "car",
        }
        | {"3d_coords": [0, 0, 0]},
        {"doors": 4, "extra": ["dented"], "color": "black", "kind": "van", "3d_coords": [2, 2, 0]},
        {"doors": 2, "trim": "chrome", "color": "red", "kind": "trailer", "3d_coords": [4, 4, 0]},
    ],
    "relationships": {"towing": [[], [], [1]], "parked beside": [[1], [0], []]},
}


@pytest.mark.parametrize(
    ("dialogue", "answer"),
    [
        ("What kind is the black thing?", "van"),
        ("What kind is the thing with black trim?", "car"),
        ("What is the trim of the trailer?", "chrome"),
        ("What is the trim of the van?", None),
        ("What are the doors of the van?", "4"),
        ("How many things are dented?", 2),
        ("Is the car dented and electric?", "yes"),
        ("What is the extra of the car?", ["dented", "electric"]),
        ("What is towing the trailer?", "van"),
        ("What is the van towing? / What color is it?", "red"),
        ("Does the car tow the trailer? / And the van?", "yes"),
        ("Is the trailer towed by a black thing?", "yes"),
        ("How many things are parked beside the van?", 1),
    ],
)
def test_shared_words_missing_and_several_values_and_relations(dialogue, answer):
    scene = hps.Scene.from_clevr(STOCK, SHOP)
    assert last_turn(hps.Agent(world=SHOP), scene, dialogue).answer == answer


def test_an_attribute_named_number_is_asked_for():
    world = hps.World({"number": ["four", "seven"], "color": ["red", "blue"]}, {"digit": "thing"})
    things = [("seven", "blue"), ("four", "red")]
    objects = [{"number": n, "color": c, "3d_coords": [len(n), 0, 0]} for n, c in things]
    chat = hps.Agent(world=world).start(hps.Scene.from_clevr({"objects": objects}, world))
    assert chat.say("What is the number of the red digit?").answer == "four"
    assert chat.say("What is the number of red digits?").answer == 1


def test_what_a_world_cannot_use_is_an_error():
    holding = RECORD["relationships"] | {"holding": [[1], [], [], [], []]}
    with pytest.raises(hps.DataError, match="holding"):
        hps.Scene.from_clevr(RECORD | {"relationships": holding})
    with pytest.raises(hps.DataError, match="pattern"):
        hps.Scene.from_clevr({"objects": [RECORD["objects"][0] | {"pattern": "striped"}]})


def test_a_scenes_own_directions_count_for_regions(agent):
    right, behind = (-camera.RIGHT).tolist(), (-camera.BEHIND).tolist()
    axes = {"right": right, "behind": behind}
    axes |= {"left": camera.RIGHT.tolist(), "front": camera.BEHIND.tolist()}
    chat = agent.start(hps.Scene.from_clevr({"objects": RECORD["objects"], "directions": axes}))
    assert chat.say("What shape is the leftmost thing?").answer == "sphere"
    assert chat.say("Is it on the left?").answer == "yes"
    assert chat.say("Is it on the right?").answer == "no"
