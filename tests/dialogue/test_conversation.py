import numpy as np
import pytest
from support import last_turn, record_of

import hps

MIDDLE = "There is a green object in the middle. / "


def test_memory_of_the_papers_dialogue(agent, scene):
    chat = agent.start(scene)
    assert chat.say("There is a green object in the middle.").status == "noted"
    turn = chat.say("What is its shape?")
    assert (turn.answer, turn.confidence, turn.backend) == ("sphere", 1.0, "hps")
    assert turn.text == "The small green thing is a sphere."
    first, second = chat.memory
    sphere = scene.objects[2]
    assert (first.timestep, first.utterance_type, first.topic) == (1, "observation", (sphere,))
    assert first.attributes == {sphere: {"color": "green"}}
    assert (second.timestep, second.utterance_type) == (2, "query")
    (mention,) = second.mentions
    assert mention.attributes == {"color": "green", "shape": "sphere"}
    x, y, _ = sphere.pixel
    assert np.asarray(mention.attention)[round(y), round(x)] == 1


def test_trace(agent, scene):
    steps = last_turn(agent, scene, MIDDLE + "What is its shape?").trace
    assert [(step.primitive, step.kind) for step in steps] == [
        ("get-memory", "symbolic"),
        ("get-last-topic", "symbolic"),
        ("get-context", "subsymbolic"),
        ("find-in-context", "subsymbolic"),
        ("unique", "symbolic"),
        ("query", "subsymbolic"),
    ]
    assert steps[-1].inputs == {"thing": scene.objects[2], "attribute": "shape"}
    assert steps[-1].output == "sphere"


def test_a_nested_statement_may_mean_any_object_in_a_direction(agent, scene):
    turn = agent.start(scene).say("A green ball is in front of a thing left of the blue cube.")
    assert turn.text == "Noted: the green sphere and the green cylinder."


def test_the_executor_backtracks(agent, scene):
    """The first cube has no green thing to its left, and the second has."""
    turn = agent.start(scene).say("There is a green thing left of a cube.")
    assert turn.text == "Noted: the green sphere and the blue cube."


@pytest.mark.parametrize(
    ("dialogue", "answer"),
    [
        (MIDDLE + "What is its shape? / And size?", "small"),
        (MIDDLE + "And size?", "small"),
        (MIDDLE + "If there is a thing left of it, what shape is it? / And size?", "large"),
        (MIDDLE + "If there is a thing left of it, what shape is it? / And to its right?", "cube"),
        (MIDDLE + "How many things share its size? / And color?", 1),
        (MIDDLE + "How many cylinders are to its left? / And to its right?", 0),
        (
            MIDDLE + "If there is a thing right of it, what shape is it?"
            " / And material? / How about that green thing?",
            "metal",
        ),
        (
            "The leftmost thing is red. / If there is a thing left of it, what size is it?"
            " / And shape?",
            "none",
        ),
        # "It" moves to the one object counted, and stays if there are more or none.
        (MIDDLE + "How many cubes are to its left? / What color is it?", "red"),
        (MIDDLE + "How many things are to its left? / What shape is it?", "sphere"),
        (MIDDLE + "How many yellow things are there? / What shape is it?", "sphere"),
        # "That X" is the one said to be X, though a later one looks X.
        (
            "The leftmost thing is red. / The rightmost thing is a ball."
            " / What size is that red thing?",
            "large",
        ),
        (
            "The leftmost thing is big. / The rightmost thing is a ball."
            " / What size is that red thing?",
            "small",
        ),
        ("What color is a thing left of the blue cube?", "green"),
        ("What color is a thing left of the blue cube? / And the small red thing?", "red"),
        ("How many things are left of the blue cube? / And the cylinder?", 1),
        ("There is a blue cube. / What size is the cube?", "small"),
        ("There is a red thing. / It is big. / What shape is it?", "cube"),
    ],
)
def test_reference(agent, scene, dialogue, answer):
    assert last_turn(agent, scene, dialogue).answer == answer


def test_a_fragments_trace_shows_its_expansion(agent, scene):
    steps = last_turn(agent, scene, MIDDLE + "What is its shape? / And size?").trace
    expansion = next(step.output for step in steps if step.primitive == "swap-attribute")
    assert [call.primitive for call in expansion] == [step.primitive for step in steps[2:]]
    assert steps[-1].inputs["attribute"] == "size"


@pytest.mark.parametrize(
    "opening", ["What size is the cube?", "There is a cube. / What size is it?"]
)
@pytest.mark.parametrize(
    ("reply", "answer"), [("the blue one", "small"), ("the leftmost one", "large")]
)
def test_ambiguity_is_asked_about_and_settled(agent, scene, opening, reply, answer):
    turn = last_turn(agent, scene, opening)
    assert (turn.status, turn.answer) == ("ambiguous", None)
    assert turn.text == "Which do you mean: the red cube or the blue cube?"
    assert last_turn(agent, scene, f"{opening} / {reply}").answer == answer
    assert last_turn(agent, scene, f"{opening} / the ball / {reply}").answer == answer
    assert last_turn(agent, scene, f"{opening} / {reply} / What size is it?").answer == answer


def test_a_fragment_does_not_settle_a_pending_question_by_itself(agent, scene):
    dialogue = "What size is the cube? / And color?"
    assert last_turn(agent, scene, dialogue).status == "ambiguous"
    assert last_turn(agent, scene, dialogue + " / the small one").answer == "blue"


def test_candidates_that_agree_need_no_question(agent, scene):
    turn = agent.start(scene).say("What size is the sphere?")
    assert turn.text == "The green sphere and the red sphere are small."


def test_twins_are_told_apart_by_place(agent):
    twins = record_of(*[("small red metal cube", x, x) for x in (-2, 0, 2)])
    turn = last_turn(agent, hps.Scene.from_clevr(twins), "How many things are left of the cube?")
    assert "the leftmost red cube, the second red cube from the left or the rightmost" in turn.text


@pytest.mark.parametrize(
    ("statement", "reply"),
    [
        (
            "There is a yellow thing.",
            "No, there is no yellow thing. The things are blue, green and red.",
        ),
        (
            "There is a blue ball.",
            "No, there is no blue sphere."
            " I see the green sphere, the blue cube and the red sphere.",
        ),
        ("There are 3 cubes.", "No, there are 2 cubes."),
        ("A leftmost thing is blue.", "No, the large cube is red, not blue."),
        ("There are several cylinders.", "No, there is 1 cylinder."),
        ("It is red.", "No, the metal sphere is green, not red."),
        ("The rightmost thing is a cube.", "No, the small red thing is a sphere, not a cube."),
        (
            "A cylinder stands right of a ball.",
            "No, there is no cylinder right of a sphere. I see the green cylinder.",
        ),
    ],
)
def test_a_false_statement_is_contradicted_and_forgotten(agent, scene, statement, reply):
    chat = agent.start(scene)
    chat.say("There is a green object in the middle.")
    before = chat.memory
    turn = chat.say(statement)
    assert (turn.status, turn.text) == ("contradicted", reply)
    assert turn.trace[-1].failure is not None
    assert chat.memory is before


@pytest.mark.parametrize(
    "question",
    [
        "What color is it?",
        "What size is the yellow cube?",
        "What color is the cylinder? / How many of them?",
    ],
)
def test_no_referent(agent, scene, question):
    assert last_turn(agent, scene, question).status == "no_referent"


@pytest.mark.parametrize(
    ("dialogue", "default", "benchmark"),
    [
        (MIDDLE + "Is there an object to its left? / How many other objects are there?", 4, 2),
        (MIDDLE + "Are there other things? / How many other things?", 4, 0),
        ("There is a blue thing in the middle. / What shape is it?", "cube", None),
        ("What size is the cube?", None, "large"),
    ],
)
def test_conventions(agent, benchmark_agent, scene, dialogue, default, benchmark):
    assert last_turn(agent, scene, dialogue).answer == default
    assert last_turn(benchmark_agent, scene, dialogue).answer == benchmark
    assert all(agent.parse(u) == benchmark_agent.parse(u) for u in dialogue.split(" / "))


def test_a_guess_has_lower_confidence(benchmark_agent, scene):
    assert benchmark_agent.start(scene).say("What size is the cube?").confidence == 0.5


def test_a_revealed_answer_is_what_later_turns_build_on(benchmark_agent, scene):
    chat = benchmark_agent.start(scene)
    with pytest.raises(hps.HpsError, match="no answer"):
        chat.reveal("small")
    chat.say("What size is the cube?")
    chat.reveal("small")
    assert chat.say("What color is it?").answer == "blue"
    chat.reveal("cyan")
    chat.say("There is a cylinder.")
    assert chat.say("What shape is that cyan thing?").answer == "cube"


def test_a_long_vague_conversation_stays_bounded(agent, scene):
    chat = agent.start(scene)
    for _ in range(150):
        assert chat.say("There is a small thing.").status == "noted"
    assert chat.say("What shape is it?").status == "ambiguous"
    assert len(chat.memory) == 150
