"""Pictures as users bring them."""

from __future__ import annotations

import io
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from hps.core.errors import PictureError

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "PPM")
MOST_PIXELS = 64_000_000


def name_of(source: object) -> str:
    """What an error message calls a picture."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the picture"


def load_picture(source: Any) -> NDArray[np.uint8]:
    """An RGB array (rows, columns, 3) from a path, bytes, an open file, a PIL image or an array."""
    name = name_of(source)
    if isinstance(source, bytes | bytearray | memoryview):
        source = io.BytesIO(source)
    try:
        if isinstance(source, Image.Image):
            return _from_image(source, name)
        if hasattr(source, "__array__"):
            return _from_array(source)
        if isinstance(source, str | os.PathLike) or hasattr(source, "read"):
            with Image.open(source, formats=FORMATS) as image:
                return _from_image(image, name)
    except UnidentifiedImageError:
        raise PictureError(
            f"{name}: not a picture in a known format, such as PNG or JPEG"
        ) from None
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise PictureError(f"{name}: {getattr(error, 'strerror', None) or error}") from error
    kind = type(source).__name__
    raise PictureError(f"a picture is a path, bytes, a PIL image or an array, not {kind}")


def _from_image(image: Image.Image, name: str) -> NDArray[np.uint8]:
    if not 0 < image.width * image.height <= MOST_PIXELS:
        size = f"{image.width}x{image.height}"
        raise PictureError(f"{name}: a picture has 1 to {MOST_PIXELS:,} pixels, and this is {size}")
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I;16"):
        return _from_array(np.asarray(image, np.uint16))
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def _from_array(source: Any) -> NDArray[np.uint8]:
    array = np.asarray(source.detach().cpu() if hasattr(source, "detach") else source)
    if array.ndim == 3 and array.shape[0] in (1, 3, 4) and array.shape[2] > 4:
        array = array.transpose(1, 2, 0)
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or array.shape[2] not in (1, 3, 4) or array.dtype.kind not in "uif":
        raise ValueError(
            f"expected numbers shaped (rows, columns, 3), not {array.shape} {array.dtype}"
        )
    if not 0 < array.shape[0] * array.shape[1] <= MOST_PIXELS:
        raise ValueError(f"a picture has 1 to {MOST_PIXELS:,} pixels, and this is {array.shape}")
    array = array[..., :3] if array.shape[2] > 1 else array.repeat(3, axis=2)
    if array.dtype == np.uint16 and array.max() > 255:
        array = array >> 8
    elif array.dtype != np.uint8:
        if not (array.min() >= 0 and array.max() <= 255):
            raise ValueError("its values must lie in 0 to 255, or in 0 to 1")
        array = np.rint(array * 255.0 if array.dtype.kind == "f" and array.max() <= 1 else array)
    return np.array(array, dtype=np.uint8, order="C")
