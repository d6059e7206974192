"""Compiled camera loops: which object each pixel shows, and its colour."""

from __future__ import annotations

from hps.worlds.clevr.generator.lighting import DARK, contact, surroundings
from hps.worlds.clevr.generator.rays import (
    MISS,
    Array,
    Record,
    Vec,
    along,
    compiled,
    first_hit,
    meet,
    unit,
)
from hps.worlds.clevr.generator.shading import shade

SUBPIXELS = ((0.375, 0.125), (0.875, 0.375), (0.625, 0.875), (0.125, 0.625))


@compiled
def _ray(view: Array, x: float, y: float) -> Vec:
    """`view` has four rows: the eye, a pixel's step right and down, and the ray of pixel (0, 0)."""
    corner = (view[3, 0], view[3, 1], view[3, 2])
    across = along(corner, (view[1, 0], view[1, 1], view[1, 2]), x)
    return unit(along(across, (view[2, 0], view[2, 1], view[2, 2]), y))


@compiled
def label_pixels(solids: Array, boxes: Array, view: Array, mask: Array, depth: Array) -> None:
    """Write each solid's number, from 1, where it is the nearest. `boxes` bound the solids."""
    eye = (view[0, 0], view[0, 1], view[0, 2])
    for index in range(len(solids)):
        for row in range(boxes[index, 1], boxes[index, 3]):
            for column in range(boxes[index, 0], boxes[index, 2]):
                t = meet(solids[index], eye, _ray(view, column + 0.5, row + 0.5))
                if t < min(depth[row, column], MISS):
                    mask[row, column], depth[row, column] = index + 1, t


@compiled
def expose(
    solids: Array,
    lamps: Array,
    room: Record,
    floor: Array,
    view: Array,
    busy: Array,
    crisp: Array,
    noisy: Array,
) -> None:
    """Trace every pixel: four rays where `busy` marks an object or its rim, and one elsewhere.

    The fourth channel of `noisy` is the share of the pixel that objects cover.
    """
    eye = (view[0, 0], view[0, 1], view[0, 2])
    for row in range(busy.shape[0]):
        for column in range(busy.shape[1]):
            sharp = soft = DARK
            cover = 0.0
            if not busy[row, column]:
                sharp = surroundings(room, floor, eye, _ray(view, column + 0.5, row + 0.5))
            else:
                sample = 4 * (row % 3 * 3 + column % 3)  # each 3x3 block takes all 36 samples
                for dx, dy in SUBPIXELS:
                    ray = _ray(view, column + dx, row + dy)
                    index, t = first_hit(solids, eye, ray, -1)
                    if index < 0:
                        share = 0.25 * contact(solids, room, eye, ray)
                        sharp = along(sharp, surroundings(room, floor, eye, ray), share)
                    else:
                        point = along(eye, ray, t)
                        a, b = shade(solids, lamps, room, floor, index, point, ray, sample)
                        sharp, soft = along(sharp, a, 0.25), along(soft, b, 0.25)
                        cover += 0.25
                    sample += 1
            for channel in range(3):
                crisp[row, column, channel] = sharp[channel]
                noisy[row, column, channel] = soft[channel]
            noisy[row, column, 3] = cover


@compiled
def add_smoothed(mask: Array, noisy: Array, light: Array) -> None:
    """Add `noisy` to `light`, averaged over the 3x3 neighbours that show the same object."""
    height, width = mask.shape
    for row in range(height):
        for column in range(width):
            if not noisy[row, column, 3]:
                continue
            total, cover, own = DARK, 0.0, mask[row, column]
            for y in range(max(row - 1, 0), min(row + 2, height)):
                for x in range(max(column - 1, 0), min(column + 2, width)):
                    if mask[y, x] == own or not own:
                        total = along(total, (noisy[y, x, 0], noisy[y, x, 1], noisy[y, x, 2]), 1.0)
                        cover += noisy[y, x, 3]
            for channel in range(3):
                light[row, column, channel] += total[channel] * noisy[row, column, 3] / cover


@compiled
def develop(light: Array, blur: float, curve: Array, grain: Array, picture: Array) -> None:
    """Apply the pixel filter, the tone `curve` and the `grain`, giving 8-bit colour."""
    height, width = light.shape[:2]
    for row in range(height):
        up, down = max(row - 1, 0), min(row + 1, height - 1)
        for column in range(width):
            left, right = max(column - 1, 0), min(column + 1, width - 1)
            for c in range(3):
                near = light[up, column, c] + light[down, column, c]
                near += light[row, left, c] + light[row, right, c]
                value = light[row, column, c] * (1 - 4 * blur) + near * blur
                level = curve[int(min(value, 1.0) * (len(curve) - 1))] + grain[row, column]
                picture[row, column, c] = int(min(max(level + 0.5, 0.0), 255.0))
