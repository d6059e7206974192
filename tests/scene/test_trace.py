import numpy as np
import pytest
import torch
from support import doubtful, last_turn

import hps
from hps.scene.hypotheses import Reorder

UNSURE = {(2, "color"): {"green": 0.7, "cyan": 0.3}}


def run(scene, text, *primitives):
    agent = hps.Agent(plugins=[hps.Plugin(primitives=primitives)], readings=1)
    return agent.start(scene).run(hps.Network.parse(f"?all = get-context(); {text}")).trace


def by_number(step):
    return pytest.approx({o.index: p for o, p in step.probabilities.items()}, abs=1e-4)


def test_probabilities_are_those_of_perception():
    scene = doubtful(beliefs=UNSURE, presence={4: 0.8})
    context, green, _, _, query = run(
        scene,
        "?green = filter(?all, color, green); ?small = filter(?green, size, small);"
        " ?it = unique(?small); ?color = query(?it, color)",
    )
    assert by_number(context) == {0: 1, 1: 1, 2: 1, 3: 1, 4: 0.8}
    assert (green.matter, by_number(green)) == ("is green", {0: 0, 1: 1, 2: 0.7, 3: 0, 4: 0})
    assert (query.matter, query.probabilities["cyan"]) == ("color", 0.3)


@pytest.mark.parametrize(
    ("call", "matter", "expected"),
    [
        ("same(?all, ?it, color)", "has the color of #1", {0: 0, 2: 0.7, 3: 0, 4: 0}),
        ("relate(?all, ?it, right)", "is further right than #1", {0: 0, 2: 0.8, 3: 1, 4: 1}),
        ("relate(?all, ?it, left)", "is further left than #1", {0: 1, 2: 0.2, 3: 0, 4: 0}),
        ("relate(?all, ?it, front)", "is further front than #1", {0: 1, 2: 1, 3: 1, 4: 1}),
    ],
)
def test_probabilities_against_an_anchor(call, matter, expected):
    scene = doubtful(beliefs=UNSURE, reorders=[Reorder(0.25, 2, "left", 1)])
    *_, unique, step = run(
        scene, f"?one = filter(?all, shape, cylinder); ?it = unique(?one); ?found = {call}"
    )
    assert (step.matter, by_number(step)) == (matter, expected)
    assert (unique.matter, unique.probabilities) == ("", {})


def test_a_step_attends_to_what_it_gives_or_else_to_what_it_is_given(agent, samples):
    chat = agent.start(samples[0][0])
    context, spheres, count = chat.say("How many spheres are there?").trace
    (sphere,) = (o for o in samples[0][1]["objects"] if o["shape"] == "sphere")
    for thing in samples[0][1]["objects"]:
        column, row = map(int, thing["pixel_coords"][:2])
        assert context.attention[row, column] > 0.5
        assert (spheres.attention[row, column] > 0.5) == (thing is sphere)
    assert np.array_equal(count.attention, spheres.attention)
    assert chat.say("What is its color?").trace[0].attention is None


def test_an_empty_set_has_an_empty_map(agent, scene):
    step = last_turn(agent, scene, "How many yellow things are there?").trace[1]
    assert step.attention.shape == (320, 480)
    assert not step.attention.any()


def test_a_plug_ins_maps_and_distributions_are_shown(scene):
    @hps.primitive(kind="subsymbolic")
    def top_half(objects: hps.Objects) -> torch.Tensor:
        return torch.cat([torch.ones(10, 30), torch.zeros(10, 30)]).requires_grad_()

    @hps.primitive(kind="subsymbolic")
    def mood(where: torch.Tensor) -> hps.Distribution:
        return hps.Distribution({"calm": 0.9, "wild": 0.1})

    _, drawn, judged = run(scene, "?map = top-half(?all); ?mood = mood(?map)", top_half, mood)
    assert drawn.attention.mean(axis=1).tolist() == [1] * 10 + [0] * 10
    assert np.array_equal(judged.attention, drawn.attention)
    assert judged.probabilities == {"calm": 0.9, "wild": 0.1}
