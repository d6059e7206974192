import json
import os
import subprocess
import sys

import h5py
import pytest
import torch
from safetensors.torch import load_file, save_file
from visdial_samples import TINY, content, hps_command, visdial, write, write_features

import hps
import hps.freeform
from hps.freeform.mgscrn.checkpoint import Checkpoint
from hps.freeform.mgscrn.data.visdial import read_ranks
from hps.freeform.mgscrn.training import run as training
from hps.freeform.mgscrn.training.recipe import Recipe
from hps.freeform.mgscrn.training.trainer import Trainer


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("visdial")
    dialogs, features = write(folder / "d.json", content()), write_features(folder / "f.h5")
    return ["--dialogs", dialogs, "--features", features]


@pytest.fixture(scope="module")
def trained(tmp_path_factory, files):
    folder = tmp_path_factory.mktemp("trained")
    options = [
        "--width",
        "32",
        "--epochs",
        "40",
        "--batch",
        "4",
        "--rate",
        "0.003",
        "--decoder",
        "both",
    ]
    options += [f"--set={each}" for each in ("embedding=32", "dropout=0", "parts=1", "milestones=")]
    visdial("train", folder, *files, *TINY, *options)
    return folder


def metrics(tmp_path, *arguments):
    visdial("eval", *arguments, "--json", tmp_path / "metrics.json")
    return json.loads((tmp_path / "metrics.json").read_text())


def weights(folder):
    return load_file(folder / "mgscrn.safetensors")


def test_the_schedule_is_the_papers():
    rates = [Recipe().rate_at(epochs) for epochs in (0, 0.5, 1, 7.9, 8, 10)]
    assert rates == pytest.approx([1e-4, 3e-4, 5e-4, 5e-4, 1e-4, 2e-5])


def test_it_learns_from_picture_and_history(tmp_path, files, trained):
    for rank_by in ("probabilities", "ranks", "discriminative", "generative"):
        assert metrics(tmp_path, trained, *files, "--rank-by", rank_by)["r@1"] > 0.95
    for shuffled in ("pictures", "history"):
        assert metrics(tmp_path, trained, *files, "--shuffle", shuffled)["r@1"] < 0.85


def test_a_submission_scores_as_eval_does(tmp_path, files, trained):
    visdial(
        "train", other := tmp_path / "other", *files, *TINY, "--epochs", 1, "--variant", "token"
    )
    visdial("submit", trained, other, *files, "--out", tmp_path / "ranks")
    visdial("score", *files[:2], "--ranks", tmp_path / "ranks", "--json", tmp_path / "scored")
    together = metrics(tmp_path, trained, other, *files)
    assert json.loads((tmp_path / "scored").read_text()) == together
    assert together["mrr"] > metrics(tmp_path, other, *files)["mrr"]

    test = content(2)
    for dialog, count in zip(test["data"]["dialogs"], (1, 3), strict=True):
        *earlier, last = dialog["dialog"][:count]
        dialog["dialog"] = [{key: each[key] for key in ("question", "answer")} for each in earlier]
        dialog["dialog"].append({key: last[key] for key in ("question", "answer_options")})
    asked = ["--dialogs", write(tmp_path / "test", test), *files[2:]]
    visdial("submit", trained, other, *asked, "--out", tmp_path / "last")
    every, last = read_ranks(tmp_path / "ranks"), read_ranks(tmp_path / "last")
    assert list(last) == [(100, 1), (101, 3)]
    assert all((last[key] == every[key]).all() for key in last)
    assert "submit" in hps_command("visdial", "eval", trained, *asked)


@pytest.mark.parametrize("precision", ["float32", "bfloat16", "float16"])
def test_a_run_that_is_cut_short_resumes_exactly(tmp_path, monkeypatch, precision):
    bare = write(tmp_path / "d", content(options=False))
    options = ["--dialogs", bare, "--no-pictures", *TINY, "--batch", 10]
    options += ["--epochs", 2, "--set", f"precision={precision}", "--decoder", "both"]
    visdial("train", tmp_path / "whole", *options)
    take = Trainer.take

    def interrupted(trainer, *arguments):
        take(trainer, *arguments)
        if trainer.done == 5:
            raise hps.HpsError("cut short")

    with monkeypatch.context() as patch:
        patch.setattr(training, "SAVE_EVERY", 0)
        patch.setattr(training, "SAVING_SHARE", float("inf"))
        patch.setattr(Trainer, "take", interrupted)
        assert "cut short" in hps_command("visdial", "train", tmp_path / "cut", *options)
    assert Checkpoint.load(tmp_path / "cut").recipe["steps"] == 4
    assert "differs in rate" in hps_command(
        "visdial", "train", tmp_path / "cut", *options, "--rate", 0.1
    )
    visdial("train", tmp_path / "cut", *options)
    torch.testing.assert_close(
        weights(tmp_path / "cut"), weights(tmp_path / "whole"), rtol=0, atol=0
    )


def test_a_run_does_not_resume_on_other_data_or_from_a_cut_file(tmp_path, files):
    options = [tmp_path / "run", *TINY, "--epochs", 1]
    visdial("train", *options, *files)
    with h5py.File(other := write_features(tmp_path / "other.h5"), "r+") as file:
        file["features"][17, 0, 0] = 0.5
    changed = content()
    first = changed["data"]["dialogs"][0]["dialog"][0]
    first["answer_options"][first["gt_index"] - 1] = first["answer"]
    for arguments, message in [
        ([*files[:2], "--features", other], "differs in the features' values"),
        (["--dialogs", write(tmp_path / "d", changed), *files[2:]], "differs in options"),
    ]:
        assert message in hps_command("visdial", "train", *options, *arguments)
    os.truncate(tmp_path / "run/progress.safetensors", 999)
    assert "damaged" in hps_command("visdial", "train", *options, *files)


def test_two_processes_train_and_rank_as_one_does(tmp_path, files):
    # The last batch has one dialog, which leaves a process without work.
    options = [*files, *TINY, "--epochs", 2, "--batch", 23]

    def commands(name):
        ranking = ["submit", tmp_path / name, *files, "--out", tmp_path / f"{name}.json"]
        both = ["train", tmp_path / name, *options], ranking
        return [[*map(str, each), "--device=cpu"] for each in both]

    def script(name, before="", after=""):
        running = f"for each in {commands(name)}: app(['visdial', *each], standalone_mode=False)"
        lines = ["import torch.distributed as dist", "from hps.cli import app", before, running]
        (tmp_path / f"{name}.py").write_text("\n".join([*lines, after]))
        return tmp_path / f"{name}.py"

    # How a sum is rounded depends on the number of threads, so each process of both runs has one.
    threads = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL")}
    environment = {**os.environ, "CUDA_VISIBLE_DEVICES": "", **threads}
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    torchrun += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    two = script("two", "dist.init_process_group('gloo')", "dist.destroy_process_group()")
    for arguments in ([*torchrun, two], [script("one")]):
        subprocess.run([sys.executable, *arguments], check=True, timeout=600, env=environment)
    torch.testing.assert_close(weights(tmp_path / "two"), weights(tmp_path / "one"))
    assert (tmp_path / "two.json").read_text() == (tmp_path / "one.json").read_text()


def test_fine_tuning_on_dense_annotations_raises_ndcg(tmp_path, files, trained):
    graded = [
        {
            "image_id": d["image_id"],
            "round_id": 3,
            "relevance": [(a == 8) + 0.2 * (a == 0) for a in options],
        }
        for d in content()["data"]["dialogs"]
        for options in [d["dialog"][2]["answer_options"]]
    ]
    dense = ["--dense", write(tmp_path / "dense", graded)]
    visdial(
        "train", tmp_path / "tuned", *files, *dense, "--init", trained, "--rate", 0.03, "--batch", 4
    )
    by = ["--rank-by", "discriminative"]
    before, after = (
        metrics(tmp_path, x, *files, *dense, *by) for x in (trained, tmp_path / "tuned")
    )
    assert after["ndcg"] > max(before["ndcg"], 0.8)


def test_glove_vectors_start_the_embedding(tmp_path, files):
    (tmp_path / "glove").write_text("cat" + " 3" * 8)
    visdial(
        "train", tmp_path, *files, *TINY, "--glove", tmp_path / "glove", "--epochs", 1, "--rate", 0
    )
    loaded = Checkpoint.load(tmp_path)
    cat, dog = loaded.model.embed.weight[list(loaded.vocabulary.encode(["cat", "dog"]))]
    assert cat.tolist() == [3] * 8
    assert 0 < dog.abs().max() < 1


def test_other_features_are_refused(tmp_path, files, trained):
    def refusal(*arguments):
        return hps_command("visdial", "eval", trained, *files[:2], *arguments)

    wider = write_features(tmp_path / "wider.h5", size=5)
    assert "trained on features 'starter-hdf5' (size 4), and cannot use" in refusal(
        "--features", wider
    )
    assert "cannot use features 'vgg'" in refusal(*files[2:], "--features-name", "vgg")
    assert "--features is missing" in refusal()
    fewer = ["--features", write_features(tmp_path / "fewer.h5", count=22)]
    assert "no features for image 122, 123" in refusal(*fewer)
    assert refusal(*fewer, "--skip-missing") is None
    with pytest.raises(hps.HpsError, match="cannot extract from a new picture"):
        hps.freeform.load(trained)


def test_a_checkpoint_is_neither_overwritten_nor_trusted(tmp_path, files, trained):
    Checkpoint.load(trained).save(path := tmp_path / "mgscrn.safetensors")
    assert "already exists" in hps_command("visdial", "train", tmp_path, *files, *TINY)
    path.write_bytes(path.read_bytes()[:-9])
    torch.save({"weights": 1}, tmp_path / "pickled")
    save_file({"x": torch.ones(1)}, tmp_path / "later", {"hps-mgscrn": '{"format": 2}'})
    for name, message in {
        path.name: "not a file",
        "pickled": "not a file",
        "later": "format 2",
    }.items():
        with pytest.raises(hps.DataError, match=message):
            hps.freeform.load(tmp_path / name)


@pytest.mark.parametrize(
    ("setting", "message"),
    [("depth=2", "no setting 'depth'"), ("kernel=x", "like 3"), ("dropout=2", "from 0 to 0.9")],
)
def test_a_wrong_setting_is_named(tmp_path, files, setting, message):
    assert message in hps_command("visdial", "train", tmp_path, *files, "--set", setting)
