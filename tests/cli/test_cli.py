import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from showing import Guesser, photograph

from hps.cli import main
from hps.datasets import SAMPLES


@pytest.fixture
def hps_command(monkeypatch, capsys, tmp_path):
    """Runs the command in an empty folder, and gives its exit code or message, and its output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["hps", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as caught:
            main()
        return caught.value.code, capsys.readouterr().out

    return run


def test_ask_and_chat(hps_command, samples):
    path, record = samples[0]
    count = f"There are {len(record['objects'])} things."
    code, output = hps_command("ask", path, "How many things?", "Xyzzy?")
    assert (code, output.splitlines()[0]) == (0, count)
    assert "xyzzy" in output.splitlines()[1]
    assert hps_command("chat", path, typed="\nHow many things?\nquit\nHow many things?\n") == (
        0,
        count + "\n",
    )
    assert hps_command("chat", typed="How many things?") == (0, count + "\n")


def test_explaining_in_the_terminal(hps_command, samples):
    question = "What shape is the purple thing?"
    _, output = hps_command("ask", samples[0][0], question, "--explain")
    assert re.search(r"subsymbolic +\?\S+ = query\(\?\S+, shape\) +-> sphere", output)
    assert "shape: sphere >99%" in output
    assert f"> {question}\n" + hps_command("chat", "--explain", typed=question)[1] == output


def test_ask_for_json_and_a_drawing(hps_command, samples):
    options = ("--caption", "There is a purple thing.", "--json", "--export", "chat.svg")
    record = json.loads(hps_command("ask", samples[0][0], "What is its shape?", *options)[1])
    assert [turn["status"] for turn in record["turns"]] == ["noted", "answered"]
    last = record["turns"][1]["trace"][-1]
    assert (last["output"], last["probabilities"][0]["label"]) == ("sphere", "sphere")
    assert record["objects"][last["objects"][0]]["attributes"]["color"] == "purple"
    assert "What is its shape?" in Path("chat.svg").read_text(encoding="utf-8")


def test_a_guess_says_so_in_the_terminal(hps_command, monkeypatch):
    monkeypatch.setattr("hps.freeform.load", lambda spec, device: Guesser())
    Path("dog.png").write_bytes(photograph())
    for explain in ((), ("--explain",)):
        _, output = hps_command("ask", "dog.png", "Is it a dog?", "--freeform", "any", *explain)
        assert "a guess by guesser, not reasoned" in output


def test_bench_with_no_arguments_says_that_the_data_is_ours(hps_command):
    code, output = hps_command("bench", "clevr-dialog", "--json", "out/report.json")
    report = json.loads(Path("out/report.json").read_text())
    assert code == 0
    assert "not the official set" in output
    assert "clevr-dialog conventions" in output
    assert (report["questions"], report["input"], report["own_data"]) == (800, "pixels", True)
    assert report["accuracy"] > 0.99


def test_generate_then_bench_and_train(hps_command):
    assert hps_command("generate", "made", "--count", 2, "--size", "320x240")[0] == 0
    _, output = hps_command(
        "bench", "clevr-dialog", "--dialogs", "made/dialogs.json", "--images", "made/images"
    )
    assert "100.000% of 100 questions" in output
    assert (
        hps_command("train", "--renders", 2, "--detector-steps", 1, "--classifier-steps", 1)[0] == 0
    )
    assert Path("hps-training/weights.safetensors").exists()


BENCH = ("bench", "clevr-dialog")
DIALOGS, SCENES = ("--dialogs", SAMPLES / "dialogs.json"), ("--scenes", SAMPLES / "scenes.json")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ask", "absent.png", "x"), "absent.png: No such file"),
        (("ask", "cut.json", "x"), "cut.json: not a picture"),
        (("ask", "CLEVR_hps_000000.png", "x"), "CLEVR_hps_000000.png: image file is truncated"),
        (("chat", "."), ".: Is a directory"),
        (("chat", "--plugin", "absent"), "no installed package offers the plug-in 'absent'"),
        ((*BENCH, "--dialogs", "absent.json", *SCENES), "absent.json: No such file"),
        ((*BENCH, "--dialogs", "cut.json", *SCENES), "cut.json: not valid JSON"),
        ((*BENCH, "--dialogs", SCENES[1], *SCENES), "scenes.json: not a CLEVR-Dialog file"),
        ((*BENCH, "--dialogs", "escape.json", "--images", "."), "escape.json: entry 0"),
        (
            (*BENCH, *DIALOGS, "--scenes", DIALOGS[1]),
            "dialogs.json: CLEVR_hps_000000.png: a CLEVR scene",
        ),
        ((*BENCH, *DIALOGS, "--images", "."), "CLEVR_hps_000001.png: No such file"),
        (
            (*BENCH, *DIALOGS, "--images", ".", "--limit", 1),
            "CLEVR_hps_000000.png: image file is truncated",
        ),
        ((*BENCH, *DIALOGS), "--images"),
        ((*BENCH, "--dialogs", "cut.json", "--json", "cut.json"), "would overwrite"),
        ((*BENCH, "--perception", "absent.safetensors"), "absent.safetensors: No such file"),
        (("generate", "--max-objects", 40), "0 to 12 objects"),
    ],
)
def test_a_bad_file_gets_one_line(hps_command, samples, arguments, message):
    Path("cut.json").write_text('[{"image_filename": ')
    Path("escape.json").write_text('[{"image_filename": "../x.png", "dialogs": []}]')
    Path("CLEVR_hps_000000.png").write_bytes(samples[0][0].read_bytes()[:5000])
    line, _ = hps_command(*arguments)
    assert message in line
    assert "\n" not in line


def test_scene_graphs_need_no_torch_and_a_users_own_memory_module_is_safe(tmp_path):
    (tmp_path / "memory.py").write_text("raise SystemExit('imported the wrong memory')")
    program = (
        "import sys, hps.bench, hps.datasets as d;"
        "r = hps.bench.clevr_dialog(d.SAMPLES / 'dialogs.json', scenes=d.SAMPLES / 'scenes.json');"
        "print(r.accuracy, 'torch' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout == "1.0 False\n", done.stderr
