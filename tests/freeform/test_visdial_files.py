import base64
import json
import pickle

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from visdial_samples import content, hps_command, visdial, write

import hps
from hps.freeform.mgscrn.data.features import open_features
from hps.freeform.mgscrn.data.glove import read_glove
from hps.freeform.mgscrn.data.options import Sampler
from hps.freeform.mgscrn.data.visdial import (
    read_dense,
    read_ids,
    read_ranks,
    read_visdial,
    write_visdial,
)
from hps.freeform.mgscrn.evaluation.metrics import ndcg, ranks_of

ROWS = {7: np.arange(8, dtype="f4").reshape(2, 4), 3: -np.arange(12, dtype="f4").reshape(3, 4)}


def said(dialogs):
    return [
        (*d[:2], r.question, r.answer, r.truth, d.options(n))
        for d in dialogs
        for n, r in enumerate(d.rounds)
    ]


def test_score_gives_what_the_challenges_scorer_gives(data, tmp_path):
    golden = json.loads((data / "visdial/golden_metrics.json").read_text())
    dialogs, dense = (data / "visdial" / golden[key] for key in ("dialogs", "dense"))
    official, entries = json.loads(dialogs.read_text())["data"], []
    for dialog in official["dialogs"]:
        for number, each in enumerate(dialog["dialog"], 1):
            costs = [
                100 * len(official["answers"][a]) + n for n, a in enumerate(each["answer_options"])
            ]
            ranks = (np.argsort(np.argsort(costs)) + 1).tolist()
            entries.append({"image_id": dialog["image_id"], "round_id": number, "ranks": ranks})
    ranks, out = write(tmp_path / "ranks.json", entries[::-1]), tmp_path / "out.json"
    visdial("score", "--dialogs", dialogs, "--dense", dense, "--ranks", ranks, "--json", out)
    assert json.loads(out.read_text()) == pytest.approx(golden["metrics"], rel=1e-6)


def test_official_files_are_read(data):
    folder = data / "visdial"
    for dialog in read_visdial(folder / "test_50.json"):
        assert [bool(r.options) for r in dialog.rounds] == [r.answer is None for r in dialog.rounds]
        assert len(dialog.options(-1)) == 100
    assert len(read_ranks(folder / "submission_sample.json")) == 100
    subsets = [read_ids(f"{folder}/subset_ids.json:{name}") for name in ("VisPro", "visdialconv")]
    assert [len(ids) for ids in subsets] == [76, 97]
    assert set.union(*subsets) <= read_ids(folder / "val_with_options.json")


def test_score_by_hand(tmp_path):
    made = content(1)
    for each, truth in zip(made["data"]["dialogs"][0]["dialog"], (0, 1, 9), strict=True):
        each.update(answer_options=list(range(10)), answer=truth, gt_index=truth)
    entries = [{"image_id": 100, "round_id": n, "ranks": list(range(1, 11))} for n in (1, 2, 3)]
    graded = [
        {"image_id": 100, "round_id": 1, "relevance": [0.5, 0, 1] + [0] * 7},
        {"image_id": 100, "round_id": 2, "gt_relevance": [0] * 10},
    ]
    command = ["score", "--dialogs", write(tmp_path / "d", made), "--ranks", tmp_path / "r"]
    write(tmp_path / "r", entries)
    visdial(*command, "--dense", write(tmp_path / "g", graded), "--json", tmp_path / "out")
    expected = {"mrr": 1.6 / 3, "r@1": 1 / 3, "r@5": 2 / 3, "r@10": 1, "mean": 13 / 3}
    expected["ndcg"] = 0.5 / (1 + 0.5 / np.log2(3))
    assert json.loads((tmp_path / "out").read_text()) == pytest.approx(expected)

    assert "would overwrite an input" in hps_command("visdial", *command, "--json", tmp_path / "r")
    write(tmp_path / "r", entries[:2])
    assert "round 3: it has 10 options, and no ranks" in hps_command("visdial", *command)
    write(tmp_path / "r", [{**entries[0], "ranks": list(range(10))}])
    assert "must be 1 to 10, each once" in hps_command("visdial", *command)
    with pytest.raises(hps.DataError, match="counts from 1"):
        read_dense(write(tmp_path / "g", [{**graded[0], "round_id": 0}]))


@given(st.lists(st.integers(0, 5), min_size=1, max_size=20).filter(any), st.randoms())
def test_ndcg_is_1_at_best_and_ties_ignore_the_order_of_options(grades, rng):
    relevance, ties = np.array(grades) / 5, np.arange(len(grades))
    order, ranks = np.array(rng.sample(range(len(ties)), len(ties))), ranks_of(relevance, ties)
    assert ndcg(ranks, relevance) == pytest.approx(1)
    assert 0 <= ndcg(order + 1, relevance) <= 1 + 1e-12
    assert (ranks_of(relevance[order], ties[order]) == ranks[order]).all()


def test_dialogs_read_the_same_however_they_were_saved(tmp_path):
    made = content(3)
    clean = read_visdial(write(tmp_path / "clean", made))
    assert said(clean)[0][:4] == (100, "a bird sits", "what color is it", "red")
    for each in made["data"]["dialogs"][0]["dialog"]:
        each.update(question=str(each["question"]), answer=float(each["answer"]), gt_index=None)
    (tmp_path / "saved").write_text(json.dumps(made, indent=1, sort_keys=True), "utf-8-sig")
    write_visdial(tmp_path / "ours", clean, "val")
    assert said(read_visdial(tmp_path / "saved")) == said(clean)
    assert said(read_visdial(tmp_path / "ours")) == said(clean)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"question": -1}, '"question" is -1'),
        ({"answer": 10}, '"answer" is 10'),
        ({"answer": 0, "answer_options": [0, 1], "gt_index": 1}, "counts from 0"),
        ({"answer": 0, "answer_options": [0, 99], "gt_index": 0}, "99"),
        ({"answer_options": [0] * 1001}, "the limit is 1,000"),
        ({"answer": None, "answer_options": None}, "only the last round"),
    ],
)
def test_a_faulty_round_is_named(tmp_path, change, message):
    made = content(2)
    made["data"]["dialogs"][1]["dialog"][0].update(change)
    with pytest.raises(hps.DataError, match=f"dialog 1: .*{message}"):
        read_visdial(write(tmp_path / "d", made))


def test_drawn_options_hold_the_answer_once_at_no_fixed_place(tmp_path):
    bare = read_visdial(write(tmp_path / "d", content(options=False)))
    rounds = said(Sampler(bare, 5).complete(bare))
    assert all(
        len(set(texts)) == 5 and texts[truth] == answer for *_, answer, truth, texts in rounds
    )
    assert {truth for *_, truth, _ in rounds} == set(range(5))


def tsv(path, spell=bytes.decode):
    lines = [
        f"{key}\t640\t480\t{len(rows)}\tAAAA\t{spell(base64.b64encode(rows.tobytes()))}\r\n"
        for key, rows in ROWS.items()
    ]
    path.write_text("".join(lines) + "\n", "utf-8-sig")


def hdf5(path, **tables):
    with h5py.File(path, "w") as file:
        file.update(tables)


def ragged(path, protocol=pickle.HIGHEST_PROTOCOL, first=7):
    hdf5(path, image_features=np.concatenate(list(ROWS.values())), pos_boxes=[[0, 2], [2, 5]])
    path.with_name("val_imgid2idx.pkl").write_bytes(pickle.dumps({3: 1, first: 0}, protocol))


def padded(path):
    features = np.stack([np.pad(ROWS[7], ((0, 1), (0, 0)), constant_values=9), ROWS[3]])
    hdf5(path, image_ids=np.float32([7, 3]), features=features, num_boxes=[2, 3])


@pytest.mark.parametrize(
    "save", [tsv, lambda path: tsv(path, str), ragged, lambda path: ragged(path, 0, "7"), padded]
)
def test_each_layout_of_features_gives_the_same_rows(tmp_path, save):
    save(path := tmp_path / "val_features")
    features = open_features(path)
    assert {k: v.tolist() for k, v in features.items()} == {k: v.tolist() for k, v in ROWS.items()}
    assert (features.origin.size, open_features(path, "mine").origin.name) == (4, "mine")


def test_features_are_read_only_when_asked_for(tmp_path):
    with h5py.File(tmp_path / "train.h5", "w") as file:
        file["image_id"] = np.arange(123_287, dtype="f4")
        file.create_dataset("features", (123_287, 36, 2048), "f4", chunks=(1, 36, 2048))[77] = 2
    assert open_features(tmp_path / "train.h5")[77].sum() == 2 * 36 * 2048
    hdf5(tmp_path / "vgg.h5", image_id=[5], features=np.ones((1, 6)))
    assert open_features(tmp_path / "vgg.h5")[5].shape == (1, 6)


def test_faulty_features_are_named(tmp_path):
    ragged(path := tmp_path / "val_features", first=np.int64(7))
    with pytest.raises(hps.DataError, match="no pickles"):
        open_features(path)
    write(path.with_name("val_imgid2idx.json"), {3: 1, 7: 0})
    assert list(open_features(path)) == [7, 3]
    hdf5(tmp_path / "nan", image_id=[5], features=np.full((1, 2, 3), np.nan))
    with pytest.raises(hps.DataError, match="image 5: a feature is not finite"):
        open_features(tmp_path / "nan")[5]
    with pytest.raises(hps.DataError, match="not an HDF5 or TSV file"):
        open_features(write(tmp_path / "json", content(1)))


def test_glove(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_text("4 2\r\nat home 9 9\r\nat 1 2\r\nzoo 7 7\r\n\r\ncafé -3 4e-1 \r\n", "utf-8-sig")
    vectors = read_glove(path, ["at", "café", "4", "absent"], 2)
    assert {k: v.tolist() for k, v in vectors.items()} == {
        "at": [1, 2],
        "café": [-3, np.float32(0.4)],
    }
    with pytest.raises(hps.DataError, match=r"line 4: 2 numbers, .* embedding is 300"):
        read_glove(path, ["zoo"], 300)
