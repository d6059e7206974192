"""Spawned DataLoader workers and process pools send their objects by pickle."""

import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support import RECORD, doubtful

import hps

SCRIPT = [
    "There is a red thing.",
    "What color is the ball?",
    "The left one.",
    "What is closest to it?",
    "And the furthest?",
    "How many things are larger than a sphere?",
    "and cubes?",
    "What size is the yellow cube?",
    "The cylinder is blue.",
    "Xyzzy?",
]


def copied(thing):
    return pickle.loads(pickle.dumps(thing))


def outcome(turn):
    return turn.status, turn.answer, turn.confidence, turn.network, turn.explain(), len(turn.trace)


@given(st.lists(st.sampled_from(SCRIPT), max_size=6), st.booleans())
def test_a_pickled_conversation_goes_on_as_the_original(agent, script, unsure):
    beliefs = {(3, "color"): {"blue": 0.6, "red": 0.4}}
    chat = agent.start(doubtful(beliefs=beliefs) if unsure else hps.Scene.from_clevr(RECORD))
    for utterance in script:
        assert outcome(copied(turn := chat.say(utterance))) == outcome(turn)
    assert repr(list(copied(chat.memory))) == repr(list(chat.memory))
    chat.agent = None  # making an agent for each example would be slow
    twin = copied(chat)
    chat.agent = twin.agent = agent
    assert [outcome(twin.say(u)) for u in SCRIPT] == [outcome(chat.say(u)) for u in SCRIPT]


def test_a_long_conversation_needs_no_deep_recursion(agent, scene):
    chat = agent.start(scene)
    for _ in range(1000):
        turn = chat.say("How many cubes?")
    assert len(copied(chat).memory) == len(copied(chat.memory)) == 1000
    assert copied(turn).answer == 2


def test_a_conversation_with_a_picture_and_a_plugin_crosses_to_another_process(samples):
    @hps.primitive
    def twice(objects: hps.Objects) -> int:
        return 2 * len(objects)

    doubling = hps.Construction('"double" np', lambda np: hps.call("twice", np.objects()))
    agent = hps.Agent(plugins=[hps.Plugin([twice], constructions=[doubling])])
    chat = agent.start(samples[0][0], "There is a purple thing.")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        turns = list(pool.map(chat.say, ["What is its shape?", "Double the cubes."]))
        started = pool.submit(agent.start, samples[0][0]).result()
    assert [turn.answer for turn in turns] == ["sphere", 4]
    assert {turns[0].network} == {agent.parse("What is its shape?")}
    thing = started.scene.objects[0]
    assert started.scene.classify("color", np.asarray(thing.attention)).best == thing["color"]
