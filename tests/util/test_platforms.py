"""What other machines do differently, checked as closely as one machine allows."""

import contextlib
import mimetypes
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch

import hps
from hps.bench import workers
from hps.datasets import sample_picture
from hps.util import distributed
from hps.util.checkpoints import TensorFile
from hps.util.devices import has_bfloat16, memory_format
from hps.worlds.clevr.training import Recipe, recipe, train


def python(*arguments, typed=b"", **environment):
    command, environment = [sys.executable, *map(str, arguments)], os.environ | environment
    return subprocess.run(command, input=typed, capture_output=True, env=environment)


def test_bfloat16_is_asked_of_the_chosen_gpu(monkeypatch):
    current = [0]

    @contextlib.contextmanager
    def device(chosen):
        current.append(chosen.index)
        yield
        current.pop()

    monkeypatch.setattr(torch.cuda, "device", device)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: current[-1] == 1)
    assert [has_bfloat16(torch.device("cuda", n)) for n in (0, 1)] == [False, True]


@pytest.mark.parametrize(
    ("wanted", "chosen", "backend"),
    [("auto", "cuda:1", "nccl"), ("cuda:0", "cuda:0", "gloo"), ("cpu", "cpu", "gloo")],
)
def test_under_torchrun_a_named_device_is_used(monkeypatch, wanted, chosen, backend):
    ranks = {"TORCHELASTIC_RUN_ID": "1", "RANK": "1", "LOCAL_RANK": "1", "LOCAL_WORLD_SIZE": "2"}
    monkeypatch.setattr(os, "environ", ranks)
    for name, value in {"is_available": True, "device_count": 2, "set_device": None}.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, value=value: value)
    joined = []
    group = SimpleNamespace(
        is_initialized=bool,
        init_process_group=lambda name, **_: joined.append(name),
        get_rank=lambda: 1,
        get_world_size=lambda: 2,
        destroy_process_group=bool,
    )
    monkeypatch.setattr(distributed, "dist", group)
    monkeypatch.setattr(distributed, "choose_device", torch.device)
    with distributed.process_group(wanted) as processes:
        assert (str(processes.device), joined) == (chosen, [backend])


def test_a_device_that_cannot_train_fails_before_the_rendering(tmp_path, monkeypatch):
    def unsupported(*_, **options):
        assert "foreach" not in options  # MPS has no such kernels
        raise RuntimeError("not implemented for this device")

    rendered, render = [], recipe.rendered_example
    monkeypatch.setattr(torch.nn.utils, "clip_grad_norm_", unsupported)
    monkeypatch.setattr(recipe, "rendered_example", lambda *x: rendered.append(x) or render(*x))
    with pytest.raises(hps.HpsError, match=r"trial step.*not implemented"):
        train(tmp_path, Recipe(renders=50), device="cpu")
    assert len(rendered) == 1
    assert memory_format(torch.device("mps")) is torch.contiguous_format


@pytest.mark.skipif(not os.path.exists("/proc/self/maps"), reason="needs Linux")
def test_a_checkpoint_that_was_read_is_not_mapped(tmp_path):
    """Windows cannot replace a file that is."""
    file = TensorFile("test", 1, "a test")
    file.write(path := tmp_path / "checkpoint", {"weight": torch.ones(9999)})
    tensors, _ = file.read(path)
    with open("/proc/self/maps") as maps:
        assert str(path) not in maps.read()
    assert tensors["weight"].sum() == 9999


def test_scripts_are_served_as_scripts_whatever_the_registry_says():
    from fastapi.testclient import TestClient

    from hps.web import create_app

    mimetypes.add_type("text/plain", ".js")
    client = TestClient(create_app(), base_url="http://localhost")
    assert client.get("/main.js").headers["content-type"].startswith("text/javascript")
    assert client.get("/a%00b").status_code in (400, 404)


def test_windows_gets_no_more_workers_than_it_takes(monkeypatch):
    asked = []
    pool = SimpleNamespace(shutdown=lambda **_: None)
    monkeypatch.setattr(workers, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(workers, "ProcessPoolExecutor", lambda n, *_: asked.append(n) or pool)
    assert (list(workers.evaluate_all(None, [], 128)), asked) == ([], [61])


def test_the_renderer_works_with_nowhere_to_cache():
    script = (
        "import numba.core.caching as caching\n"
        "(getattr(caching, 'CacheImpl', None) or caching._CacheImpl)._locator_classes = []\n"
        "from hps.worlds.clevr.generator.rays import dot\nprint(dot((1., 2., 3.), (1., 1., 1.)))"
    )
    assert python("-c", script).stdout.strip() == b"6.0"


@pytest.mark.parametrize("command", ["ask", "chat"])
def test_accented_text_under_an_ascii_locale(command):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    question = "Is there a château?"
    arguments = [sample_picture(), *[question] * (command == "ask")]
    done = python("-m", "hps", command, *arguments, typed=question.encode(), **ascii_only)
    assert (done.returncode, done.stderr) == (0, b"")
    assert "château" in done.stdout.decode()
