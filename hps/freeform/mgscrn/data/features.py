"""Files of picture features. A picture's rows are read from disk when they are asked for."""

from __future__ import annotations

import base64
import json
import pickletools
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hps.core.errors import DataError
from hps.freeform.regions import Origin
from hps.util.extras import need
from hps.util.files import StrPath
from hps.util.reading import read_json

FORMAT = 1
MOST_REGIONS = 1000
HEAD = 256
"""The four numbers that begin a TSV line fit in this many bytes."""

Rows = NDArray[np.float32]


class Features(Mapping[int, Rows]):
    """From an image id to (regions, size)."""

    origin: Origin

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.empty: set[int] = set()
        """The pictures that have no regions, because they could not be read."""
        self._places: dict[int, Any] = {}

    def _read(self, place: Any) -> Any:
        raise NotImplementedError

    def __getitem__(self, image_id: int) -> Rows:
        place = self._places[image_id]
        try:
            rows = np.asarray(self._read(place), np.float32)
            if len(rows) > MOST_REGIONS:
                raise ValueError(f"it has {len(rows):,} regions, and the limit is {MOST_REGIONS:,}")
            if not np.isfinite(rows).all():
                raise ValueError("a feature is not finite")
        except (OSError, ValueError, IndexError) as error:
            raise DataError(f"{self.path}: image {image_id}: {error}") from error
        return rows

    def __contains__(self, image_id: object) -> bool:
        return image_id in self._places

    def __iter__(self) -> Iterator[int]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


class Hdf5Features(Features):
    """Ours, the challenge starter's, LTMI's, and the ragged files of DAN and MVAN."""

    def __init__(self, path: StrPath) -> None:
        super().__init__(path)
        file = self._file = need("h5py", "visdial").File(path, "r")
        self.about: dict[str, Any] = json.loads(file.attrs.get("hps-features", "{}"))
        """What `hps visdial features` recorded."""
        key = next((key for key in ("image_id", "image_ids") if key in file), None)
        if "pos_boxes" in file:
            layout, self._rows = "ragged", file["image_features"]
            spans = file["pos_boxes"][:].astype(int).tolist()
            places: list[Any] = [(slice(start, end),) for start, end in spans]
            ids = file[key][:] if key else self._ids_beside()
        elif key and "features" in file:
            layout, self._rows, ids = "starter", file["features"], file[key][:]
            places = [
                (slice(n, n + 1),) if self._rows.ndim == 2 else (n, slice(0, self._rows.shape[1]))
                for n in range(len(self._rows))
            ]
            if "num_boxes" in file:
                layout, counts = "padded", file["num_boxes"][:].ravel()
                places = [(n, slice(0, int(count))) for n, count in enumerate(counts)]
        else:
            raise ValueError(f'it needs "features" and "image_id", and has {sorted(file)[:8]}')
        if self._rows.ndim not in (2, 3) or len(ids) != len(places):
            raise ValueError(f"{len(ids)} image ids do not fit features shaped {self._rows.shape}")
        self._places = dict(zip(map(int, np.ravel(ids)), places, strict=True))
        self.origin = Origin(f"{layout}-hdf5", self._rows.shape[-1])
        self.empty = {i for i, place in self._places.items() if place[-1].stop <= place[-1].start}
        if self.about:
            if self.about["format"] != FORMAT:
                raise ValueError(f"it has format {self.about['format']}; this hps reads {FORMAT}")
            self.origin = Origin(**self.about["origin"])

    def _ids_beside(self) -> list[int]:
        listed, pickled = id_files(self.path)
        if (beside := listed).exists():
            rows = dict(read_json(beside))
        elif (beside := pickled).exists():
            rows = _pairs_in_pickle(beside)
        else:
            raise DataError(f"{self.path}: its image ids must be beside it, in {beside.name}")
        if sorted(rows.values()) != list(range(len(rows))):
            raise DataError(f"{beside}: it must give each row of {self.path.name} one image id")
        return [int(image_id) for image_id in sorted(rows, key=rows.__getitem__)]

    def _read(self, place: Any) -> Any:
        return self._rows[place]


def id_files(path: Path) -> tuple[Path, Path]:
    """Where the image ids of a ragged file may be: as JSON, and as DAN and MVAN ship them."""
    stem = path.with_name(f"{path.stem.split('_')[0]}_imgid2idx")
    return stem.with_suffix(".json"), stem.with_suffix(".pkl")


def _pairs_in_pickle(path: Path) -> dict[Any, Any]:
    """A dictionary of plain numbers, from a listing of the file. Nothing in it is run."""
    values = []
    for code, value, _ in pickletools.genops(path.read_bytes()):
        if re.search("INT|LONG$|LONG1|UNICODE|STRING", code.name):
            values.append(value)
        elif not re.search("PROTO|FRAME|DICT|MARK|PUT|MEMOIZE|SETITEM|STOP", code.name):
            raise DataError(
                f"{path}: holds more than plain numbers, and hps runs no pickles."
                f" If you trust it, save its dictionary as {path.with_suffix('.json').name}"
            )
    return dict(zip(values[::2], values[1::2], strict=True))


class TsvFeatures(Features):
    """Bottom-up attention's: id, width, height, box count, boxes and features, the last two in
    base64. Opening reads through the file once, to find where each line begins."""

    def __init__(self, path: StrPath) -> None:
        super().__init__(path)
        with self.path.open("rb", buffering=1 << 22) as file:
            start = 0
            for number, line in enumerate(file, 1):
                head = [
                    x.strip(b'" ').removesuffix(b".0")
                    for x in line[:HEAD].removeprefix(b"\xef\xbb\xbf").split(b"\t")
                ]
                if len(head) > 4 and head[0].isdigit() and head[3].isdigit():
                    self._places[int(head[0])] = (start, len(line), int(head[3]))
                elif line.strip() and head[0] not in (b"image_id", b"img_id"):
                    raise ValueError(
                        f"line {number} is not image_id, image_w, image_h, num_boxes..."
                    )
                start += len(line)
        self.empty = {image_id for image_id, place in self._places.items() if not place[2]}
        if not (full := self._places.keys() - self.empty):
            raise ValueError("it is empty")
        self.origin = Origin("bottom-up-tsv", 0)
        self.origin = replace(self.origin, size=self[min(full)].shape[1])

    def _read(self, place: Any) -> Any:
        start, length, count = place
        with self.path.open("rb") as file:
            file.seek(start)
            field = file.read(length).split(b"\t", 6)[5].strip(b'" \r\n')
        if count and not field:
            raise ValueError("its features are missing")
        if field.startswith(b"b'"):  # as Python 3's csv module writes bytes
            field = field[2:-1]
        values = np.frombuffer(base64.b64decode(field, validate=True), np.float32)
        return values.reshape(count, self.origin.size or -1)


def open_features(path: StrPath, name: str | None = None) -> Features:
    """An HDF5 or TSV file. Other people's files do not say what made them, so they are known by
    their layout, or by `name`."""
    try:
        with open(path, "rb") as file:
            hdf5 = file.read(4) == b"\x89HDF"
        features = Hdf5Features(path) if hdf5 else TsvFeatures(path)
    except (OSError, ValueError, LookupError, TypeError) as error:
        cause = getattr(error, "strerror", None) or f"not an HDF5 or TSV file of features: {error}"
        raise DataError(f"{path}: {cause}") from error
    if name and not features.origin.source:
        features.origin = replace(features.origin, name=name)
    return features
