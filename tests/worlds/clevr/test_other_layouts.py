"""Files in the layouts that other people's code writes."""

import json
import shutil

import numpy as np
import pytest

import hps
import hps.bench
from hps.datasets import SAMPLES, read_scenes
from hps.freeform.mgscrn.data.visdial import read_ids
from hps.worlds.clevr import camera


@pytest.mark.parametrize("axes", [np.eye(3), [camera.RIGHT, -camera.BEHIND, (0, 0, 1)]])
def test_scenes_with_positions_along_the_floors_axes_or_the_cameras(samples, tmp_path, axes):
    scenes = [
        {
            "image_filename": path.name,
            "objects": [
                {a: o[a] for a in hps.Scene.schema} | {"position": [*np.dot(axes, o["3d_coords"])]}
                for o in record["objects"]
            ],
        }
        for path, record in samples
    ]
    (tmp_path / "scenes.json").write_text(json.dumps({"info": "derendered", "scenes": scenes}))
    read = read_scenes(tmp_path / "scenes.json")
    for path, record in samples:
        assert read[path.name].to_clevr()["relationships"] == record["relationships"]


@pytest.mark.parametrize("given", [".", "images", "scenes"])
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_questions_in_json_lines(samples, tmp_path, given, encoding, newline):
    (tmp_path / "images").mkdir()
    lines = []
    for (path, record), folder in zip(samples, ["./images/", "/data/images/"], strict=False):
        shutil.copy(path, tmp_path / "images")
        asked = {"question": "How many things are there?", "ground_truth": len(record["objects"])}
        lines.append(json.dumps({"image_path": folder + path.name, **asked}))
    file = tmp_path / "questions.jsonl"
    file.write_text("\n\n".join(lines) + "\n", encoding=encoding, newline=newline)
    seen = (
        {"scenes": SAMPLES / "scenes.json"} if given == "scenes" else {"images": tmp_path / given}
    )
    report = hps.bench.clevr(file, **seen)
    assert (report.questions, report.accuracy) == (2, 1)


def test_two_paths_are_never_taken_for_one_picture(samples, tmp_path):
    path, _ = samples[0]
    asked = {"question": "Is there a cube?", "ground_truth": "yes"}
    lines = [json.dumps({"image_path": f"{x}/{path.name}", **asked}) for x in ("train", "val")]
    (file := tmp_path / "questions.jsonl").write_text("\n".join(lines))
    for seen in ({"images": path.parent}, {"scenes": SAMPLES / "scenes.json"}):
        with pytest.raises(hps.DataError, match=r"would both be|several folders"):
            hps.bench.clevr(file, **seen)


@pytest.mark.parametrize("text", ["7\n185565\n", "\ufeff7\r\n\r\n185565", "[7, 185565]"])
def test_ids_one_to_a_line(tmp_path, text):
    (tmp_path / "ids.txt").write_bytes(text.encode())
    assert read_ids(tmp_path / "ids.txt") == {7, 185565}


def test_the_reported_files(data):
    folder = data / "cases/file-format-refused"
    assert [len(scene) for scene in read_scenes(folder / "nsvqa_scenes.json").values()] == [2, 2]
    entries = hps.datasets.stream_questions(folder / "questions.jsonl")
    assert [entry.dialogs[0].rounds[0].answer for entry in entries] == [2, 5]
