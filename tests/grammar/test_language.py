"""What people ask, beyond the examples of docs/language.md. The scene is support.RECORD."""

import json
import random

import language_accuracy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from speaker import Speaker
from support import last_turn, record_of

import hps
from hps.datasets import read_scenes
from hps.grammar import rules
from hps.worlds.clevr.constants import CLEVR


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        # Negation and quantifiers
        ("How many objects are not red or blue?", 2),
        ("How many things are not cubes and not spheres?", 1),
        ("How many things are neither red nor green?", 1),
        ("How many non-red spheres are there?", 1),
        ("How many things are not the same shape as the blue thing?", 3),
        ("Are none of the cubes green?", "yes"),
        ("Is neither sphere large?", "yes"),
        ("Is each sphere small?", "yes"),
        ("Is everything small except the cylinder?", "no"),
        ("Is any sphere the leftmost?", "no"),
        ("Isn't the cylinder green?", "yes"),
        ("The cylinder isn't metal, is it?", "no"),
        # Coordination and attachment
        ("How many red and blue cubes are there?", 2),
        ("How many things are red and metal?", 1),
        ("How many things behind the blue cube that are red are there?", 2),
        ("How many things are left of the red ball but right of the cylinder?", 2),
        ("Is the sphere behind the green ball made of the same material as the cylinder?", "yes"),
        ("Is the cylinder the same color as the thing closest to it?", "yes"),
        ("Is there a small ball and a yellow cube?", "no"),
        ("Is every cube small or every sphere small?", "yes"),
        ("Is the cylinder red or is there a yellow cube?", "no"),
        ("How many red, green or blue cubes are there?", 2),
        ("Is there a yellow cube or a green ball?", "yes"),
        # Numbers
        ("Are there more than 3 objects?", "yes"),
        ("Are there more small cubes than large spheres?", "yes"),
        ("Are there more shiny or matte things?", "rubber"),
        ("Which is more common, cubes or cylinders?", "cube"),
        ("Is there an equal number of cubes, cylinders and spheres?", "no"),
        ("How many fewer cylinders are there than cubes?", 1),
        ("How many more cylinders are there than cubes?", 0),
        ("What is the number of cubes minus the number of cylinders?", 1),
        ("How many things would there be if you added 2 more cubes?", 7),
        ("How many pairs of things of the same color are there?", 2),
        ("Are there four or five things?", 5),
        # Values
        ("Which color appears only once?", "blue"),
        ("What is the most common color?", ["green", "red"]),
        ("What material are most objects made of?", "rubber"),
        ("What do the spheres have in common?", "small"),
        ("What size and color is the cylinder?", ["green", "large"]),
        ("Does any other object share the cylinder's color?", "yes"),
        ("How many shapes are there?", 5),
        ("How many cones are there?", 0),
        # Places
        ("Is the cylinder closer to the red cube or the blue cube?", "red"),
        ("Is the blue cube left or right of the cylinder?", "right"),
        ("Is the blue cube bigger or smaller than the cylinder?", "smaller"),
        ("What is between the cubes?", "sphere"),
        ("What color is the cube on the right?", "blue"),
        ("How many things are on the left side?", 2),
        ("What shape is the thing in the back left?", "cylinder"),
        ("What color is the nearest sphere to the camera?", "green"),
        ("What color is the cube with a cube behind it?", "blue"),
        ("Is the cylinder bigger than the red cube or the same size?", "same"),
        ("Is every cube small and every sphere small?", "no"),
        ("Is the cylinder matte or is it shiny?", "rubber"),
        ("All but one of the small things are round. What color is the one that isn't?", "blue"),
        ("The cylinder has the same color as another thing. What shape is that thing?", "sphere"),
        ("Which shape of the small things is missing?", "cylinder"),
        ("Which size appears on more than two things?", "small"),
        # Courtesies and asides
        ("Is the cylinder green like a frog?", "yes"),
        ("Might I also trouble you for the color of the cylinder?", "green"),
        ("How many cubes are there, if you would be so kind?", 2),
        ("Am I right in thinking that both spheres are small?", "yes"),
        ("So many cubes! How many spheres are there?", 2),
        ("Ooh, shiny! Is everything shiny?", "no"),
        ("My name is Sam. How many cubes are there?", 2),
        ("Is there a little green cylinder?", "no"),
        ("Is the cylinder a little left of the green ball?", "yes"),
        ("What is the size of any ball?", "small"),
        ("What shape is a cube?", "cube"),
        ("How many cubes minus cylinders?", 1),
        ("How many things minus the red ones?", 3),
        ("The cylinder is green, isn't it?", "yes"),
        ("The cylinder is green, is it small?", "no"),
        ("There is one green thing in the middle. / What shape is it?", "sphere"),
        ("If there is a blue thing among the cubes, what size is it?", "small"),
    ],
)
def test_a_question(agent, scene, question, answer):
    assert last_turn(agent, scene, question).answer == answer


@pytest.mark.parametrize(
    ("dialogue", "answer"),
    [
        ("How many cubes are red? / And metal? / What about spheres?", 1),
        ("How many small things? / How many of them are rubber? / And metal?", 1),
        ("How many small things? / How many are red? / How many are rubber?", 2),
        ("Is there a cylinder? / A cube? / How many?", 2),
        ("Is there a yellow thing? / How many?", 0),
        ("What color is the ball? / The left one. / And the other one?", "red"),
        ("What color is the ball? / The second one.", "red"),
        ("What color is the ball? / Both.", ["green", "red"]),
        ("What is the red cube made of? / And the other one?", "rubber"),
        ("Are all the cubes small? / And the spheres?", "yes"),
        ("What colors are the cubes? / And their materials?", ["metal", "rubber"]),
        ("Any green things? / Which one is further left? / Is the other one smaller?", "yes"),
        ("How many spheres? / Is one of them red? / Are they the same size?", "yes"),
        ("Color of the cylinder? / And the blue cube? / Are both rubber?", "yes"),
        ("Which thing is closest to the cylinder? / And furthest?", "cube"),
        ("How many things are left of the blue cube? / And behind the cylinder?", 0),
        ("How many cubes? / What size is the blue one? / What are the others?", ["cube"]),
        ("Let's talk about the cubes. / What color is the small one?", "blue"),
        ("I like the green ball. Is it shiny?", "yes"),
        ("What shape is the blue thing? / What else is that shape? / What colour is that?", "red"),
        ("The cylinder, it is of what color?", "green"),
        ("What color is the cylinder? / How many things are that color?", 2),
        ("What color is the cylinder? / How many other things are that color?", 1),
        ("How many small things? / Leaving out the blue cube, are they all round?", "yes"),
        ("What color is the large cube? / And the small one?", "blue"),
        ("What color is the cylinder? / Left of the blue cube?", "yes"),
        ("Are both cubes metal? / What color is the one that isn't?", "blue"),
        ("What color is the ball? / the one furthest right", "red"),
        ("What color is the ball? / the green one closest to the camera", "green"),
        ("Is the red cube shiny? / And is the other one, too?", "no"),
        ("What color is the cylinder? / Is the shiny ball?", "yes"),
        ("What color is the cylinder? / Are the balls?", "no"),
        ("What color is the cylinder? / ball / the rubber one", "red"),
        ("Color of the blue box? / Is it the only cube? / What size is the other one?", "large"),
        ("Any cubes? / And the bigger one, is that rubber or metal?", "metal"),
        ("Any cubes? / red one left of blue one?", "yes"),
        ("Is the red ball the shiny sort?", "no"),
        ("Huh. I can see a blue box as well. / size?", "small"),
        ("In the picture are two balls. / colors?", ["green", "red"]),
        ("Let us look at the cylinder first. Is metal or rubber?", "rubber"),
        ("I saw this on the bus. What color is the cute little box?", "blue"),
        ("Somebody likes red! How many cubes, both matte and shiny, are there?", 2),
        ("Is there a sphere/ball at the front?", "no"),
        ("Is the size of the cylinder the same size as the thing left of the can?", "yes"),
        ("sphere colors", ["green", "red"]),
        # Replies to "which do you mean?"
        ("What color is the ball? / Not the shiny one.", "red"),
        ("What color is the ball? / Not the metal one, the rubber one.", "red"),
        ("What color is the ball? / The rubber one, not the metal one.", "red"),
        ("What color is the ball? / The ball made of rubber.", "red"),
        ("What color is the ball? / the one with matte finish", "red"),
        ("What color is the ball? / It's the shiny one.", "green"),
        ("What color is the ball? / left", "green"),
        ("Any cubes? / What shape is the red thing? / The one more behind.", "sphere"),
        # Repairs
        ("What size is the yellow cube? / I meant blue.", "small"),
        ("What size is the yellow cube? / Red, rather.", "large"),
        ("What size is the green cube? / *cylinder", "large"),
        # What is left of a group
        ("Any cubes? / red one material / blue", "rubber"),
        ("Any cubes? / The red one is metal. / Is the other one?", "no"),
        ("Any cubes? / One of them is red. What color is the other?", "blue"),
        ("Any small things? / How many are round? / What color is the third one?", "blue"),
        ("Any small things? / How many are round? / What color is the last one?", "blue"),
        ("What color is the left ball? / And second ball?", "red"),
        ("What shapes are the red things? / Is the cube shiny? / And the ball?", "no"),
        ("How many green things? / What shape's the smaller?", "sphere"),
        ("None of the balls are large. / Their colors?", ["green", "red"]),
        ("What shape is the small green thing? / And the large one?", "cylinder"),
        ("What color is the cylinder? / How many balls are of a different color?", 1),
        ("What color is the cylinder? / Is there a shiny ball of another color?", "no"),
        # Terse and non-native
        ("spheres?", "yes"),
        ("yellow things? / all cubes?", "no"),
        ("total objects", 5),
        ("cylinder color / left of it how many", 1),
        ("This picture have how many cube?", 2),
        ("There is how many of spheres?", 2),
        ("Cube is there or not?", "yes"),
        ("How many objects of color red there are?", 2),
        ("Any balls? / They are small both?", "yes"),
        ("Any balls? / They have which colours, these two?", ["green", "red"]),
        ("Blue cube, it from what material?", "rubber"),
        ("Color of the cylinder? / Of what is made?", "rubber"),
        ("Cubes are more than cylinders, no?", "yes"),
        ("Ugh, my bus was late. My cat likes red. How many balls? My eyes are tired.", 2),
    ],
)
def test_a_conversation(agent, scene, dialogue, answer):
    assert last_turn(agent, scene, dialogue).answer == answer


@pytest.mark.parametrize(
    ("said", "status", "reply"),
    [
        ("All cubes are metal.", "contradicted", "No, 1 of the 2 cubes is metal."),
        (
            "There are more cubes than spheres.",
            "contradicted",
            "No, there are 2 cubes and 2 spheres.",
        ),
        ("There are no cubes.", "contradicted", "No, there are 2 cubes."),
        ("There are 3 cubes. How many spheres?", "contradicted", "No, there are 2 cubes."),
        ("There is no cube of the same color as the cylinder.", "noted", "Noted"),
        ("Color of the cylinder? / It's the green one.", "noted", "Noted"),
        ("Color of the cylinder? / It's the blue one.", "contradicted", "No"),
        ("The red cube is metal. / Is the blue one?", "answered", "No, the blue cube is not metal"),
        (
            "Color of the cylinder? / How many balls are of a different color?",
            "answered",
            "There is 1 sphere not of the same color as the green cylinder.",
        ),
        ("Both spheres are small.", "noted", "Noted: the green sphere and the red sphere."),
        ("What size are the three cubes?", "no_referent", "There are 2 cubes."),
        ("What color is the cone?", "no_referent", "There is no cone. The things are cubes,"),
        ("Are the cylinders the same color?", "no_referent", "There is 1 cylinder."),
        ("Are the cubes the same size?", "answered", "No, the red cube and the blue cube are not"),
    ],
)
def test_a_reply_says_what_is_there(agent, scene, said, status, reply):
    turn = last_turn(agent, scene, said)
    assert (turn.status, turn.text[: len(reply)]) == (status, reply)


@pytest.mark.parametrize(
    ("typed", "corrections"),
    [
        ("How many cylendars are there?", [("cylendars", "cylinders")]),
        ("Is teh cylinder gren?", [("teh", "the"), ("gren", "green")]),
        ("Are the cubes thesame size?", [("thesame", "the same")]),
        ("Are there more cubes then balls?", [("then", "than")]),
    ],
)
def test_a_correction_is_shown(agent, scene, typed, corrections):
    turn = last_turn(agent, scene, typed)
    assert (turn.status, list(turn.corrections)) == ("answered", corrections)
    assert all(f'"{was}" as "{meant}"' in turn.text for was, meant in corrections)


@pytest.mark.parametrize(
    "question",
    [
        "Is there a black cube?",
        "How many shades of red are there?",
        "Which shape is the most visible?",
        "Is the cube too big?",
        "How many cubes are nice?",
        "How many cute things are there?",
        "Look at the shadow. What color is it?",
        "Are more things green than any other color?",
        "Look at the corner. How many cubes do you see?",
        "How many cubes are there? In the corner.",
        "How many cubes are there? I mean in the corner.",
        "How many cubes are there? Don't count duplicates.",
        "Look left. How many cubes are there?",
        "Ignore half. How many cubes are there?",
        "I like the glowing thing. What color is it?",
        "In the mirror, how many cubes are there?",
        "Pretend the cubes are invisible. How many things are there?",
        "I don't think the cylinder is red.",
        "How many colored things are there?",
        "Are there more cubes behind the green ball or the red one?",
    ],
)
def test_a_word_that_matters_is_never_dropped(agent, scene, question):
    assert last_turn(agent, scene, question).status == "not_understood"


def test_an_explanation_follows_the_trace(agent, scene):
    turn = last_turn(agent, scene, "Color of the cylinder? / How many cubes are in front of it?")
    assert turn.explain().splitlines() == [
        "1. I look at the scene and find 5 objects.",
        "2. I look for cubes and find the red cube and the blue cube.",
        '3. "It" is what we talked about last: the green cylinder.',
        "4. I look for cubes in front of the green cylinder"
        " and find the red cube and the blue cube.",
        "5. There are 2 cubes in front of the green cylinder.",
        "There are 2 cubes in front of the green cylinder.",
    ]


def test_every_lay_word_has_a_meaning(agent):
    assert agent.grammar.lexicon.skipped == []


VALUES = st.sampled_from([(a, v) for a, values in CLEVR.items() for v in values])
THINGS = st.tuples(*map(st.sampled_from, CLEVR.values())).map(" ".join)


def predicates():
    """Pairs of a predicate's words and its test on a record's entry."""
    simple = VALUES.map(lambda f: (f[1] + "s" * (f[0] == "shape"), lambda o: o[f[0]] == f[1]))
    denied = simple.map(lambda p: (f"not {p[0]}", lambda o: not p[1](o)))
    pairs = st.tuples(simple, simple)
    return st.one_of(
        simple,
        denied,
        pairs.map(lambda p: (f"either {p[0][0]} or {p[1][0]}", lambda o: p[0][1](o) or p[1][1](o))),
        st.tuples(simple, denied).map(
            lambda p: (f"{p[0][0]} but {p[1][0]}", lambda o: p[0][1](o) and p[1][1](o))
        ),
    )


@given(st.lists(THINGS, min_size=1, max_size=7), VALUES, predicates())
def test_quantifiers_agree_with_counting_by_hand(agent, things, feature, predicate):
    record = record_of(*((words, at - 3, (at * 3) % 7 - 3) for at, words in enumerate(things)))
    scene, (words, holds) = hps.Scene.from_clevr(record), predicate
    noun = f"{feature[1]}s" if feature[0] == "shape" else f"{feature[1]} things"
    subject = [o for o in record["objects"] if o[feature[0]] == feature[1]]
    number = sum(map(holds, subject))

    def answer(question):
        return agent.start(scene).say(question).answer

    assert answer(f"How many {noun} are {words}?") == number
    for quantifier, truth in [
        ("all", number == len(subject)),
        ("any", number > 0),
        ("none", number == 0),
        ("most", 2 * number > len(subject)),
        ("at least two", number >= 2),
    ]:
        expected = ("no", "yes")[truth] if subject else None
        assert answer(f"Are {quantifier} of the {noun} {words}?") == expected


@given(st.lists(THINGS, min_size=2, max_size=7), st.integers(0, 10**6))
def test_plain_english_agrees_with_working_it_out_by_hand(agent, things, seed):
    record = record_of(*((words, at - 3, (at * 3) % 7 - 3) for at, words in enumerate(things)))
    scene, speaker = hps.Scene.from_clevr(record), Speaker(record, random.Random(seed))
    for words, expected in (speaker.dialogue() for _ in range(20)):
        turn = last_turn(agent, scene, " / ".join(words))
        assert (turn.answer if turn.status == "answered" else turn.status) == expected, words


@pytest.mark.parametrize("opener", ["Okay, ", "Thanks! ", "so ", "No, ", "Right, ", "Tell me, "])
@pytest.mark.parametrize(
    "said",
    ["is it red?", "are they metal?", "are there cubes?", "no cubes are red.", "right of it?"],
)
def test_an_opener_changes_no_meaning(agent, opener, said):
    assert agent.parse(opener + said) == agent.parse(said)


@st.composite
def derivations(draw):
    """A random sentence of the grammar, whether or not it means anything."""
    lark, pick = rules.load(()), draw(st.randoms(use_true_random=False)).choice
    phrases = [
        "it",
        "them",
        "the cube",
        "the red one",
        "the spheres",
        "a green thing",
        "the others",
    ]
    words = {t.name: [t.pattern.value] for t in lark.terminals} | CLASS_WORDS

    def expand(name, depth):
        if name in words or depth > 7 or (name == "np" and depth > 3):
            return pick(words.get(name, phrases))
        rule = pick([rule for rule in lark.rules if rule.origin.name == name])
        return " ".join(expand(symbol.name, depth + 1) for symbol in rule.expansion)

    return expand(pick(["question", "fragment", "clause", "utterance"]), 0)[:400]


CLASS_WORDS = {
    name: words.split(", ")
    for name, words in {
        "VALUE": "red, small, metal", "NOUN": "cube, thing", "NOUNS": "spheres, things",
        "STRANGE": "cone", "STRANGES": "cones", "ATTRIBUTE": "color, shape", "ATTRIBUTES": "sizes",
        "NUMBER": "2, 0, three", "ORDINAL": "second, last", "MADE": "made of", "SCALE": "how big",
        "EQUATIVE": "as big as", "DEGREE": "largest", "COMPARATIVE": "smaller",
        "RELATION": "behind, left of", "SIDE": "to its left", "EXTREME": "at the far left",
        "SUPERLATIVE": "leftmost, midmost", "DIRECTION": "left, back", "REGION": "on the right",
        "FURTHER": "closer",
    }.items()
}  # fmt: skip


@given(st.lists(derivations(), min_size=3, max_size=8))
def test_whatever_the_grammar_derives_gets_a_reply(agent, sentences):
    chat = agent.start(
        hps.Scene.from_clevr(
            record_of(("large red metal cube", 0, 0), ("small red metal sphere", 1, 1))
        )
    )
    for sentence in sentences:
        turn = chat.say(sentence)
        assert turn.explain().endswith(turn.text)
        assert turn.network is None or hps.Network.parse(str(turn.network)) == turn.network


def test_official_questions(agent, data):
    scenes = read_scenes(data / "clevr/scenes.json")
    for asked in json.loads((data / "clevr/questions.json").read_bytes())["questions"]:
        turn = agent.start(scenes[asked["image_filename"]]).say(asked["question"])
        assert (str(turn.answer), turn.corrections) == (str(asked["answer"]), ())


def test_official_questions_parse(agent, data):
    lines = (data / "clevr/questions_text_only.txt").read_text().splitlines()
    assert all(agent.parse(line).calls[-1].primitive != "observe" for line in lines)


@pytest.mark.parametrize("name", ["humans_labelled.json", "conversations.json"])
def test_people_are_understood(agent, data, name):
    marks = list(language_accuracy.marks(data / "clevr" / name, data, agent))
    assert marks.count("right") >= 0.97 * len(marks)
    assert marks.count("wrong") <= 0.005 * len(marks)


def test_what_a_scene_graph_cannot_settle_is_declined(agent, scene, data):
    listed = json.loads((data / "clevr/humans_labelled.json").read_bytes())["questions"]
    turns = [last_turn(agent, scene, q["question"]) for q in listed if "unanswerable" in q]
    assert {turn.status for turn in turns} == {"not_understood"}
