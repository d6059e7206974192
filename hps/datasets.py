"""Readers of the CLEVR, CLEVR-Dialog and MNIST Dialog file formats, and bundled samples."""

from pathlib import Path

from hps.core.errors import HpsError
from hps.util.dialogs import Dialog, PictureDialogs, Round
from hps.worlds.clevr.dialog_files import read_dialogs, stream_dialogs
from hps.worlds.clevr.question_files import stream_questions
from hps.worlds.clevr.scene_files import read_records, read_scenes, stream_records
from hps.worlds.mnist.files import SAMPLES as MNIST_SAMPLES
from hps.worlds.mnist.files import stream_examples as stream_mnist_dialogs

SAMPLES = Path(__file__).with_name("worlds") / "clevr" / "samples"
"""Bundled renders of our own: images/, scenes.json and dialogs.json."""


def sample_pictures(world: str = "clevr") -> list[Path]:
    """The pictures that are bundled for a world. Only "clevr" and "mnist-dialog" have any."""
    folder = {"clevr": SAMPLES, "mnist-dialog": MNIST_SAMPLES}.get(world)
    return sorted((folder / "images").rglob("*.*g")) if folder else []


def sample_picture(number: int = 0, world: str = "clevr") -> Path:
    """The path of one of them."""
    if not (pictures := sample_pictures(world)):
        raise HpsError(f"there is no sample picture of the world {world!r}")
    return pictures[number]


__all__ = [
    "MNIST_SAMPLES",
    "SAMPLES",
    "Dialog",
    "PictureDialogs",
    "Round",
    "read_dialogs",
    "read_records",
    "read_scenes",
    "sample_picture",
    "sample_pictures",
    "stream_dialogs",
    "stream_mnist_dialogs",
    "stream_questions",
    "stream_records",
]
