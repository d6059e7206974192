import json

import pytest
from support import RECORD

import hps
from hps import bench
from hps.datasets import SAMPLES, read_dialogs


def write(folder, dialogs):
    """Files with one dialog, a caption and (question, answer) pairs, for each picture."""
    entries, scenes = [], []
    for number, (caption, *rounds) in enumerate(dialogs):
        asked = [{"question": q, "answer": a, "template": "count-all"} for q, a in rounds]
        entries.append(
            {"image_filename": f"{number}.png", "dialogs": [{"caption": caption, "dialog": asked}]}
        )
        scenes.append(RECORD | {"image_filename": f"{number}.png"})
    (folder / "dialogs.json").write_text(json.dumps(entries))
    (folder / "scenes.json").write_text(json.dumps({"scenes": scenes}))
    return {"dialogs": folder / "dialogs.json", "scenes": folder / "scenes.json"}


RIGHT, WRONG, ALIEN = ("How many cubes?", 2), ("How many cubes?", 7), ("Zork grue?", "no")


def test_the_figures(tmp_path):
    caption = "There is a cylinder."
    files = write(tmp_path, [(caption, RIGHT, RIGHT, RIGHT), (caption, RIGHT, WRONG, ALIEN)])
    report = bench.clevr_dialog(**files).to_dict()
    assert (report["questions"], report["accuracy"]) == (6, 4 / 6)
    assert report["nffr"] == (4 / 4 + 2 / 4) / 2
    assert [score["accuracy"] for score in report["by_round"].values()] == [1, 0.5, 0.5]
    assert [(e["round"], e["cause"]) for e in report["errors"]] == [
        (2, "reasoning"),
        (3, "parsing"),
    ]
    assert (report["conventions"], report["own_data"], report["input"]) == (
        "clevr-dialog",
        False,
        "scenes",
    )


def test_errors_that_cluster_by_picture_widen_the_interval(tmp_path):
    caption = "There is a cylinder."
    spread = bench.clevr_dialog(
        **write(tmp_path, [(caption, WRONG, *[RIGHT] * 9)] * 10 + [(caption, *[RIGHT] * 10)] * 10)
    )
    bunched = bench.clevr_dialog(
        **write(tmp_path, [(caption, *[WRONG] * 10)] + [(caption, *[RIGHT] * 10)] * 19)
    )
    assert spread.accuracy == bunched.accuracy == 0.95
    assert (
        bunched.interval[0] < spread.interval[0] < 0.95 < spread.interval[1] < bunched.interval[1]
    )
    assert spread.interval == pytest.approx((0.9104, 0.9726), abs=1e-4)  # Wilson's, for 190 of 200


def test_true_history_stops_an_error_from_spreading(tmp_path):
    files = write(
        tmp_path, [("There is a cube.", ("What size is it?", "small"), ("And color?", "blue"))]
    )
    assert [bench.clevr_dialog(**files, history=h).accuracy for h in ("own", "true")] == [0, 0.5]


def test_with_pictures_the_scenes_only_attribute_errors():
    class Blind:
        def perceive(self, pictures):
            return [hps.Scene.from_clevr(RECORD) for _ in pictures]

    agent = hps.Agent(conventions="clevr-dialog", perception=Blind())
    report = bench.clevr_dialog(agent=agent, limit=2)
    alone = bench.clevr_dialog(SAMPLES / "dialogs.json", SAMPLES / "images", agent=agent, limit=2)
    assert report.accuracy == alone.accuracy < 0.6
    assert {error.cause for error in report.errors} == {"perception"}
    assert {error.cause for error in alone.errors} == {None}
    assert (len(report.misread), alone.misread) == (2, None)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_users_save_it(tmp_path, encoding):
    path = write(
        tmp_path, [("There is a cube.", ("How many?", "2"), ("Any?", " Yes"), ("Any?", False))]
    )["dialogs"]
    path.write_text(
        json.dumps(json.loads(path.read_text()), indent=2), encoding=encoding, newline="\r\n"
    )
    assert [asked.answer for asked in read_dialogs(path)[0].dialogs[0].rounds] == [2, "yes", "no"]


def test_coreference_distance(data):
    rounds = read_dialogs(data / "clevr/dialogs_with_images.json")[0].dialogs[0].rounds
    assert [rounds[n].distance for n in (0, 1, 3, 9)] == ["1", "1", "4", "all"]


def test_official_dialogs_on_true_scenes(data):
    report = bench.clevr_dialog(
        data / "clevr/dialogs_scenes_only.json", scenes=data / "clevr/scenes.json"
    )
    assert report.questions == 25_000
    assert report.accuracy >= 0.9997


def test_official_dialogs_from_pixels(data):
    clevr = data / "clevr"
    report = bench.clevr_dialog(
        clevr / "dialogs_with_images.json", clevr / "images", clevr / "scenes.json"
    )
    assert report.questions == 5800
    assert report.accuracy >= 0.9986
    assert len(report.misread) <= 1


def test_an_agent_of_ones_own_takes_the_benchmarks_conventions_unless_it_names_any():
    for agent, used in (
        (hps.Agent(), "clevr-dialog"),
        (hps.Agent(conventions="default"), "default"),
    ):
        report = hps.bench.clevr_dialog(agent=agent, limit=1)
        assert (report.setting["conventions"], agent.conventions.name) == (used, "default")
