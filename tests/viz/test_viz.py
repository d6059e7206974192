import base64
import io
import itertools
import json
import re
import runpy
import sys
from html.parser import HTMLParser
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import nbclient
import nbformat
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PIL import Image
from showing import MARKUP, Guesser, photograph
from support import RECORD, doubtful, last_turn

import hps
from hps import viz
from hps.viz.backdrop import Backdrop
from hps.viz.layout import lay_out
from hps.viz.values import percent

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


class Parsed(HTMLParser):
    """The text, tags and attributes of a page or an SVG document."""

    def __init__(self, document):
        super().__init__()
        self.text, self.tags, self.attributes = "", [], []
        self.feed(document)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def drawn(thing):
    """The text of a thing's SVG and HTML, each checked to be inert and to stand alone."""
    ElementTree.fromstring(thing.to_svg().encode())
    json.dumps(viz.to_json(thing), allow_nan=False)
    texts = []
    for document in map(Parsed, (thing.to_svg(), thing.to_html())):
        assert not {"script", "img", "link"} & set(document.tags)
        names = {f"#{value}" for name, value in document.attributes if name == "id"}
        for name, value in document.attributes:
            assert not name.startswith("on")
            assert name not in ("href", "src") or value in names or value.startswith("data:image/")
        texts.append(document.text)
    return texts


def shows(thing, *phrases):
    return all(phrase in text for text in drawn(thing) for phrase in phrases)


@pytest.fixture(scope="module")
def chat(agent, samples):
    chat = agent.start(samples[0][0])
    for utterance in ("There is a cyan object in the middle.", "What is its shape?", "And size?"):
        chat.say(utterance)
    return chat


def test_each_thing_draws_itself(chat):
    turn = chat.turns[1]
    assert shows(turn, "What is its shape?", turn.text, "get-last-topic", "cylinder >99%")
    assert shows(turn.network, "find-in-context", "subsymbolic")
    assert shows(chat.scene, "#3", "purple")
    assert shows(chat.memory, "observation", "query", "cyan", "large")
    assert shows(chat, "expands into", *(each.utterance for each in chat.turns))
    assert chat.memory._repr_html_().startswith(viz.style())


def test_a_page_has_its_style_and_picture_once(chat):
    page = viz.to_html(chat, *chat.turns, chat.scene, title=MARKUP)
    assert (page.count("<style>"), page.count("data:image/jpeg")) == (1, 1)
    assert "<style>" not in viz.fragment(chat)
    assert "<script>" not in page
    with pytest.raises(hps.HpsError, match="not str"):
        viz.to_html("a turn")


def test_a_thumbnail_is_clear_where_the_step_attends(agent, samples):
    turn = agent.start(samples[0][0]).say("How many spheres are there?")
    _, veil = re.findall(r"data:image/png;base64,([^\"]+)", turn.to_svg())
    opacity = np.asarray(Image.open(io.BytesIO(base64.b64decode(veil))))[..., 1]
    attention = turn.trace[1].attention[2::4, 2::4]
    assert opacity[attention > 0.95].max() < 40 < 120 < opacity[attention < 0.05].min()


def test_export(chat, tmp_path):
    chat.export(tmp_path / "new" / "chat.HTML")
    chat.turns[0].export(str(tmp_path / "turn.svg"))
    assert (tmp_path / "new" / "chat.HTML").read_text(encoding="utf-8") == chat.to_html()
    assert (tmp_path / "turn.svg").read_text(encoding="utf-8") == chat.turns[0].to_svg()
    (tmp_path / "scene.png").write_text("kept")
    with pytest.raises(hps.HpsError, match=r"\.svg or \.html"):
        chat.export(tmp_path / "scene.png")
    assert (tmp_path / "scene.png").read_text() == "kept"


def test_a_failed_turn_shows_the_steps_that_never_ran(agent, scene):
    turn = last_turn(agent, scene, "What size is the yellow cube?")
    assert "query" not in [step.primitive for step in turn.trace]
    assert shows(turn, "stops: no referent", "query size")
    assert viz.to_json(turn)["trace"][-1]["failure"] == "no_referent"


def test_a_revised_reading_is_a_step_of_its_own(agent):
    scene = doubtful(beliefs={(2, "color"): {"green": 0.7, "cyan": 0.3}})
    assert shows(last_turn(agent, scene, "There is a cyan sphere."), "revise-reading", "observe")


@settings(max_examples=25)
@given(st.text(st.characters(), max_size=40))
@example(MARKUP)
@example("\x00\x1b\ud800\uffff]]>")
def test_typed_text_stays_text(agent, typed):
    chat = agent.start(hps.Scene.from_clevr(RECORD))
    turn = chat.say(typed)
    texts = drawn(chat)
    assert typed != MARKUP or MARKUP in texts[1]
    turn.to_html().encode()


class Mute:
    def __str__(self):
        return MARKUP


LOOP = []
LOOP.append(LOOP)


@pytest.mark.parametrize(
    ("value", "words"),
    [
        (None, "nothing"),
        (2.5, "2.5"),
        (float("nan"), "nan"),
        (np.float32(3), "3"),
        (np.True_, "yes"),
        ([], "none"),
        ({"b", "a"}, "a, b"),
        ({(1, 2): [True]}, "1, 2: yes"),
        (np.full((9, 512), -1.0), "array of 9 by 512"),
        (np.eye(16), "array of 16 by 16"),
        (list(range(5000)), "18, 19, …"),
        ("x" * 5000, "xxx…"),
        (LOOP, "…"),
        (Mute(), MARKUP),
        (hps.Network.parse("?all = get-context()"), "network of 1 step"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_any_value_of_a_plug_in_is_drawn(scene, value, words):
    make = hps.primitive(name="make")(_annotated(lambda: value))
    drop = hps.primitive(name="drop")(_annotated(lambda given: 1, "given"))
    chat = hps.Agent(plugins=[hps.Plugin(primitives=[make, drop])]).start(scene)
    turn = chat.run(hps.Network.parse("?made = make(); ?one = drop(?made)"))
    assert shows(turn, words)
    assert words in viz.to_text(turn)
    assert shows(turn.network, "make() (unknown)")


def _annotated(function, *parameters):
    function.__annotations__ = dict.fromkeys([*parameters, "return"], Any)
    return function


def test_a_network_of_200_steps(agent, scene):
    steps = [f"?s{n + 1} = intersect(?s{n}, ?s0)" for n in range(198)]
    network = hps.Network.parse("; ".join(["?s0 = get-context()", *steps, "?n = count(?s198)"]))
    turn = agent.start(scene).run(network)
    assert turn.to_svg().count("data-step") == 200
    assert shows(network, "?s198")


@given(st.lists(st.lists(st.integers(0, 99), max_size=3), min_size=1, max_size=25))
def test_cards_never_overlap_and_wires_run_down(wishes):
    feeders = {n: sorted({w % n for w in wish} if n else ()) for n, wish in enumerate(wishes)}
    feeders[len(wishes)] = sorted(feeders.keys() - set(itertools.chain(*feeders.values())))
    layout = lay_out(feeders, 100, 40)
    for (x, y), (other_x, other_y) in itertools.combinations(layout.corners.values(), 2):
        assert abs(x - other_x) >= 100 or abs(y - other_y) >= 40
    for card, (x, y) in layout.corners.items():
        assert -1e-6 <= x <= layout.width - 100 + 1e-6
        assert all(layout.corners[feeder][1] + 40 < y for feeder in feeders[card])


def test_a_scene_graph_without_coordinates_is_sketched_from_its_relations(agent):
    objects = [{k: v for k, v in o.items() if "coords" not in k} for o in RECORD["objects"]]
    scene = hps.Scene.from_clevr({**RECORD, "objects": objects})
    glyphs = Backdrop(scene).glyphs
    assert sorted(glyphs, key=lambda number: glyphs[number].x) == [0, 1, 2, 3, 4]
    assert sorted(glyphs, key=lambda number: -glyphs[number].y) == [3, 0, 2, 4, 1]
    assert shows(last_turn(agent, scene, "How many cubes are there?"), "small blue rubber cube")


def test_another_world_and_small_talk():
    world = hps.World({"age": ["young", "old"], "animal": ["cat", "dog"]})
    animals = [{"age": "old", "animal": "cat"}, {"age": "young", "animal": "dog"}]
    unrelated = {side: [[], []] for side in ("left", "right", "front", "behind")}
    scene = hps.Scene.from_clevr({"objects": animals, "relationships": unrelated}, world)
    chat = hps.Agent(world=world).start(scene)
    assert chat.say("What age is the dog?").trace[-1].probabilities == {"young": 1, "old": 0}
    assert shows(chat, "#0", "old cat", "young 100%", chat.say("Thanks!").utterance)
    assert len({glyph[:2] for glyph in Backdrop(scene).glyphs.values()}) == 2


def test_the_plain_words_are_shown(chat):
    turn = chat.turns[1]
    lines = viz.to_json(turn)["explanation"]
    assert len(lines) == len(turn.explain().splitlines()) - 1 > 1
    assert all(line in viz.to_text(turn) and line in drawn(turn)[1] for line in lines)


def test_an_empty_scene_and_an_empty_memory(agent):
    chat = agent.start(hps.Scene.from_clevr({"objects": []}))
    assert shows(chat.memory, "empty")
    assert drawn(chat.scene) and drawn(chat)
    assert shows(chat.say("How many things are there?"), "no objects")


def test_a_guess_is_shown_as_one_with_its_focus():
    chat = hps.Agent(freeform=Guesser()).start(photograph(), caption="a dog on grass")
    turn = chat.say(MARKUP)
    assert shows(chat, "a guess by guesser, not reasoned", "60%", "grass", MARKUP)
    assert "a guess by guesser" in viz.to_text(turn)
    assert viz.to_json(turn)["focus"]["regions"][1] == {"box": None, "weight": 0.4}


def test_only_certainty_is_written_as_100_percent():
    shares = (0, 1e-9, 0.014, 0.9999, 1)
    assert [*map(percent, shares)] == ["0%", "<1%", "1%", ">99%", "100%"]


def test_the_example_of_inspecting_and_editing(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(sys, "argv", ["example", str(tmp_path / "chat.html")])
    names = runpy.run_path(str(EXAMPLES / "inspect_and_edit.py"))
    assert [turn.answer for turn in names["chat"].turns] == ["purple", "metal", 2, None]
    assert "in `?color = query(?all, color)`" in capsys.readouterr().out
    assert "get-last-topic" in (tmp_path / "chat.html").read_text(encoding="utf-8")


def test_the_notebook(tmp_path):
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path, timeout=120)
    results = [out for cell in notebook.cells for out in cell.get("outputs", ()) if "data" in out]
    assert sum("<svg" in result.data.get("text/html", "") for result in results) == 7


def test_peoples_questions_can_be_drawn(agent, data):
    records = json.loads((data / "clevr" / "scenes.json").read_text())["scenes"]
    questions = (data / "clevr" / "humans_text_only.txt").read_text().splitlines()
    chat = agent.start(hps.Scene.from_clevr(records[0]))
    for question in questions[:: len(questions) // 60]:
        chat.say(question)
    assert shows(chat, "get-context")
    assert all(viz.to_text(turn) for turn in chat.turns)
