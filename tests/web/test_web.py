import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient
from PIL import Image
from showing import MARKUP, Guesser, encoded, photograph

import hps
from hps.datasets import SAMPLES, read_dialogs, sample_picture
from hps.web import create_app, guard, prompts, serve, store

HOME = "http://127.0.0.1:8000"


def client_of(agent, **options):
    """It calls the application directly, with no socket."""
    return TestClient(create_app(agent, **options), base_url=HOME)


@pytest.fixture(scope="module")
def client(agent):
    with client_of(agent) as client:
        yield client


def begin(client, content=None, **query):
    response = client.post("/api/conversations", params=query, content=content)
    assert response.status_code == 201, response.text
    return f"/api/conversations/{response.json()['id']}"


def say(client, here, utterance):
    return client.post(f"{here}/turns", json={"utterance": utterance})


def test_a_conversation(client):
    here = begin(client, sample=0)
    turn = say(client, here, "What is its shape?").json()
    assert (turn["number"], turn["answer"], turn["timestep"]) == (2, "cylinder", 2)
    assert turn["trace"][-1]["probabilities"][0]["label"] == "cylinder"
    assert turn["trace"][-1]["attention"].startswith("data:image/png")
    assert turn["drawing"].count("data-step") == len(turn["trace"])
    assert client.get(f"{here}/turns/2").json() == turn
    state = client.get(here).json()
    assert [each["speaker"] for each in state["turns"]] == ["agent", "user"]
    assert state["memory"][1]["objects"][0]["said"] == {"color": "cyan", "shape": "cylinder"}
    assert client.get(f"{here}/picture").headers["content-type"] == "image/jpeg"
    assert client.delete(here).status_code == 204
    assert client.get(here).status_code == 404


def test_undo(client):
    here = begin(client, sample=0, opening=False)
    say(client, here, "There is a purple thing.")
    before = client.get(here).json()
    say(client, here, "There is a blue thing.")
    assert client.delete(f"{here}/turns/last").json() == before
    assert say(client, here, "What is its shape?").json()["answer"] == "sphere"
    assert [client.delete(f"{here}/turns/last").status_code for _ in range(3)] == [200, 200, 409]


def test_the_opening_is_true_and_every_suggestion_is_answered(agent, samples):
    for number, (path, record) in enumerate(samples):
        chat = agent.start(path)
        statement = prompts.opening(chat)
        assert not chat.turns
        assert agent.start(hps.Scene.from_clevr(record)).say(statement).status == "noted"
        chat.say(statement)
        for turn in range(8):
            offered = prompts.suggestions(chat)
            assert len(set(offered)) == len(offered) >= 3
            assert all(chat.fork().say(question).status == "answered" for question in offered)
            chat.say(offered[(number + turn) % len(offered)])


def test_suggestions_settle_a_question_and_need_a_topic_for_it(agent, scene):
    chat = agent.start(scene)
    assert not any(" it" in question for question in prompts.suggestions(chat))
    assert chat.say("What size is the cube?").status == "ambiguous"
    assert prompts.suggestions(chat)[:2] == ["The red cube.", "The blue cube."]
    empty = agent.start(hps.Scene.from_clevr({"objects": []}))
    assert prompts.opening(empty) == "There are no objects."
    assert prompts.suggestions(empty)


def test_20_concurrent_conversations_answer_as_in_sequence():
    pictures = list(read_dialogs(SAMPLES / "dialogs.json"))

    def play(client, number):
        dialog = pictures[number % 16].dialogs[number // 16]
        here = begin(client, sample=number % 16, caption=dialog.caption)
        return [say(client, here, each.question).json() for each in dialog.rounds]

    with client_of(hps.Agent()) as client, ThreadPoolExecutor(20) as pool:
        together = list(pool.map(play, [client] * 20, range(20)))
    with client_of(hps.Agent()) as client:
        assert together == [play(client, number) for number in range(20)]
    assert sum(turn["status"] == "answered" for turns in together for turn in turns) > 180


def test_a_large_upload_is_scaled_down(client, samples):
    path, record = samples[3]
    here = begin(client, encoded(Image.open(path).resize((3000, 2000)), "JPEG"), opening=False)
    assert say(client, here, "How many things?").json()["answer"] == len(record["objects"])


@pytest.mark.parametrize(
    ("request_", "status", "message"),
    [
        ({}, 400, "either a picture"),
        ({"content": b"x", "params": {"sample": 0}}, 400, "either a picture"),
        ({"content": str(sample_picture())}, 400, "not a picture"),
        ({"content": sample_picture().read_bytes()[:5000]}, 400, "truncated"),
        ({"content": photograph()}, 422, "hps serve --freeform"),
        ({"params": {"sample": -1}}, 404, "0 to 15"),
        ({"params": {"sample": str(sample_picture())}}, 422, "sample"),
        ({"content": bytes(guard.LARGEST_UPLOAD + 1)}, 413, "25,000,000"),
        ({"content": [bytes(guard.LARGEST_UPLOAD), b"and no length"]}, 413, "25,000,000"),
    ],
)
def test_a_bad_beginning_gets_one_line(client, request_, status, message):
    response = client.post("/api/conversations", **request_)
    assert response.status_code == status
    assert message in response.json()["detail"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("{", 422),
        ("[]", 422),
        (b'{"utterance": "\xff"}', 400),
        (json.dumps({"utterance": 3}), 422),
        (json.dumps({"utterance": "\ud800"}), 422),
        (json.dumps({"utterance": "a" * 1001}), 422),
        pytest.param(json.dumps({"utterance": "a" * 70_000}), 413, id="huge"),
    ],
)
def test_a_bad_turn_changes_nothing(client, body, status):
    here = begin(client, sample=0)
    before = client.get(here).json()
    headers = {"Content-Type": "application/json"}
    response = client.post(f"{here}/turns", content=body, headers=headers)
    assert (response.status_code, type(response.json()["detail"])) == (status, str)
    assert client.get(here).json() == before


def test_conversations_are_bounded_in_number_and_length(agent, monkeypatch):
    monkeypatch.setattr(store, "MOST_CONVERSATIONS", 2)
    monkeypatch.setattr(store, "MOST_TURNS", 2)
    client = client_of(agent)
    used, idle = begin(client, sample=0), begin(client, sample=1)
    assert [say(client, used, "Any cubes?").status_code for _ in range(2)] == [201, 409]
    new = begin(client, sample=2)
    assert [client.get(here).status_code for here in (used, idle, new)] == [200, 404, 200]
    assert [client.get(f"{new}/turns/{n}").status_code for n in (0, 1, 2)] == [404, 200, 404]
    assert len(new.rpartition("/")[2]) >= 22


@pytest.mark.parametrize(
    ("headers", "on_loopback", "elsewhere"),
    [
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200, 200),
        ({"Host": "[::1]:8000"}, 200, 200),
        ({"Host": "lab.test", "Origin": "https://lab.test"}, 403, 200),
        ({"Host": "127.0.0.1.lab.test"}, 403, 200),
        ({"Origin": "http://lab.test"}, 403, 403),
        ({"Origin": "http://127.0.0.1:8001"}, 403, 403),
        ({"Origin": "null"}, 403, 403),
    ],
)
def test_foreign_hosts_and_origins(client, agent, headers, on_loopback, elsewhere):
    assert client.get("/api/samples", headers=headers).status_code == on_loopback
    assert client_of(agent, local=False).get("/", headers=headers).status_code == elsewhere


def test_only_the_pages_own_files_are_served(client):
    assert "default-src 'self'" in client.get("/").headers["content-security-policy"]
    for path in ("/%2e%2e/app.py", "/api/samples/..%2fscenes.json", "/docs", "/a%00b"):
        assert client.get(path).status_code == 404
    assert "/api/conversations/{key}/turns" in client.get("/openapi.json").json()["paths"]


@pytest.mark.parametrize("kind", ["html", "svg"])
def test_typed_text_stays_text_in_an_export(client, kind):
    here = begin(client, sample=0)
    assert say(client, here, MARKUP).json()["utterance"] == MARKUP
    response = client.get(f"{here}/export.{kind}")
    assert "&lt;script&gt;" in response.text and "<script" not in response.text
    assert response.headers["content-disposition"].startswith("attachment")


def test_a_photograph_gets_guesses_and_no_opening():
    client = client_of(hps.Agent(freeform=Guesser()))
    here = begin(client, photograph(), caption="a dog on grass")
    state = client.get(here).json()
    assert (state["perceived"], state["turns"], state["objects"]) == (False, [], [])
    turn = say(client, here, state["suggestions"][0]).json()
    assert (turn["backend"], turn["network"], turn["trace"]) == ("guesser", None, [])
    assert "grass" in turn["drawing"]


def test_a_broken_plug_in_is_named_and_the_conversation_goes_on():
    @hps.primitive
    def count(objects: hps.Objects) -> int:
        return 1 // 0

    client = client_of(hps.Agent(plugins=[hps.Plugin(primitives=[count])]))
    here = begin(client, sample=0)
    response = say(client, here, "How many cubes are there?")
    assert (response.status_code, "count(" in response.json()["detail"]) == (500, True)
    assert say(client, here, "What is its shape?").json()["answer"] == "cylinder"


def test_a_port_in_use(agent):
    taken = socket.create_server(("127.0.0.1", 0))
    with taken, pytest.raises(hps.HpsError, match="cannot listen"):
        serve(agent, port=taken.getsockname()[1])
