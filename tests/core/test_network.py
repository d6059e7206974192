import random

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hps

COUNT = "?all = get-context(); ?red = filter(?all, color, red); ?n = count(?red)"


def test_the_papers_example(agent):
    graph = agent.parse("What is its shape?").to_networkx()
    name = networkx.get_node_attributes(graph, "primitive")
    assert len(graph) == 6
    assert {(name[a], name[b]) for a, b in graph.edges} == {
        ("get-memory", "get-last-topic"),
        ("get-last-topic", "find-in-context"),
        ("get-context", "find-in-context"),
        ("find-in-context", "unique"),
        ("unique", "query"),
    }
    assert graph.nodes["?result"]["constants"] == ("shape",)


def test_order_is_free(agent, scene):
    lines = str(agent.parse("How many things are left of the blue cube?")).splitlines()
    random.Random(0).shuffle(lines)
    network = hps.Network.parse("\n".join(lines))
    assert network == agent.parse("How many things are left of the blue cube?")
    assert agent.start(scene).run(network).answer == 3


constants = st.one_of(
    st.text(max_size=12),
    st.integers(-(10**9), 10**9),
    st.floats(allow_nan=False, allow_infinity=False),
    st.lists(st.integers(0, 99), max_size=4).map(tuple),
)


@given(st.lists(st.lists(constants, max_size=3), min_size=1, max_size=5))
def test_text_reads_back(steps):
    calls = [
        hps.Call(hps.Variable(f"v{n}"), "step", (*given, *[hps.Variable(f"v{n - 1}")] * bool(n)))
        for n, given in enumerate(steps)
    ]
    network = hps.Network(calls)
    assert hps.Network.parse(str(network)) == network


@given(st.text(alphabet='?=(),;[]" \n#\\-.0123eab', max_size=40))
def test_any_text_is_a_network_or_a_network_error(text):
    try:
        network = hps.Network.parse(text)
    except hps.NetworkError as error:
        assert str(error)
    else:
        assert hps.Network.parse(str(network)) == network


@pytest.mark.parametrize(
    "text", [f"format 1\n{COUNT}", "\ufeff# red things\r\n" + COUNT.replace("; ", "\r\n") + "\r\n"]
)
def test_text_as_saved(text):
    assert hps.Network.parse(text) == hps.Network.parse(COUNT)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has 0"),
        ("?a = count(?b)", r"no step binds \?b"),
        ("?a = f(); ?a = g()", "bound twice"),
        ("?a = f(?b); ?b = f(?a)", "loop"),
        ("?a = f(); ?b = g()", "one result"),
        ("?a = f(\n?b count", "line 2"),
        ("format 2\n?a = f()", "format 2"),
        ("x" * 100_000, "at most"),
    ],
)
def test_malformed(text, message):
    with pytest.raises(hps.NetworkError, match=message):
        hps.Network.parse(text)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("query(?all, color)", "thing must be Object, but .all is Objects"),
        ("cuont(?all)", "did you mean count"),
        ("count(?all, 2)", "takes 1 inputs"),
        ("filter(?all, weight, red)", "must be one of size, color"),
        ("filter(?all, color, cube)", "must be one of gray, red"),
        ("extreme(?all, up)", "must be one of left"),
        ("exactly(?all, two)", "number must be int"),
    ],
)
def test_type_errors_name_the_step_and_nothing_runs(agent, scene, step, message):
    chat = agent.start(scene)
    with pytest.raises(hps.NetworkError, match=message) as caught:
        chat.run(hps.Network.parse(f"?all = get-context(); ?x = {step}"))
    assert step in str(caught.value)
    assert not chat.turns


def test_a_network_comes_back_from_networkx_with_its_edits(agent, scene):
    network = agent.parse("Are there more red things than things left of the cylinder?")
    graph = network.to_networkx()
    assert hps.Network.from_networkx(graph) == network
    (red,) = (node for node, held in graph.nodes(data=True) if "red" in held["constants"])
    (counting,) = graph.successors(red)
    graph.add_node("?few", primitive="filter", constants=("shape", "cube"))
    graph.remove_edge(red, counting)
    graph.add_edges_from([(red, "?few"), ("?few", counting)])
    chat = agent.start(scene)
    assert [chat.run(n).answer for n in (network, hps.Network.from_networkx(graph))] == [
        "yes",
        "no",
    ]
    graph.add_node("?stray")
    with pytest.raises(hps.NetworkError, match="stray"):
        hps.Network.from_networkx(graph)


@pytest.mark.parametrize(
    ("first", "step", "last", "answer"),
    [("get-context()", "union", "count(?s150)", 5), ("add(0, 0)", "add", "add(?s150, 1)", 1)],
)
def test_a_network_that_reuses_every_step_gets_a_short_reply(
    agent, scene, first, step, last, answer
):
    steps = [f"?s{n + 1} = {step}(?s{n}, ?s{max(n - 1, 0)})" for n in range(150)]
    chat = agent.start(scene)
    turn = chat.run(hps.Network.parse(f"?s0 = {first}; {'; '.join(steps)}; ?result = {last}"))
    assert turn.answer == answer
    assert len(turn.explain()) < 50_000
    assert chat.say("And spheres?").status == "not_understood"


def test_a_number_cannot_grow_without_bound(agent, scene):
    squares = "; ".join(f"?n{n + 1} = multiply(?n{n}, ?n{n})" for n in range(40))
    turn = agent.start(scene).run(hps.Network.parse(f"?n0 = add(5, 5); {squares}"))
    assert (turn.status, turn.text) == ("not_understood", "That number is too large for me.")
    assert "too large" in turn.to_html()
