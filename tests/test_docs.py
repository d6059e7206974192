import re
import runpy
from pathlib import Path

import pytest
from support import last_turn

import hps

ROOT = Path(__file__).resolve().parents[1]
PAGES = {
    path.name: path.read_text(encoding="utf-8")
    for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
}
CODE = {name: re.findall(r"```python\n(.*?)```", text, re.DOTALL) for name, text in PAGES.items()}


@pytest.mark.parametrize("page", sorted(name for name in CODE if CODE[name]))
def test_the_code_on_a_page_runs(page):
    names = {}
    exec("\n".join(CODE[page]), names)
    assert all(turn.status in ("answered", "noted") for turn in names["chat"].turns)


def test_the_quick_start(capsys):
    runpy.run_path(str(ROOT / "examples/quick_start.py"))
    assert capsys.readouterr().out.count("[answered]") == 3


UNDERSTOOD, DECLINED = PAGES["language.md"].split("## Places")[0].split("## Not understood")


@pytest.mark.parametrize(("dialogue", "answer"), re.findall(r"\| `(.*)` \| (.*) \|", UNDERSTOOD))
def test_an_example_of_the_language(agent, scene, dialogue, answer):
    turn = last_turn(agent, scene, dialogue)
    assert (", ".join(turn.answer) if "," in answer else str(turn.answer)) == answer


@pytest.mark.parametrize("sentence", re.findall(r"`([A-Z][^`]*\?)`", DECLINED))
def test_an_example_of_what_is_not_understood(agent, sentence):
    with pytest.raises(hps.NotUnderstood):
        agent.parse(sentence)


def test_every_primitive_is_listed_with_its_kind(agent):
    table = PAGES["reference.md"].split("| family |")[1].split("##")[0]
    listed = {
        name
        for row in table.splitlines()[2:]
        if row
        for name in row.split("|")[2].strip().split(", ")
    }
    assert listed == {
        f"**{n}**" if p.kind == "subsymbolic" else n for n, p in agent.primitives.items()
    }
