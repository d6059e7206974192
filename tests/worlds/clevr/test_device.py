import numpy as np
import pytest
import torch
from torch.overrides import TorchFunctionMode

import hps
from hps.bench.comparison import differences
from hps.perception import CnnPerception
from hps.util.devices import choose_device
from hps.util.pictures import load_picture


@pytest.mark.parametrize(("cuda", "mps", "chosen"), [(1, 1, "cuda"), (0, 1, "mps"), (0, 0, "cpu")])
def test_auto_picks_the_best_device(monkeypatch, cuda, mps, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(cuda))
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: bool(mps))
    assert choose_device("auto").type == chosen


@pytest.mark.parametrize("name", ["cuda:99", "abacus"])
def test_a_missing_device_is_named(name):
    with pytest.raises(hps.HpsError, match=f"device '{name}' is not available"):
        choose_device(name)


def test_every_tensor_is_made_on_the_chosen_device(samples):
    """With "meta" as the default device, a tensor made without naming its device is useless."""
    path, record = samples[0]
    uniform = {"size": lambda picture, maps: picture.new_ones(len(maps), 2)}
    agent = hps.Agent(perception=CnnPerception(device="cpu"))
    replaced = hps.Agent(perception=CnnPerception(device="cpu", classifiers=uniform))
    with torch.device("meta"):
        scene = agent.start(path).scene
        belief = scene.classify("color", np.asarray(scene.objects[0].attention))
        assert replaced.start(path).scene.objects[0]["size"] == "small"
    assert differences(scene, hps.Scene.from_clevr(record)) == []
    assert belief.best == scene.objects[0]["color"]


def test_transfers_do_not_grow_with_pictures_or_objects(samples):
    class Transfers(TorchFunctionMode):
        count = 0

        def __torch_function__(self, function, types, args=(), kwargs=None):
            self.count += function.__name__ in (
                "to",
                "cpu",
                "item",
                "tolist",
                "__int__",
                "__bool__",
            )
            return function(*args, **(kwargs or {}))

    perception, counts = CnnPerception(device="cpu"), []
    for size in (1, 4):
        with Transfers() as transfers:
            perception.perceive([load_picture(path) for path, _ in samples[:size]])
        counts.append(transfers.count)
    assert 0 < counts[0] == counts[1]


@pytest.mark.skipif(choose_device().type == "cpu", reason="there is no GPU")
def test_a_gpu_sees_what_the_cpu_sees(samples):
    pictures = [path for path, _ in samples]
    scenes = (hps.Agent(device=device).perceive(pictures) for device in ("auto", "cpu"))
    assert not any(map(differences, *scenes))
