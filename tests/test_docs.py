import re
import runpy
from pathlib import Path

import pytest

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


def test_the_language_page_is_true(agent):
    sentences = PAGES["language.md"].split("## Reference")[0].split("| not understood |")
    understood, declined = (re.findall(r"`([A-Z][^`]*[.?])`", part) for part in sentences)
    assert min(len(understood), len(declined)) > 5
    assert all(agent.parse(sentence) for sentence in understood)
    for sentence in declined:
        with pytest.raises(hps.NotUnderstood):
            agent.parse(sentence)


def test_every_primitive_is_listed_with_its_kind(agent):
    table = PAGES["networks.md"].split("| family |")[1].split("##")[0]
    listed = {
        name
        for row in table.splitlines()[2:]
        if row
        for name in row.split("|")[2].strip().split(", ")
    }
    assert listed == {
        f"**{n}**" if p.kind == "subsymbolic" else n for n, p in agent.primitives.items()
    }
