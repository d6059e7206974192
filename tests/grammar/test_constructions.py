"""Plug-ins below the sentence. The scene is support.RECORD."""

import pickle

import pytest
from support import last_turn

import hps


@hps.primitive(describes="of some weight")
def heavy(objects: hps.Objects) -> hps.Objects:
    return hps.Objects([o for o in objects if o["material"] == "metal" or o["size"] == "large"])


@hps.primitive
def outweighing() -> hps.Relation:
    return hps.Relation("outweighing", lambda a, b: (a["size"], b["size"]) == ("large", "small"))


@hps.primitive
def first_listed(*, scene) -> hps.Objects:
    return hps.Objects(scene.objects[:1])


@hps.primitive
def serial(thing: hps.Object) -> int:
    return 100 + thing.index


PLUGIN = hps.Plugin(
    [heavy, outweighing, first_listed, serial],
    constructions=[
        hps.Construction('"heavy"', lambda objects: hps.call("heavy", objects), "modifier"),
        hps.Construction('"towering" "over"', lambda: hps.call("outweighing"), "relation"),
        hps.Construction('"outweighs" | "outweigh"', lambda: hps.call("outweighing"), "verb"),
        hps.Construction('"exhibit" "zero"', lambda: hps.call("first-listed"), "noun phrase"),
        hps.Construction(
            '"what" "is" "the" "number" "of" np', lambda np: hps.call("serial", np.one())
        ),
    ],
)


@pytest.fixture(scope="module")
def extended():
    return hps.Agent(plugins=[PLUGIN])


@pytest.mark.parametrize(
    ("dialogue", "answer"),
    [
        ("How many heavy things are there?", 3),
        ("How many heavy green things are left of the blue cube?", 2),
        ("Is the blue cube heavy?", "no"),
        ("How many things are not heavy?", 2),
        ("How many things are heavy or blue?", 4),
        ("Are all the green things heavy?", "yes"),
        ("What color is the heavy cube?", "red"),
        ("How many heavy cubes are there? / And spheres?", 1),
        ("How many red cubes are there? / And heavy ones?", 1),
        ("Is the blue cube heavy? / And the cylinder?", "yes"),
        ("How many things are towering over the blue cube?", 2),
        ("Is the cylinder towering over a sphere?", "yes"),
        ("How many things outweigh the red ball? / And the cylinder?", 0),
        ("Which cube outweighs the green ball?", "red"),
        ("Does the cylinder outweigh the red cube? / And the blue cube?", "no"),
        ("What color is exhibit zero?", "red"),
        ("How many things are behind exhibit zero?", 3),
        ("What shape is the blue thing? / And exhibit zero? / What is it made of?", "metal"),
        ("What is the number of the cylinder?", 101),
        ("Please, what's the number of the blue cube? / And the red ball?", 104),
    ],
)
def test_a_construction_composes(extended, scene, dialogue, answer):
    assert last_turn(extended, scene, dialogue).answer == answer


def test_a_primitive_brings_its_own_wording(extended, scene):
    turn = last_turn(extended, scene, "How many heavy cubes are there?")
    assert turn.text == "There is 1 cube of some weight."


def test_a_modifier_wins_over_a_built_in_word(scene):
    big = hps.Construction('"large"', lambda objects: hps.call("heavy", objects), "modifier")
    agent = hps.Agent(plugins=[hps.Plugin([heavy], constructions=[big])])
    assert last_turn(agent, scene, "How many large things are there?").answer == 3


def test_they_are_pickled_with_the_agent(extended, scene):
    again = pickle.loads(pickle.dumps(extended))
    assert last_turn(again, scene, "How many heavy things are there?").answer == 3


def test_an_unknown_kind_is_refused():
    with pytest.raises(hps.PluginError, match="modifier"):
        hps.Construction('"x"', lambda: None, "adverb")
