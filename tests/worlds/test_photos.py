"""The language of open scene graphs, on a graph of our own."""

import json
import pickle
import subprocess
import sys

import pytest
import scene_graph_dialogs
from support import PARK, graph, last_turn

import hps


@pytest.fixture(scope="module")
def photos():
    return hps.Agent(world="photos")


EXAMPLES = """
Is there a cat? no
Is there a dog? yes
Are there any giraffes in the picture? no
Do you see a frisbee in this photo? no
Is there a bicycle or a bench? yes
Is there a walrus? no
How many dogs are there? 2
How many people are there? 2
How many animals are there? 2
How many women are there? 1
Is there any furniture? yes
Is there a vehicle? no
Is there a shirt? yes
Is there a t-shirt? yes
Is there a tennis racket? yes
Is there a badminton racket? no
Is there a tennis racket? / And a dog? yes
How many tennis rackets are there? / And dogs? 2
How many white dogs are there? / And cups? 0
Is there a red dress? / And a hat? yes
Is the cup on a park bench? no
Is there a stone? no
Is the bench oak? no
Is the dog near the man animal? yes
Is the tennis racket to the left of the woman? yes
Are the tennis rackets to the left of the woman? yes
Is the bench wood? yes
Is the bench burnt? no
What is with the racket? man
Is there a hot dog? yes
Is there anyone on the bench? yes
What fruit is there? orange
Is there an orange? yes
How many orange things are there? 1
What color is the cup? orange
Is the cup orange? yes
Is the cup an orange? no
Is the orange on the bench? yes
What color is the racket? black, white
Is the racket black and white? yes
Is the shirt blue? yes
What color is the shirt? light blue
What is the bench made of? wooden
Is the bench made of wood? yes
What material is the cup? plastic
What size is the brown dog? small
What is the woman doing? smiling
Is the man standing? yes
Is the man sitting? no
Is the sky cloudy? yes
Is the white dog sleeping? yes
How many sleeping dogs are there? 1
Are there any sleeping dogs? yes
Is the hat black or white? black
What color are the shoes? green
Are the shoes green? yes
What is the man wearing? hat, t-shirt
What does the man wear? hat, t-shirt
What is the man holding? tennis racket
What is the man holding? / And the woman? no_referent
What is the man wearing? / And the woman? dress, shoes
What is the man wearing? / What about the woman? dress, shoes
Who is wearing the hat? man
Who wears the dress? woman
Who is sitting on the bench? woman
Who is wearing the shoes? woman
What is the woman sitting on? bench
On what is the woman sitting? bench
What furniture is the woman on? bench
What kind of furniture is the cup on? bench
What kind of animal is under the bench? dog
What is under the bench? dog
What is on the bench? cup, orange, woman
How many things are on the bench? 3
How many things are on the bench? / And under the bench? 1
What is on the bench? / And under it? dog
Is the woman on the bench? yes
Is the bench on the woman? no
Is the woman standing on the bench? no
Does the woman sit on the bench? yes
Is the man wearing a hat? yes
Is the man wearing a hat? / And the woman? no
Is the man wearing a hat? / And a dress? no
Is the man wearing a hat? / And a shirt? yes
Is the man wearing a hat? / What color is it? black
Is the woman wearing a hat? / What color is it? no_referent
Is the man wearing a hat and a shirt? yes
Is the man wearing a hat and a dress? no
Is the man not wearing a dress? yes
Does the man have a racket? yes
Is the hat worn by the man? yes
What is pulling the cart? dog
What is the cart pulled by? dog
What is the white dog pulling? cart
Is the brown dog next to the man? yes
What is beside the man? dog
What color is the dog near the man? brown
What color is the dog that is under the bench? white
What color is the hat that the man is wearing? black
What color is the hat the man wears? black
What color is the man's hat? black
What color is her dress? red
Is his hat black? yes
Is the tail of the brown dog long? yes
Is there a brown dog? / Is its tail long? yes
Is the person with the racket a man? yes
Is the person wearing the dress a man or a woman? woman
How many people are wearing a hat? 1
How many things is the man wearing? 2
Is there a man? / What is he holding? / What color is it? black, white
Is there a woman? / Is there a bench? / Is she on it? yes
What is she sitting on? / What color is it? brown
What is the man holding? / Is he tall? yes
How many dogs are there? / Are they brown? no
How many dogs are there? / What color are they? brown, white
Is the woman wearing shoes? / What color are they? green
Is there a cat? / And a dog? yes
Is there a cat? / What color is it? no_referent
How many dogs are there? / And cups? 1
How many dogs are there? / And white ones? 1
What color is the hat? / And the dress? red
What color is the dog? / The small one. brown
Is the man to the left of the woman? yes
Is the woman to the left of the man? no
What is to the left of the bench? dog
What is the brown dog to the left of? bench
Is the sky above the man? yes
Is the cup on the left or on the right? right
What color is the dog on the right? white
Which dog is sleeping? white
Is the cup the same color as the hat? no
What color is the dog? ambiguous
What color is the cat? no_referent
What color is the sky? not_understood
Is the man almost wearing a hat? not_understood
Is the man never sitting? not_understood
Is there a xqzzy? not_understood
Why is the man wearing a hat? not_understood
Where is the dog? not_understood
Was the man wearing a hat yesterday? not_understood
Is the man taller than the woman? not_understood
"""


@pytest.mark.parametrize("example", EXAMPLES.strip().splitlines())
def test_an_example(photos, example):
    end = max(example.rfind("? "), example.rfind(". ")) + 1
    turn = last_turn(photos, hps.Scene.from_gqa(PARK), example[:end])
    answer = ", ".join(turn.answer) if isinstance(turn.answer, list) else turn.answer
    assert str(turn.status if answer is None else answer) == example[end:].strip(), turn.text
    assert turn.explain().endswith(turn.text)


def test_a_graph_is_saved_pickled_and_drawn_whole(photos, tmp_path):
    chat = photos.start(hps.Scene.from_gqa(PARK))
    assert chat.say("Who is sitting on the bench?").text == "The smiling thing is a woman."
    chat.save(tmp_path / "chat.json")
    for again in (photos.load(tmp_path / "chat.json"), pickle.loads(pickle.dumps(chat))):
        assert again.say("What clothing is she wearing?").answer == ["dress", "shoes"]
        assert again.scene.objects[1].box == (500, 200, 600, 500)
        assert "woman" in again.to_html()
    with pytest.raises(hps.DataError, match="world='photos'"):
        hps.Agent().load(tmp_path / "chat.json")


def test_graphs_need_no_torch():
    script = (
        f"import hps, sys\nchat = hps.Agent(world='photos').start(hps.Scene.from_gqa({PARK}))\n"
        "print(chat.say('Who wears the hat?').answer, 'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["man", "False"]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"objects": []}, "maps ids to objects"),
        ({"objects": {}}, '"width" and "height"'),
        (graph("man | | 0 0 9 9 | on 7"), "object 0: it is on the object 7"),
        (graph(" | | 0 0 9 9 |"), 'needs a "name"'),
        (graph("man | | 9 9 0 0 |"), "its box"),
        (graph(*["man | | 0 0 9 9 |"] * 501), "500 objects"),
    ],
)
def test_an_unsound_graph_is_refused(record, message):
    with pytest.raises(hps.DataError, match=message):
        hps.Scene.from_gqa(record)


def test_dialogs_from_an_independent_generator(data):
    graphs = json.loads((data / "gqa/scene_graphs.json").read_bytes())
    marks = [mark for _, mark, _ in scene_graph_dialogs.marks(graphs, slice(0, 50, 3))]
    assert marks.count("right") > 0.98 * len(marks) > 1000
