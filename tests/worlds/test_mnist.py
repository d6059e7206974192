import json
import pickle
import re
from pathlib import Path

import drawn_digits
import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image, ImageOps
from support import last_turn
from typer.testing import CliRunner

import hps
from hps.bench import mnist_dialog
from hps.cli import app
from hps.datasets import MNIST_SAMPLES, sample_picture
from hps.web import create_app
from hps.worlds import mnist
from hps.worlds.mnist.generate import generate

GRID = """
    1 red white flat      4 blue cyan stroke     4 green white flat   7 brown yellow flat
    0 violet silver flat  1 blue salmon stroke   9 red cyan flat      4 blue white stroke
    2 green yellow flat   5 brown white flat     3 red silver flat    8 green cyan stroke
    6 brown salmon flat   2 violet yellow flat   0 red white stroke   7 green silver flat
"""
KEYS = ("number", "color", "background color", "style")


@pytest.fixture(scope="module")
def reader():
    return hps.Agent(world="mnist-dialog", conventions="mnist-dialog")


@pytest.fixture(scope="module")
def grid(reader):
    cells = [
        dict(zip(KEYS, each, strict=True)) for each in np.reshape(GRID.split(), (16, 4)).tolist()
    ]
    for place, cell in enumerate(cells):
        left, top = place % 4 * 28, place // 4 * 28
        cell["box"] = [left, top, left + 28, top + 28]
    return hps.Scene.from_clevr({"width": 112, "height": 112, "objects": cells}, reader.world)


@pytest.fixture(scope="module")
def digits(tmp_path_factory):
    return drawn_digits.write(tmp_path_factory.mktemp("digits"), 50)


@pytest.mark.parametrize(
    ("dialogue", "answer"),
    [
        ("How many 4's are there?", 3),
        ("are there 4 's", 3),
        ("How many digits in a white background are there in the image?", 5),
        ("How many blue digits are there? / How many 4's are there among them?", 2),
        ("Are there 9's? / What is the background color of it?", "cyan"),
        ("Are there 9's? / What is the number of the digit at the right of it?", "4"),
        ("Are there 9's? / What is the style of the digit above it?", "flat"),
        ("Are there 9's? / Are there other red digits?", 3),
        ("Are there 9's? / Are there 5's among them? / What is the color of the digit?", "red"),
        ("Are there 1's? / Are there digits with a stroke among them? / Number of it?", "1"),
    ],
)
def test_the_benchmarks_conventions(reader, grid, dialogue, answer):
    assert last_turn(reader, grid, dialogue).answer == answer


@pytest.mark.parametrize(
    ("dialogue", "answer"),
    [
        ("Are there any 4's?", "yes"),
        ("Is there a blue 7?", "no"),
        ("How many sevens are there? / And twos?", 2),
        ("How many red digits are there? / And blue ones?", 3),
        ("What color is the digit below the 9?", "red"),
        ("Are there more 4's than 7's?", "yes"),
        ("What is the number of the digit?", None),
    ],
)
def test_ordinary_conversation(grid, dialogue, answer):
    assert last_turn(hps.Agent(world="mnist-dialog"), grid, dialogue).answer == answer


def test_the_published_questions_parse(reader, data):
    lines = (data / "mnist/questions_text_only.txt").read_text().splitlines()
    for line in lines:
        last = reader.parse(line).calls[-1].primitive
        assert last == {"are": "exist", "how": "count", "wha": "query"}[line[:3]]


def test_the_bundled_pictures():
    report = mnist_dialog()
    assert (report.questions, report.accuracy) == (360, 1.0)


def test_generated_dialogs_are_right_on_their_scenes(digits, tmp_path):
    generate(tmp_path, 40, seed=3, digits=digits)
    report = mnist_dialog(tmp_path / "dialogs.json", scenes=tmp_path / "scenes.json")
    assert (report.questions, report.accuracy) == (1200, 1.0)


def test_unseen_handwriting(data, tmp_path):
    generate(tmp_path, 60, seed=5, digits=data / "mnist")
    assert mnist_dialog(tmp_path / "dialogs.json", tmp_path / "images").accuracy > 0.99


def test_a_picture_of_any_size_gives_boxes_in_its_own_pixels(reader, tmp_path):
    truth = json.loads((MNIST_SAMPLES / "scenes.json").read_bytes())["scenes"][0]["objects"]
    chat = reader.start(Image.open(sample_picture(world="mnist-dialog")).resize((224, 224)))
    assert [thing["number"] for thing in chat.scene.objects] == [c["number"] for c in truth]
    assert chat.scene.objects[5].box == (56, 56, 112, 112)
    count = chat.say("How many 6's are there?").answer
    chat.save(tmp_path / "chat.json")
    for again in (reader.load(tmp_path / "chat.json"), pickle.loads(pickle.dumps(chat))):
        assert again.say("How many 6's are there among them?").answer == count


def test_other_pictures_are_refused(reader):
    framed = ImageOps.expand(Image.open(sample_picture(world="mnist-dialog")), 14, "white")
    for picture in (sample_picture(), framed, Image.new("RGB", (112, 112), "white")):
        with pytest.raises(hps.NotClevrScene, match="not an MNIST Dialog picture"):
            reader.start(picture)


def test_the_command_line_and_the_server_take_the_world():
    path = str(sample_picture(world="mnist-dialog"))
    said = CliRunner().invoke(app, ["ask", path, "How many 6's?", "--world", "mnist-dialog"])
    assert "There are three 6's." in said.output
    client = TestClient(create_app(hps.Agent(world="mnist-dialog")), "http://localhost")
    begun = client.post("/api/conversations?sample=0")
    assert len(begun.json()["objects"]) == 16


def test_training_gives_weights_that_an_agent_takes(digits, tmp_path):
    command = ["train", str(tmp_path), "--world", "mnist-dialog", "--digits", str(digits)]
    assert CliRunner().invoke(app, [*command, "--classifier-steps", "2"]).exit_code == 0
    agent = hps.Agent(world="mnist-dialog", perception=tmp_path / "weights.safetensors")
    assert agent.perception.files == [str(tmp_path / "weights.safetensors")]


def test_it_knows_nothing_of_the_grammar_the_executor_or_other_worlds():
    sources = "".join(path.read_text() for path in Path(mnist.__file__).parent.glob("*.py"))
    inner = r"hps\.(grammar|nlg|dialogue|core\.(plan|executor)|worlds\.(clevr|photos))"
    assert not re.search(inner, sources)
