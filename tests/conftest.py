import json
from pathlib import Path

import pytest
from hypothesis import settings
from support import RECORD

import hps
from hps.datasets import SAMPLES

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def agent():
    return hps.Agent()


@pytest.fixture(scope="session")
def benchmark_agent():
    return hps.Agent(conventions="clevr-dialog")


@pytest.fixture
def scene():
    return hps.Scene.from_clevr(RECORD)


@pytest.fixture(scope="session")
def samples():
    """Each bundled picture's path, with its scene record."""
    records = json.loads((SAMPLES / "scenes.json").read_text())["scenes"]
    return [(SAMPLES / "images" / record["image_filename"], record) for record in records]


@pytest.fixture(scope="session")
def data():
    """Official data, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder
