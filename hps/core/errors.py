"""The errors that hps raises on purpose."""

from __future__ import annotations


class HpsError(Exception):
    """The base of every error that hps raises on purpose."""


class DataError(HpsError):
    """A file or record is missing, unreadable or not in the expected format."""


class PictureError(DataError):
    """A picture is missing or cannot be decoded."""


class NotClevrScene(HpsError):
    """A picture does not show the kind of scene that perception was trained on."""


class NetworkError(HpsError):
    """A network is malformed or does not type-check."""


class PluginError(HpsError):
    """A primitive, word or construction cannot be added to an agent."""


class NotUnderstood(HpsError):
    """An utterance is outside the grammar. `words` are the ones at fault."""

    def __init__(self, message: str, words: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.words = words
