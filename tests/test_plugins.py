import runpy
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import last_turn

import hps
from hps.worlds.clevr.constants import CLEVR


@hps.primitive
def count(objects: hps.Objects) -> int:
    return 10 * len(objects)


@hps.primitive
def colors(objects: hps.Objects) -> list[str]:
    return [thing["color"] for thing in objects]


def test_a_replacement_belongs_to_one_agent(agent, scene):
    changed = hps.Agent(plugins=[hps.Plugin(primitives=[count])])
    assert [a.start(scene).say("How many cubes?").answer for a in (agent, changed, agent)] == [
        2,
        20,
        2,
    ]
    assert last_turn(changed, scene, "How many cylinders? / What color is it?").answer == "green"
    assert count(scene.objects) == 50


def test_a_replaced_query_still_feeds_the_memory(scene):
    @hps.primitive
    def query(thing: hps.Object, attribute: str) -> str:
        return "cyan" if attribute == "color" else thing[attribute]

    changed = hps.Agent(plugins=[hps.Plugin(primitives=[query])])
    dialogue = (
        "What color is the cylinder? / There is a blue cube. / What shape is that cyan thing?"
    )
    assert last_turn(changed, scene, dialogue).answer == "cylinder"


def test_words_and_constructions(agent, scene):
    asking = hps.Construction(
        '"which" "colors" "is" np', lambda np: hps.call("colors", np.objects())
    )
    plugin = hps.Plugin(
        [colors], words={"Garnet": "red", "marbles": "small spheres"}, constructions=[asking]
    )
    changed = hps.Agent(plugins=[plugin])
    assert last_turn(changed, scene, "Which colors are the small things?").answer == [
        "blue",
        "green",
        "red",
    ]
    assert last_turn(changed, scene, "How many garnet marbles?").answer == 1
    assert last_turn(agent, scene, "How many garnet things?").status == "not_understood"


def test_a_generator_offers_bindings_and_a_failure_backtracks(scene):
    tried = []

    @hps.primitive
    def each(objects: hps.Objects) -> Iterator[hps.Object]:
        yield from objects

    @hps.primitive
    def blue_size(thing: hps.Object) -> str:
        tried.append(thing.index)
        if thing["color"] != "blue":
            raise hps.NoReferent
        return thing["size"]

    chat = hps.Agent(plugins=[hps.Plugin([each, blue_size])]).start(scene)
    turn = chat.run(hps.Network.parse("?a = get-context(); ?x = each(?a); ?y = blue-size(?x)"))
    assert (turn.answer, tried) == ("small", [0, 1, 2, 3, 4])
    assert chat.memory[-1].topic == (scene.objects[3],)


def test_a_fragment_leaves_a_step_that_pairs_an_attribute_with_a_value(scene):
    @hps.primitive
    def has(thing: hps.Object, attribute: hps.Attribute, value: hps.Value) -> bool:
        return thing[attribute] == value

    chat = hps.Agent(plugins=[hps.Plugin([has])]).start(scene)
    text = "?a = get-context(); ?b = middle(?a); ?x = unique(?b); ?y = has(?x, color, green)"
    assert chat.run(hps.Network.parse(text)).answer == "yes"
    assert chat.say("And size?").answer == "small"


def test_faults_in_a_plugin_are_named(scene):
    with pytest.raises(hps.PluginError, match="annotate objects, return"):
        hps.primitive(lambda objects: 1)
    with pytest.raises(hps.PluginError, match="decorate it"):
        hps.Agent(plugins=[hps.Plugin([len])])
    with pytest.raises(hps.PluginError, match="cannot replace count"):
        hps.Agent(plugins=[hps.Plugin([hps.primitive(name="count")(colors.function)])])
    with pytest.raises(hps.PluginError, match="vermilion"):
        hps.Agent(plugins=[hps.Plugin(words={"garnet": "vermilion"})])
    with pytest.raises(hps.PluginError, match="nonsense"):
        hps.Agent(plugins=[hps.Plugin(constructions=[hps.Construction('"x" nonsense', hps.call)])])

    @hps.primitive(name="count")
    def broken(objects: hps.Objects) -> int:
        return 1 // 0

    chat = hps.Agent(plugins=[hps.Plugin([broken])]).start(scene)
    with pytest.raises(hps.PluginError, match=r"count.*ZeroDivisionError"):
        chat.say("How many cubes?")
    assert len(chat.memory) == 0


def test_a_construction_sees_values_and_leaves_other_sentences_alone(agent, scene):
    seen = []

    def meaning(value):
        seen.append(value)
        return hps.call("count", hps.call("filter", hps.call("get-context"), *value))

    plugin = hps.Plugin(constructions=[hps.Construction('"how many" "is" VALUE', meaning)])
    changed = hps.Agent(plugins=[plugin])
    assert last_turn(changed, scene, "How many cubes? / Please, how many are green?").answer == 2
    assert set(seen) == {("color", "green")}
    assert changed.parse("Is the cube red?") == agent.parse("Is the cube red?")


def test_an_installed_package_offers_a_plugin_by_name(scene, tmp_path, monkeypatch):
    (tmp_path / "gems.py").write_text("import hps\nplugin = hps.Plugin(words={'ruby': 'red ball'})")
    (info := tmp_path / "gems-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: gems\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[hps.plugins]\ngems = gems:plugin\nodd = gems:hps\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert last_turn(hps.Agent(plugins=["gems"]), scene, "How many rubies?").answer == 1
    assert last_turn(hps.Agent(), scene, "How many rubies?").status == "not_understood"
    with pytest.raises(hps.PluginError, match="offered: gems, odd"):
        hps.Agent(plugins=["jewels"])
    with pytest.raises(hps.PluginError, match=r"no hps\.Plugin"):
        hps.Agent(plugins=["odd"])


@pytest.mark.parametrize(
    ("example", "printed"),
    [
        ("symbolic_plugin", "the answer is 75"),
        ("neural_plugin", "The step brightest"),
        ("new_world", "There are 2 geese."),
    ],
)
def test_an_example(capsys, example, printed):
    runpy.run_path(str(Path(__file__).parents[1] / f"examples/{example}.py"), run_name="__main__")
    assert printed in capsys.readouterr().out


def test_one_agent_serves_many_threads(scene):
    script = [
        f"How many {c} things are behind the {s}?"
        for c in CLEVR["color"]
        for s in ("cylinder", "blue cube")
    ]
    script += ["And to its left?", "how many sphers", "Are they the same color?"]

    def play(agent):
        chat = agent.start(scene)
        return [chat.say(utterance).text for utterance in script]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(play, [hps.Agent()] * 16)) == [play(hps.Agent())] * 16
