"""Readers of the CLEVR and CLEVR-Dialog file formats."""

from pathlib import Path

from hps.worlds.clevr.dialog_files import (
    Dialog,
    PictureDialogs,
    Round,
    read_dialogs,
    stream_dialogs,
)
from hps.worlds.clevr.question_files import stream_questions
from hps.worlds.clevr.scene_files import read_records, read_scenes, stream_records

SAMPLES = Path(__file__).with_name("worlds") / "clevr" / "samples"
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
