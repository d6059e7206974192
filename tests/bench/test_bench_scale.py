"""Long runs: several processes, interruptions, broken pictures and the HTML report."""

import base64
import gzip
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import tracemalloc
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hps
from hps import bench
from hps.bench import Report, cache, cases
from hps.bench.tally import Result, Tally
from hps.datasets import SAMPLES, stream_dialogs


@pytest.fixture(autouse=True)
def runs(tmp_path, monkeypatch):
    """The folder of the journals."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/hps/runs"


def repeated(folder, count, dialogs=1):
    """The samples under `count` new names, with a false answer about every seventh."""
    entries = json.loads((SAMPLES / "dialogs.json").read_text())
    records = json.loads((SAMPLES / "scenes.json").read_text())["scenes"]
    (folder / "images").mkdir(parents=True)
    written, scenes = [], []
    for number in range(count):
        entry, name = entries[number % len(entries)], {"image_filename": f"{number}.png"}
        (folder / f"images/{number}.png").symlink_to(SAMPLES / "images" / entry["image_filename"])
        talks = json.loads(json.dumps(entry["dialogs"][:dialogs]))
        if number % 7 == 0:
            talks[0]["dialog"][3]["answer"] = "<b>never</b>"
        written.append(name | {"dialogs": talks})
        scenes.append(records[number % len(entries)] | name)
    (folder / "dialogs.json").write_text(json.dumps(written))
    (folder / "scenes.json").write_text(json.dumps(scenes[::-1]))
    return {"dialogs": folder / "dialogs.json", "scenes": folder / "scenes.json"}


def untimed(report):
    content = report.to_dict() if isinstance(report, Report) else json.loads(report.read_text())
    return {key: value for key, value in content.items() if "second" not in key}


def command(files, *more):
    given = [part for name, path in files.items() for part in (f"--{name}", path)]
    return [*map(str, ["-m", "hps", "bench", "clevr-dialog", *given, *more])]


def interrupt(files, after, **options):
    def progress(done, total):
        if done >= after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bench.clevr_dialog(**files, progress=progress, **options)


@pytest.mark.skipif(os.name != "posix", reason="it sends signals")
@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_stopped_run_resumes_to_the_same_report(tmp_path, runs, how):
    files = repeated(tmp_path, 640, 2)
    line = [sys.executable, *command(files, "--workers", 2, "--json", tmp_path / "out.json")]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(
        line, stderr=subprocess.PIPE, start_new_session=True, preexec_fn=heed
    ) as process:
        while len([*runs.glob("*/*.json")]) < 4 and process.poll() is None:
            time.sleep(0.005)
        (os.killpg if how == "SIGINT" else os.kill)(process.pid, getattr(signal, how))
        said = process.communicate(timeout=60)[1]  # ends when the workers have, too
    assert process.returncode != 0
    assert how == "SIGKILL" or (b"interrupted" in said and b"Traceback" not in said)
    assert not (tmp_path / "out.json").exists()
    again = subprocess.run(line, capture_output=True, text=True, check=True)
    assert "done by an earlier run" in again.stdout
    assert untimed(tmp_path / "out.json") == untimed(bench.clevr_dialog(**files))
    assert not [*runs.iterdir()]


def test_torchrun_gives_the_same_report(tmp_path):
    files = repeated(tmp_path, 70) | {"images": tmp_path / "images"}
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr"]
    line = [*launcher, "127.0.0.1", "--nproc-per-node", "2", *command(files, "--json", "out.json")]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.stdout.count("Accuracy") == 1, done.stderr
    assert untimed(tmp_path / "out.json") == untimed(bench.clevr_dialog(**files))


@pytest.mark.parametrize("change", ["nothing", "answer", "scene", "history", "code", "debris"])
def test_only_an_identical_run_is_resumed(tmp_path, monkeypatch, runs, change):
    files, options = repeated(tmp_path, 40), {}
    interrupt(files, 32)
    if change in ("answer", "scene"):
        path = files["dialogs" if change == "answer" else "scenes"]
        path.write_text(path.read_text().replace('"cube"', '"sphere"'))
    elif change == "history":
        options = {"history": "true"}
    elif change == "code":
        content = cache._content
        monkeypatch.setattr(cache, "_content", lambda p: content(p) * (p.suffix != ".lark"))
    elif change == "debris":
        next(runs.glob("*/*.json")).write_bytes(b"")
    report = bench.clevr_dialog(**files, **options)
    assert report.resumed == 32 * (change == "nothing")
    assert untimed(report) == untimed(bench.clevr_dialog(**files, **options, resume=False))


def test_a_changed_picture_is_looked_at_again(tmp_path, monkeypatch):
    monkeypatch.setattr(cases, "CHUNK", 2)
    files = repeated(tmp_path, 5) | {"images": tmp_path / "images"}
    interrupt(files, 4)
    (tmp_path / "images/2.png").unlink()
    shutil.copy(tmp_path / "images/0.png", tmp_path / "images/2.png")
    report = bench.clevr_dialog(**files)
    assert (report.resumed, [*report.misread]) == (2, ["2.png"])


def test_a_cache_that_cannot_be_written_does_not_stop_a_run(tmp_path, caplog):
    (tmp_path / "cache").touch()
    assert bench.clevr_dialog(**repeated(tmp_path, 2)).questions == 20
    assert "could not be resumed" in caplog.text


def test_unreadable_pictures_are_named_and_counted_wrong(tmp_path, caplog):
    from PIL import Image

    files = repeated(tmp_path, 6) | {"images": tmp_path / "images"}
    for number in (1, 2, 3):
        (tmp_path / f"images/{number}.png").unlink()
    (tmp_path / "images/1.png").write_bytes((tmp_path / "images/0.png").read_bytes()[:999])
    Image.new("RGB", (480, 320), "white").save(tmp_path / "images/2.png")
    report = bench.clevr_dialog(**files).to_dict()
    assert (report["questions"], report["accuracy"], report["scenes_exact"]) == (60, 29 / 60, 0.5)
    assert report["causes"] == {"picture": 30, "reasoning": 1}
    reasons = ["truncated", "not a CLEVR-like scene", "No such file"]
    for number, reason in enumerate(reasons, 1):
        assert reason in report["unreadable"][f"{number}.png"]
        assert f"{number}.png" in caplog.text


def test_a_report_that_cannot_be_written_is_refused_before_the_run(tmp_path):
    files = repeated(tmp_path, 2)
    for path in (tmp_path, files["scenes"] / "out.json"):
        with pytest.raises(hps.DataError, match="cannot write"):
            bench.clevr_dialog(**files, json=path, progress=lambda *_: pytest.fail("it began"))


def test_memory_does_not_grow_with_the_file(tmp_path):
    peaks = []
    for count in (32, 320):
        files = repeated(tmp_path / str(count), count, 2)
        index = cases.Cases()
        tracemalloc.start()
        index.add_dialogs(stream_dialogs(files["dialogs"]), None)
        index.add_scenes(files["scenes"], hps.CLEVR_WORLD)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        index.close()
    assert peaks[1] < 2 * peaks[0]


@given(
    st.lists(st.lists(st.lists(st.booleans(), min_size=1), min_size=1), min_size=1), st.integers(0)
)
def test_tallies_add_up_however_they_are_cut(pictures, cut):
    whole, parts, total = Report(), [Tally(), Tally()], Report()
    for number, marks in enumerate(pictures):
        whole.add_picture(marks)
        parts[number < cut % len(pictures)].add_picture(marks)
    for part in parts:
        total.add(Result.from_json(Result(part).to_json()).tally)
    assert (total.accuracy, total.interval) == (whole.accuracy, whole.interval)
    assert total.nffr == pytest.approx(whole.nffr)
    assert 0 <= whole.interval[0] <= whole.accuracy <= whole.interval[1] <= 1


def traces(page):
    found = re.findall(r'data-trace="([^"]+)"', page)
    return [gzip.decompress(base64.b64decode(packed)).decode() for packed in found]


def test_the_page_has_each_failed_dialog_and_keeps_text_as_text(tmp_path):
    files = repeated(tmp_path, 8) | {"images": tmp_path / "images"}
    report = bench.clevr_dialog(**files, html=tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert [error.picture for error in report.errors] == ["0.png", "7.png"]
    for error, trace in zip(report.errors, traces(page), strict=True):
        assert error.question in trace
        assert "get-context" in trace
    assert "&lt;b&gt;never" in page
    assert "<b>never" not in page
    assert "<svg" in page
    assert not re.search(r"(src|href)=|https?:", page)


def test_the_page_is_bounded_and_any_failure_can_still_be_drawn(tmp_path, monkeypatch):
    monkeypatch.setattr("hps.bench.page.TRACE_BYTES", 1)
    monkeypatch.setattr("hps.bench.page.MOST_LISTED", 2)
    files, path = repeated(tmp_path, 15), tmp_path / "report.html"
    bench.clevr_dialog(**files, html=path)
    page = path.read_text(encoding="utf-8")
    assert (page.count('class="failure"'), len(traces(page))) == (2, 1)
    assert "Failed dialogs: 3" in page
    assert bench.clevr_dialog(**files, html=path, only=["14.png"]).pictures == 1
    assert len(traces(path.read_text(encoding="utf-8"))) == 1
