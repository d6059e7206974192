"""Every meaning of the grammar has an example in examples.txt, whose best parse uses it."""

from pathlib import Path
from typing import Any, NamedTuple

import pytest
from support import PARK, RECORD, last_turn

import hps
from hps.grammar import parser, rules
from hps.grammar.engine.chart import Unlikely, unwrapped

LINES = Path(__file__).with_name("examples.txt").read_text(encoding="utf-8").splitlines()
EXAMPLES = [line.split(" | ") for line in LINES if line and not line.startswith("#")]


class Derived(NamedTuple):
    meaning: Any
    rules: frozenset


def tracing(name, function, refusing):
    def mean(*parts):
        try:
            found = function(*(p.meaning if type(p) is Derived else p for p in parts))
        except hps.NotUnderstood:
            refusing.add(f"{name}!")
            raise
        if unwrapped(found) is None:
            return None
        used = frozenset([name]).union(*(p.rules for p in parts if type(p) is Derived))
        return Unlikely(
            Derived(unwrapped(found), used), found.cost if type(found) is Unlikely else 0
        )

    return mean


def traced_agents(patch, used):
    """Agents that add the rules of each best parse to `used`, and with "!" those that refuse."""
    meanings = {n: (tracing(n, f, used), world) for n, (f, world) in rules._meanings().items()}
    network = parser._network
    patch.setattr(rules, "_meanings", lambda: meanings)
    patch.setattr(parser, "_network", lambda best: used.update(best.rules) or network(best.meaning))
    scenes = {"clevr": hps.Scene.from_clevr(RECORD), "photos": hps.Scene.from_gqa(PARK)}
    return {name: (hps.Agent(world=name), scenes[name]) for name in scenes}


def outcome(turn):
    answer = ", ".join(turn.answer) if isinstance(turn.answer, list) else turn.answer
    return str(turn.status if answer is None else answer)


@pytest.fixture(scope="module")
def traced():
    used = set()
    with pytest.MonkeyPatch.context() as patch:
        yield traced_agents(patch, used), used


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example[0])
def test_a_rule_by_its_example(traced, example):
    (agents, used), (rule, dialogue, answer, *world) = traced, example
    agent, scene = agents[world[0] if world else "clevr"]
    agent.grammar.forget()
    used.clear()
    assert outcome(last_turn(agent, scene, dialogue)) == answer
    assert rule + "!" * (answer == "not_understood") in used


def meanings():
    """The names of the rules that do more than pass on their parts."""
    named = {
        str(rule.alias or rule.origin.name)
        for rule in rules.load().rules
        if rule.alias or not rule.options.expand1
    }
    return {name for name in named if not name.startswith("_")} - {"values"}  # for plug-ins


def test_no_rule_lacks_an_example():
    assert {rule for rule, *_ in EXAMPLES} == meanings()
