"""Reading a JSON file, with errors that name it."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from hps.core.errors import DataError
from hps.core.files import StrPath


def read_json(path: StrPath) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path}: not valid JSON: {error}") from error


def file_name(entry: Any) -> str:
    """An entry's picture, which must lie in the folder that the user names."""
    name = entry.get("image_filename") if isinstance(entry, dict) else None
    if not isinstance(name, str) or not name:
        raise DataError('it has no "image_filename"')
    if Path(name).anchor or ".." in Path(name).parts:
        raise DataError(f'"image_filename" must stay inside the picture folder, unlike {name!r}')
    return name
