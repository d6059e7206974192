"""Pictures as users bring them."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from hps.core.errors import PictureError

FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "PPM")
MOST_PIXELS = 64_000_000
LONGEST_SIDE = 32_000
OVERSHOOT = 0.4
"""How far bicubic or Lanczos resampling can push a value out of range, as a share of it."""
SIZES = f"a picture has 1 to {MOST_PIXELS:,} pixels, at most {LONGEST_SIDE:,} to a side"


class Opened(NamedTuple):
    size: int
    """The bytes that its array will take."""
    decode: Callable[[], NDArray[np.uint8]]


def name_of(source: object) -> str:
    """What an error message calls a picture."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the picture"


def load_picture(source: Any) -> NDArray[np.uint8]:
    """An RGB array (rows, columns, 3) from a path, bytes, an open file, a PIL image or an array."""
    return open_picture(source).decode()


def open_picture(source: Any) -> Opened:
    """Learn a picture's size. A path or bytes can then be decoded on any thread; whatever the
    caller could still change, such as an array or an open file, is copied now."""
    name = name_of(source)
    with _explained(name):
        if isinstance(source, str | os.PathLike | bytes | bytearray | memoryview):
            file = source if isinstance(source, str | os.PathLike) else io.BytesIO(source)
            image = Image.open(file, formats=FORMATS)
            return Opened(3 * image.width * image.height, partial(_decode, image, name))
        if isinstance(source, Image.Image):
            _check_size(*source.size)
            array = _from_image(ImageOps.exif_transpose(source))
        elif hasattr(source, "__array__"):
            array = _from_array(source)
        elif hasattr(source, "read"):
            array = _decode(Image.open(source, formats=FORMATS), name)
        else:
            kind = type(source).__name__
            raise PictureError(f"a picture is a path, bytes, a PIL image or an array, not {kind}")
    return Opened(array.nbytes, lambda: array)


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except UnidentifiedImageError:
        raise PictureError(
            f"{name}: not a picture in a known format, such as PNG or JPEG"
        ) from None
    except Image.DecompressionBombError:
        raise PictureError(f"{name}: {SIZES}, and this has far more") from None
    except (PictureError, MemoryError):
        raise
    except Exception as error:  # Pillow's decoders raise all kinds for a damaged file
        raise PictureError(f"{name}: {getattr(error, 'strerror', None) or error}") from error


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MOST_PIXELS or max(width, height) > LONGEST_SIDE:
        raise ValueError(f"{SIZES}, and this is {width}x{height}")


def _decode(image: Image.Image, name: str) -> NDArray[np.uint8]:
    with _explained(name), image:
        _check_size(*image.size)
        ImageOps.exif_transpose(image, in_place=True)
        return _from_image(image)


def _from_image(image: Image.Image) -> NDArray[np.uint8]:
    if image.mode.startswith(("I", "F")):  # one channel, which `convert` would clip to 8 bits
        return _from_array(np.asarray(image))
    colour = image if image.mode in ("RGB", "RGBA") else image.convert("RGBA")
    pixels = np.frombuffer(bytearray(colour.tobytes("raw", "RGB")), np.uint8)
    return pixels.reshape(image.height, image.width, 3)


def _from_array(source: Any) -> NDArray[np.uint8]:
    if hasattr(source, "detach"):  # a tensor. NumPy has no bfloat16
        source = source.detach().cpu()
        source = source.float() if source.is_floating_point() else source
    array = np.asarray(source)
    if array.ndim == 4 and len(array) == 1:
        array = array[0]
    if array.ndim == 3 and array.shape[0] in (1, 3, 4) and array.shape[2] > 4:
        array = array.transpose(1, 2, 0)
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim == 4:
        raise ValueError(f"it is a batch of {len(array)} pictures: give one, or call `perceive`")
    if array.ndim != 3 or array.shape[2] not in (1, 3, 4) or array.dtype.kind not in "uif":
        raise ValueError(
            f"expected numbers shaped (rows, columns, 3), not {array.shape} {array.dtype}"
        )
    _check_size(array.shape[1], array.shape[0])
    array = array[..., :3] if array.shape[2] > 1 else array.repeat(3, axis=2)
    if array.dtype != np.uint8:
        array = np.rint(array * np.float32(255 / _white(array))).clip(0, 255)
    return np.array(array, dtype=np.uint8, order="C")


def _white(array: NDArray[Any]) -> int:
    """The value that stands for white. Resampling may push a few values past it, or below 0."""
    floats = array.dtype.kind == "f"
    least, most = float(array.min()), float(array.max())
    for white in (1, 255) if floats else (255, 65535):
        slack = OVERSHOOT * white if floats else 0
        fits = -slack <= least and most <= white + slack
        if fits and (least >= 0 or np.mean(array < 0) < 0.1):
            return white
    raise ValueError(
        f"its values run from {least:.3g} to {most:.3g}, and must lie in 0 to 255, or in 0 to 1;"
        " undo any normalisation first"
    )
