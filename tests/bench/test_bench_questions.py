import json

import pytest
from support import RECORD, record_of

import hps
from hps import bench
from hps.datasets import stream_questions

LONE = record_of(("small red metal cube", 0, 0))


def write(folder, questions):
    """Files for (picture, question, answer) triples, about a.png and b.png."""
    entries = [{"image_filename": p, "question": q, "answer": a} for p, q, a in questions]
    entries = [{key: value for key, value in e.items() if value is not None} for e in entries]
    scenes = [RECORD | {"image_filename": "a.png"}, LONE | {"image_filename": "b.png"}]
    (folder / "questions.json").write_text(json.dumps({"info": {}, "questions": entries}))
    (folder / "scenes.json").write_text(json.dumps({"scenes": scenes}))
    return {"questions": folder / "questions.json", "scenes": folder / "scenes.json"}


def test_each_question_stands_alone_in_any_order(tmp_path):
    files = write(
        tmp_path,
        [
            ("a.png", "What color is the cylinder?", "green"),
            ("b.png", "How many cubes?", "1"),
            ("a.png", "What shape is it?", "cylinder"),
            ("b.png", "Is there a cube?", True),
            ("a.png", "Zork grue?", "no"),
        ],
    )
    report = bench.clevr(**files).to_dict()
    assert (report["questions"], report["accuracy"], report["pictures"]) == (5, 3 / 5, 2)
    assert (report["benchmark"], report["conventions"]) == ("clevr", "default")
    assert [(e["dialog"], e["cause"]) for e in report["errors"]] == [
        (2, "reasoning"),
        (4, "parsing"),
    ]
    assert report["by_answer"]["yes or no"]["accuracy"] == 0.5
    assert report["by_status"]["not_understood"]["questions"] == 1


def test_a_test_split_gets_predictions_in_the_order_of_the_file(tmp_path):
    asked = [("a.png", "How many cubes?"), ("b.png", "Zork?"), ("a.png", "Is there a cube?")]
    files = write(tmp_path, [(*question, None) for question in asked])
    with pytest.raises(hps.DataError, match=r"no answers to score.*--predictions"):
        bench.clevr(**files)
    assert bench.clevr(**files, predictions=tmp_path / "out.txt").questions == 0
    assert (tmp_path / "out.txt").read_text() == "2\n\nyes\n"


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ([("a.png", "x", 1), ("a.png", "x", None)], '"answer" is missing from 1 of its 2'),
        ([("a.png", None, 1)], 'entry 0: "question" is missing'),
        ([("a.png", "x", [1])], 'entry 0: "answer" must be'),
        ([("c.png", "x", 1)], "c.png: there is no scene"),
        ([], "not a CLEVR question file"),
    ],
)
def test_a_bad_file_is_named(tmp_path, questions, message):
    with pytest.raises(hps.DataError, match=message):
        bench.clevr(**write(tmp_path, questions))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'[{"image_filename": "a", "question": "", "x": NaN}]', "near .*NaN"),
        (b'[{"image_filename": "a", "question": ""}, {"ima', "after entry 0.*premature"),
        ('[{"question": "é"}]'.encode("cp1252"), "'utf-8' codec"),
        ("[é]".encode(), "invalid char"),
        (b"", "premature"),
    ],
)
def test_broken_json_gets_one_line_with_the_cause(tmp_path, content, message):
    (tmp_path / "q.json").write_bytes(content)
    with pytest.raises(hps.DataError, match=rf"^.*q\.json: not valid JSON.*{message}.*$"):
        list(stream_questions(tmp_path / "q.json"))


def test_families_come_from_programs(tmp_path):
    last = ["count", "exist", "equal_integer", "less_than", "equal_size", "query_color"]
    entries = [{"image_filename": "a", "question": "", "program": [{"function": f}]} for f in last]
    (tmp_path / "q.json").write_text(json.dumps(entries))
    assert [e.dialogs[0].rounds[0].family for e in stream_questions(tmp_path / "q.json")] == [
        *("count", "exist", "compare-number", "compare-number"),
        *("compare-attribute", "query-attribute"),
    ]


def test_a_plug_in_by_name_reaches_every_worker(tmp_path, monkeypatch):
    (tmp_path / "zork.py").write_text(
        "import hps\nplugin = hps.Plugin(words={'quuxzorgs': 'cubes'})"
    )
    (info := tmp_path / "zork-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: zork\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[hps.plugins]\nzork = zork:plugin\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("hps.bench.cases.CHUNK", 1)
    files = write(
        tmp_path, [("a.png", "How many quuxzorgs?", 2), ("b.png", "How many quuxzorgs?", 1)]
    )
    assert bench.clevr(**files).accuracy == 0
    report = bench.clevr(**files, plugins=["zork"], workers=2)
    assert (report.accuracy, report.setting["plugins"]) == (1, ["zork"])
