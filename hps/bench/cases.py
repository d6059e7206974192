"""A benchmark's files, joined by picture in a temporary database on disk.

Memory does not grow with the files, their order does not matter, and a fault in the last entry
is found before the first question is asked.
"""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from hps.core.errors import DataError
from hps.datasets import Dialog, PictureDialogs, Round, stream_records
from hps.scene.scene import Scene
from hps.scene.world import World
from hps.util.dialogs import OWN_SPLIT
from hps.util.files import StrPath
from hps.worlds.clevr.scene_files import NO_SCENE, TWO_SCENES

CHUNK = 32
"""Pictures to a piece of work. It is the same however a run is spread, and so are its figures."""

TABLES = """
CREATE TABLE pictures (id INTEGER PRIMARY KEY, name TEXT UNIQUE, scene TEXT, file TEXT);
CREATE INDEX by_file ON pictures (file);
CREATE TABLE dialogs (number INTEGER PRIMARY KEY, picture INTEGER, text TEXT, answers TEXT);
CREATE INDEX by_picture ON dialogs (picture);
"""
SHOWING = "SELECT id, scene FROM pictures WHERE name = ?1 OR file = ?1"
"""The pictures that a scene is of. A question may name its picture with folders before it."""


class Case(NamedTuple):
    """One picture's part of the files. It stays JSON until a worker needs it."""

    picture: str
    record: str | None
    texts: list[tuple[int, str]]

    def truth(self, world: World) -> Scene | None:
        return None if self.record is None else Scene.from_clevr(json.loads(self.record), world)

    def dialogs(self) -> Iterator[tuple[int, int, Dialog]]:
        """Each dialog after its place in the file, and the number that a report calls it by:
        the same for a lone question, and otherwise its place among the picture's dialogs."""
        for among, (place, text) in enumerate(self.texts):
            caption, rounds = json.loads(text)
            dialog = Dialog(caption, [Round(*asked) for asked in rounds])
            yield place, place if caption is None and len(rounds) == 1 else among, dialog


class Cases:
    def __init__(self) -> None:
        self._base = sqlite3.connect("")  # a file that is gone when this process is
        self._base.executescript(TABLES)
        self._hash = hashlib.sha256()
        self.pictures = self.dialogs = self.questions = self.unanswered = 0
        self.own_data = True

    def close(self) -> None:
        self._base.close()

    @property
    def digest(self) -> str:
        """Differs if any name, sentence, answer or scene does."""
        return self._hash.hexdigest()

    def add_dialogs(self, entries: Iterable[PictureDialogs], limit: int | None) -> None:
        for name, split, dialogs in entries:
            if not any(dialog.rounds for dialog in dialogs):
                continue
            if (found := self._find(name)) is None:
                if self.pictures == limit:
                    break
                found = self.pictures, None
                new = found[0], name, name.rpartition("/")[2]
                self._base.execute("INSERT INTO pictures VALUES (?, ?, NULL, ?)", new)
                self.pictures += 1
            self.own_data &= split == OWN_SPLIT
            for dialog in dialogs:
                row = self.dialogs, found[0], self._digested(name, dialog)
                self._base.execute("INSERT INTO dialogs VALUES (?, ?, ?, NULL)", row)
                self.dialogs += 1
                self.questions += len(dialog.rounds)
                self.unanswered += sum(asked.answer is None for asked in dialog.rounds)

    def add_scenes(self, path: StrPath, world: World) -> None:
        """Check and keep the scene of each picture that has dialogs."""
        for name, record in stream_records(path):
            shown = self._base.execute(SHOWING, (name,)).fetchall()
            if len(shown) > 1:
                raise DataError(f"{path}: {name}: the questions name this file in several folders")
            for found in shown:
                try:
                    Scene.from_clevr(record, world)
                    if found[1] and json.loads(found[1]) != record:
                        raise DataError(TWO_SCENES)
                    row = self._digested(name, record), found[0]
                except (DataError, RecursionError) as error:
                    raise DataError(f"{path}: {name}: {error}") from None
                self._base.execute("UPDATE pictures SET scene = ? WHERE id = ?", row)
        for (name,) in self._base.execute("SELECT name FROM pictures WHERE scene IS NULL"):
            raise DataError(f"{path}: {name}: {NO_SCENE}")

    def _find(self, name: str) -> tuple[int, str | None] | None:
        query = "SELECT id, scene FROM pictures WHERE name = ?"
        return self._base.execute(query, (name,)).fetchone()

    def _digested(self, name: str, content: Any) -> str:
        text = json.dumps(content)
        self._hash.update(f"{name}\0{text}\0".encode())
        return text

    def names(self) -> Iterator[str]:
        return (name for (name,) in self._base.execute("SELECT name FROM pictures ORDER BY id"))

    @property
    def chunks(self) -> int:
        return -(-self.pictures // CHUNK)

    def chunk(self, number: int) -> list[Case]:
        return self._select("id BETWEEN ? AND ?", number * CHUNK, (number + 1) * CHUNK - 1)

    def case(self, name: str) -> Case:
        return self._select("name = ?", name)[0]

    def _select(self, condition: str, *values: object) -> list[Case]:
        pictures = self._base.execute(
            f"SELECT id, name, scene FROM pictures WHERE {condition}", values
        )
        dialogs = "SELECT number, text FROM dialogs WHERE picture = ? ORDER BY number"
        return [
            Case(name, scene, self._base.execute(dialogs, (picture,)).fetchall())
            for picture, name, scene in pictures
        ]

    def add_answers(self, answers: Iterable[tuple[int, str]]) -> None:
        """Keep the agent's answers to dialogs, each after its place in the file."""
        self._base.executemany("UPDATE dialogs SET answers = ?2 WHERE number = ?1", answers)

    def answers(self) -> Iterator[str]:
        rows = self._base.execute("SELECT answers FROM dialogs ORDER BY number")
        return (answers for (answers,) in rows)
