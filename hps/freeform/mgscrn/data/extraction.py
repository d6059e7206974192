"""Extracting the features of a folder of pictures, resumably."""

from __future__ import annotations

import hashlib
import json
import shutil
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from hps.core.errors import DataError, HpsError
from hps.freeform.extractors import Extractor
from hps.freeform.mgscrn.data.features import FORMAT, Hdf5Features, open_features
from hps.freeform.regions import Regions
from hps.scene.batching import decoded_batches
from hps.util.checkpoints import TensorFile
from hps.util.distributed import ProcessGroup
from hps.util.extras import need
from hps.util.files import StrPath, check_outputs
from hps.util.hdf5 import writing_hdf5
from hps.util.progress import Progress, silent

PART = 64
"""Pictures to a part. A killed run loses at most one."""
PART_FILE = TensorFile("hps-features-part", 1, "a part of a features file")


def extract_features(
    pictures: dict[int, Path],
    out: StrPath,
    extract: Extractor,
    processes: ProcessGroup,
    progress: Progress = silent,
) -> list[str]:
    """Write an HDF5 file, and give what was wrong with each picture that has no regions in it.

    Finished parts wait in a hidden folder beside `out`, so that running again goes on from there.
    """
    need("h5py", "visdial")
    out, paths = Path(out), list(pictures.values())
    groups = [paths[start : start + PART] for start in range(0, len(paths), PART)]
    folder = out.with_name(f".{out.name}.hps-parts")
    parts = [folder / _digest(extract.origin, *map(_stamp, group)) for group in groups]
    digest = _digest(*(part.name for part in parts))
    exists = out.exists()
    if not exists:
        check_outputs([out], ())
    processes.agree(digest, exists)
    if exists:
        earlier = open_features(out)
        if not isinstance(earlier, Hdf5Features) or earlier.about.get("digest") != digest:
            raise DataError(f"{out}: already exists, with other pictures or features")
        return list(earlier.about["problems"])
    mine = list(zip(groups, parts, strict=True))[processes.rank :: processes.size]
    done, total = 0, sum(len(group) for group, _ in mine)
    for group, part in mine:
        if not _is_whole(part):
            _write_part(part, group, extract)
        progress("pictures", done := done + len(group), total)
    processes.agree()
    problems = [text for part in parts for text in PART_FILE.read(part)[1]["problems"]]
    processes.agree()
    if processes.leads:
        if len(problems) == len(paths):
            shutil.rmtree(folder)
            raise DataError(f"no picture could be used: {problems[0]}")
        about: dict[str, object] = {
            "origin": asdict(extract.origin),
            "digest": digest,
            "problems": problems,
        }
        _assemble(out, pictures, parts, about)
        shutil.rmtree(folder)
    processes.agree()
    return problems


def _is_whole(part: Path) -> bool:
    try:
        PART_FILE.read(part)
    except DataError:  # absent, or cut short by a power failure
        return False
    return True


def _split_of(paths: list[Path]) -> str:
    """As the pictures' names have it. COCO's val2014 is part of VisDial's train."""
    names = " ".join(path.name for path in paths)
    return next((each for each in ("train", "val", "test") if f"_{each}" in names), "unknown")


def _stamp(path: Path) -> tuple[object, ...]:
    stat = path.stat() if path.exists() else path.lstat()
    return path.name, stat.st_size, int(stat.st_mtime)


def _digest(*facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:24]


def _write_part(part: Path, paths: list[Path], extract: Extractor) -> None:
    tensors, problems = dict[str, torch.Tensor](), []
    for batch in decoded_batches(paths):
        arrays = [decoded for _, decoded in batch if isinstance(decoded, np.ndarray)]
        results = iter(extract(arrays) if arrays else ())
        for path, decoded in batch:
            found = decoded if isinstance(decoded, HpsError) else next(results)
            if isinstance(found, Regions):
                for name, rows in found._asdict().items():
                    if rows is not None:
                        tensors[f"{paths.index(path)}/{name}"] = torch.tensor(rows)
            else:
                problems.append(str(found) if found is decoded else f"{path}: {found}")
    counts = [len(tensors.get(f"{n}/features", ())) for n in range(len(paths))]
    PART_FILE.write(part, tensors, counts=counts, problems=problems)


def _assemble(
    out: Path, pictures: dict[int, Path], parts: list[Path], about: dict[str, object]
) -> None:
    """In LTMI's layout, which the challenge's starter code reads too."""
    counts = [count for part in parts for count in PART_FILE.read(part)[1]["counts"]]
    ids = list(pictures)
    with writing_hdf5(out) as file:
        file.attrs["split"] = _split_of(list(pictures.values()))
        file.attrs["hps-features"] = json.dumps({"format": FORMAT, **about})
        file["image_id"], file["num_boxes"] = np.array(ids, np.int64), np.array(counts, np.int32)
        for number, part in enumerate(parts):
            for key, rows in PART_FILE.read(part)[0].items():
                place, name = key.split("/")
                table = file.require_dataset(name, (len(ids), max(counts), rows.shape[1]), "f4")
                table[number * PART + int(place), : len(rows)] = rows.numpy()
