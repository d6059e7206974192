import contextlib
import dataclasses

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import RECORD, last_turn

import hps
from hps.datasets import read_dialogs

MIDDLE = "There is a green object in the middle. / "


@pytest.mark.parametrize(
    ("dialogue", "answer"),
    [
        (MIDDLE + "What is its shape?", "sphere"),
        (MIDDLE + "What size is this thing?", "small"),
        (MIDDLE + "What about its material?", "metal"),
        (MIDDLE + "How many things does it have to its behind?", 2),
        (MIDDLE + "Does it have things to to the left of itself?", "yes"),
        (MIDDLE + "Does it have things to in front of itself in the view?", "yes"),
        (MIDDLE + "If there is an object on the right side of it, what color is it?", "blue"),
        (MIDDLE + "What is the count of other things that share its size?", 2),
        (MIDDLE + "What number of other things are of same color with that green thing?", 1),
        (MIDDLE + "What is the count of things the above green thing has to its left?", 2),
        (
            "The foremost thing is a block. / If there is a thing in front of it, what size is it?",
            "none",
        ),
        ("No other cylinder except for exactly one. / What color is it?", "green"),
        ("A lot of round things are present. / How many of them are shiny things?", 1),
        ("The image has 2 red objects. / Do they have any cylinders?", "no"),
        ("A ball is to the right of all things. / What color is it?", "red"),
        ("What is the number of tiny matte things , if present?", 2),
        ("How many things in total?", 5),
        # Phrases combine in ways that no template has.
        ("How many small things are behind the cube that is right of the cylinder?", 2),
        ("What color is the leftmost ball?", "green"),
        ("Is the cylinder left of the blue cube?", "yes"),
        ("Is the blue thing a ball?", "no"),
        ("How many rubber things among the spheres?", 1),
    ],
)
def test_meaning(agent, scene, dialogue, answer):
    assert last_turn(agent, scene, dialogue).answer == answer


@pytest.mark.parametrize(
    "typed",
    ["WHAT IS ITS COLOUR", "  what\u2019s   its color ?? ", "\u201cWhat is its color?\u201d"],
)
def test_spelling_folds_away(agent, typed):
    assert agent.parse(typed) == agent.parse("What is its color?")


@pytest.mark.parametrize(
    ("utterance", "named"),
    [
        ("How many cubes are not visible?", "only what is in the picture"),
        ("What is the weight of the teapot?", '"weight", "teapot"'),
        ("Is the the red is?", '"is" after "is the the red"'),
        ("How many things are left of", 'unfinished after "of"'),
        ("Is it a wall?", '"wall"'),
        ("How many things are in the middle?", "middle"),
        ("Is there a cube" + " left of a cube" * 30, "too many parts"),
        ("cube " * 100_000, "longer than"),
        ("", "Say something"),
    ],
    ids=lambda text: text[:30],
)
def test_not_understood_says_why(agent, scene, utterance, named):
    turn = agent.start(scene).say(utterance)
    assert (turn.status, turn.answer, turn.network, turn.trace) == (
        "not_understood",
        None,
        None,
        [],
    )
    assert named in turn.text


PHRASES = sorted(hps.Agent().grammar.lexicon.vocabulary)
NOUN_PHRASES = st.builds(
    "{} {} {} {}".format,
    st.sampled_from(["a", "the", "that", "no", "2", "several", "all", "any", "", "exactly one"]),
    st.sampled_from(["", "", "red", "other", "leftmost", "small green", "red blue"]),
    st.sampled_from(["thing", "things", "cube", "spheres", "one"]),
    st.sampled_from(
        [
            "",
            "",
            "",
            "left of it",
            "in the middle",
            "among them",
            "behind a cube",
            "sharing its size",
        ]
    ),
) | st.sampled_from(["it", "them"])
FRAMES = [
    "there is {0}",
    "{0} is left of {1}",
    "what color is {0}",
    "how many {0}",
    "is there {0}",
    "and {0}",
    "is {0} red",
    "does {0} have {1}",
    "if there is {0} what size is it",
    "and shape",
    "and to its left",
    "{0} is red",
    "how many things have the same size as {0}",
]
UTTERANCES = st.one_of(
    st.builds(str.format, st.sampled_from(FRAMES), NOUN_PHRASES, NOUN_PHRASES),
    st.builds(
        str.format,
        st.sampled_from(FRAMES),
        st.sampled_from(["it", "a cube", "the red thing"]),
        NOUN_PHRASES,
    ),
    st.lists(st.sampled_from(PHRASES), max_size=6).map(" ".join),
    st.text(max_size=20),
)


@given(st.lists(UTTERANCES, min_size=4, max_size=12), st.booleans())
def test_an_utterance_never_raises_and_a_failure_changes_nothing(
    agent, benchmark_agent, utterances, guess
):
    chat = (benchmark_agent if guess else agent).start(hps.Scene.from_clevr(RECORD))
    for utterance in utterances:
        before = chat.memory
        turn = chat.say(utterance)
        assert turn.text
        assert bool(turn.trace) == (turn.network is not None)
        assert (turn.answer is not None) == (turn.status == "answered")
        if turn.status in ("answered", "noted"):
            assert len(chat.memory) == len(before) + 1
        else:
            assert (chat.memory.last, chat.memory.said) == (before.last, before.said)


def test_every_released_utterance_parses(agent, data):
    dialogs = [
        d for e in read_dialogs(data / "clevr/dialogs_released_sample.json") for d in e.dialogs
    ]
    assert len(dialogs) == 75
    for dialog in dialogs:
        assert agent.parse(dialog.caption).calls[-1].primitive == "observe"
        for asked in dialog.rounds:
            assert agent.parse(asked.question).calls[-1].primitive != "observe"


def test_a_shared_parse_is_the_one_that_the_words_themselves_get(agent, data):
    literal = hps.Agent()
    longest = literal.grammar.lexicon.longest

    def without_blanks(words):
        literal.grammar.forget()
        spans = longest(words)
        return spans and [(a, b, dataclasses.replace(entry, constants=())) for a, b, entry in spans]

    literal.grammar.lexicon.longest = without_blanks

    def network(parser, line):
        with contextlib.suppress(hps.NotUnderstood):
            return parser.parse(line)

    for line in (data / "clevr/humans_text_only.txt").read_text().splitlines():
        assert network(agent, line) == network(literal, line), line


def test_the_benchmarks_sentences_parse_by_their_longest_phrases(agent, data):
    """Only those parses are shared, so a phrase that spoils one makes the benchmark slower."""
    grammar, entries = agent.grammar, read_dialogs(data / "clevr/dialogs_with_images.json")
    dialogs = [dialog for entry in entries for dialog in entry.dialogs]
    said = {d.caption for d in dialogs} | {asked.question for d in dialogs for asked in d.rounds}
    assert [s for s in said if not grammar._by_phrases(grammar.lexicon.words(s))] == []
