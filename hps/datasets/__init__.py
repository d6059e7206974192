"""Readers of the CLEVR and CLEVR-Dialog file formats."""

from pathlib import Path

from hps.datasets.clevr import read_records, read_scenes, stream_records
from hps.datasets.clevr_dialog import Dialog, PictureDialogs, Round, read_dialogs, stream_dialogs
from hps.datasets.clevr_questions import stream_questions

SAMPLES = Path(__file__).with_name("samples")
"""Bundled renders of our own: images/, scenes.json and dialogs.json."""


def sample_picture(number: int = 0) -> Path:
    """The path of one of the bundled pictures."""
    return sorted((SAMPLES / "images").glob("*.png"))[number]


__all__ = [
    "SAMPLES",
    "Dialog",
    "PictureDialogs",
    "Round",
    "read_dialogs",
    "read_records",
    "read_scenes",
    "sample_picture",
    "stream_dialogs",
    "stream_questions",
    "stream_records",
]
