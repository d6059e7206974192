"""Nothing of the user's is lost: not what a command reads, and not what a path is."""

import json
import os
import shutil
import stat
import subprocess
import sys
import threading

import pytest
from visdial_samples import TINY, content, hps_command, visdial, write, write_features

import hps
import hps.bench
from hps.datasets import SAMPLES, sample_picture
from hps.util.files import check_outputs, replacing

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def put(path, text):
    with replacing(path) as draft:
        draft.write_text(text)


@posix
def test_a_link_is_written_through_and_permissions_stay(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o600)
    link.symlink_to(real)
    with replacing(link) as draft:
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
        draft.write_text("new")
    assert (link.is_symlink(), real.read_text()) == (True, "new")
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    assert sorted(path.name for path in tmp_path.iterdir()) == ["link", "real"]


@posix
def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_text()), daemon=True)
    reader.start()
    check_outputs([pipe], [])
    put(pipe, "through")
    reader.join()
    assert (received, pipe.is_fifo()) == (["through"], True)


@posix
def test_standard_output_keeps_what_was_printed(tmp_path):
    script = (
        "from hps.util.files import replacing\nprint('before')\n"
        "with replacing('/dev/stdout') as draft: draft.write_text('report\\n')\nprint('after')"
    )
    with (tmp_path / "log").open("w") as log:
        subprocess.run([sys.executable, "-c", script], stdout=log, check=True)
    assert (tmp_path / "log").read_text().split() == ["before", "report", "after"]


def test_a_failed_write_leaves_the_file(tmp_path):
    (path := tmp_path / ("n" * 250)).write_text("mine")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    root = tmp_path_factory.mktemp("inputs")
    write(root / "d.json", content(4))
    write_features(root / "f.h5")
    write(root / "lists.json", {"vispro": [100, 101]})
    files = ["--dialogs", root / "d.json", "--features", root / "f.h5"]
    visdial("train", root / "run", *files, *TINY, "--epochs", 1)
    visdial("submit", root / "run", *files, "--out", root / "ranks.json")
    shutil.copytree(SAMPLES, root / "clevr")
    shutil.copy(sample_picture(), root / "picture.svg")
    os.link(root / "d.json", root / "twin.json")
    return root


FILES = "--dialogs d.json --features f.h5"
PICTURE = "clevr/images/CLEVR_hps_000003.png"


@pytest.mark.parametrize(
    "command",
    [
        f"visdial submit run {FILES} --out run/mgscrn.safetensors",
        f"visdial submit run {FILES} --out run/../f.h5",
        f"visdial eval run {FILES} --json run/progress.safetensors",
        f"visdial eval run {FILES} --json twin.json",
        "visdial score --dialogs d.json --ranks ranks.json"
        " --subset lists.json:vispro --json lists.json",
        "visdial prepare --dialogs d.json --exclude lists.json:vispro --out lists.json",
        f"visdial prepare --dialogs d.json --images clevr/images --out {PICTURE}",
        f"bench clevr-dialog --dialogs clevr/dialogs.json --images clevr/images --html {PICTURE}",
        "ask picture.svg Cubes? --export picture.svg",
    ],
)
def test_a_command_never_writes_to_what_it_reads(inputs, monkeypatch, command):
    monkeypatch.chdir(inputs)
    before = {path: path.read_bytes() for path in inputs.rglob("*") if path.is_file()}
    assert "would overwrite an input" in hps_command(*command.split())
    assert {path: path.read_bytes() for path in before} == before


def test_a_report_may_lie_among_the_pictures_and_be_written_again(inputs):

    clevr = inputs / "clevr"
    for _ in range(2):
        out = clevr / "images/report.json"
        hps.bench.clevr_dialog(clevr / "dialogs.json", clevr / "images", limit=1, json=out)
    assert json.loads(out.read_text())["pictures"] == 1


def test_features_leave_a_folder_of_a_like_name_and_suit_the_starter_code(inputs, tmp_path):
    h5py = pytest.importorskip("h5py")
    (mine := tmp_path / "f.h5.parts/notes.txt").parent.mkdir()
    mine.write_text("mine")
    (images := tmp_path / "images").mkdir()
    shutil.copy(sample_picture(), images / "VisualDialog_val2018_000000000007.png")
    visdial("features", images, "--out", tmp_path / "f.h5", "--extractor", "none")
    assert mine.read_text() == "mine"
    with h5py.File(tmp_path / "f.h5") as file:
        assert (file.attrs["split"], list(file["image_id"])) == ("val", [7])
        assert file["features"][0].shape == (1, 1)


@posix
@pytest.mark.parametrize("room", [100, 3000, 50_000])
def test_a_full_disk_is_an_error_and_no_crash(tmp_path, room):
    script = f"""
import resource, numpy, hps
from hps.util.hdf5 import writing_hdf5
resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))
try:
    with writing_hdf5({str(tmp_path / "f.h5")!r}) as file:
        for row in range(50):
            file.require_dataset("features", (50, 999), "f4")[row] = numpy.ones(999)
except hps.DataError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)
    assert (done.returncode, "cannot write" in done.stdout) == (0, True)
    assert not any(tmp_path.iterdir())


def test_generating_goes_on_after_a_kill(tmp_path):
    from hps.util.generating import JOURNAL
    from hps.worlds.clevr.generator.generate import generate

    def interrupt(done):
        if done == 2:
            raise KeyboardInterrupt

    options = {"count": 4, "size": (48, 32), "dialogs": 1}
    generate(tmp_path / "whole", **options)
    with pytest.raises(KeyboardInterrupt):
        generate(tmp_path / "cut", **options, progress=interrupt)
    with (tmp_path / "cut" / JOURNAL).open("a") as journal:
        journal.write('{"image_index": 2, "ima')
    with pytest.raises(hps.DataError, match="other options"):
        generate(tmp_path / "cut", **options, seed=1)
    generate(tmp_path / "cut", **options, progress=(done := []).append)
    whole, cut = (
        {p.relative_to(root): p.read_bytes() for p in root.rglob("*") if p.is_file()}
        for root in (tmp_path / "whole", tmp_path / "cut")
    )
    assert (done, cut) == ([3, 4], whole)
