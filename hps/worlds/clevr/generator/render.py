"""Pictures and masks of a stage, lit like the official CLEVR set."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from hps.worlds.clevr import camera
from hps.worlds.clevr.constants import CLEVR, FOCAL, HEIGHT, WIDTH
from hps.worlds.clevr.generator import kernels, lighting, rays
from hps.worlds.clevr.generator.rays import Array
from hps.worlds.clevr.generator.sampler import Arrangement, arrange

Size = tuple[int, int]
OFFICIAL_SIZE = (WIDTH, HEIGHT)

COLOURS = {
    "gray": (87, 87, 87),
    "red": (173, 35, 35),
    "blue": (42, 75, 215),
    "green": (29, 105, 20),
    "brown": (129, 74, 25),
    "purple": (129, 38, 192),
    "cyan": (41, 208, 208),
    "yellow": (255, 238, 51),
}
"""Linear RGB, of 255."""
LAMPS = (  # place, how far it is jittered, radius, intensity, tint
    ((6.45, -2.91, 4.26), 1.0, 0.28, 25.0, (1.0, 0.93, 0.82)),  # key
    ((-1.17, 2.65, 5.82), 1.0, 0.56, 12.5, (1.0, 1.0, 1.0)),  # back
    ((-4.67, -4.01, 3.01), 1.0, 0.28, 7.5, (0.76, 0.82, 1.0)),  # fill
    ((340.0, -200.0, 920.0), 0.0, 100.0, 0.45e6, (1.0, 1.0, 1.0)),  # sun
)
BEVEL = {"cube": 0.185, "sphere": 0.0, "cylinder": 0.06}
BOUND = {"cube": math.sqrt(3), "sphere": 1.0, "cylinder": math.sqrt(2)}
FLOOR_CELLS = 224
LEAST_PIXELS = 200

_linear = np.linspace(0, 1, 8192)
SRGB = 255 * np.where(_linear < 0.0031308, 12.92 * _linear, 1.055 * _linear ** (1 / 2.4) - 0.055)


def visible_arrangement(rng: np.random.Generator, count: int) -> Arrangement:
    """A random stage whose every object shows enough of itself, by the official rule."""
    while True:
        stage = arrange(rng, count)
        if (visible_pixels(stage) >= LEAST_PIXELS).all():
            return stage


def visible_pixels(stage: Arrangement) -> Array:
    """How many pixels each object shows, in a picture of the official size."""
    return np.bincount(render_mask(stage).ravel(), minlength=len(stage.bodies) + 1)[1:]


def render_mask(stage: Arrangement, size: Size = OFFICIAL_SIZE) -> NDArray[np.uint8]:
    """For each pixel, the number from 1 of the object that it shows, or 0."""
    solids = _solids(stage)
    seen = camera.project(stage.centres, stage.eye, size)
    reach = (1.25 * solids["bound"] * FOCAL * size[0] / seen[:, 2])[:, None]
    boxes = np.hstack([seen[:, :2] - reach, seen[:, :2] + reach + 1]).clip(0, size * 2)
    mask = np.zeros(size[::-1], np.uint8)
    depth = np.full(mask.shape, rays.MISS, np.float32)
    kernels.label_pixels(solids, boxes.astype(np.int64), _view(stage, size), mask, depth)
    return mask


def render(
    stage: Arrangement, rng: np.random.Generator, size: Size = OFFICIAL_SIZE, variety: float = 0.0
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """An RGB picture of a stage, and its mask.

    The lamps move as in the official set. `variety` also varies lamps, paints and finishes;
    1 is about a third either way, which is what training uses.
    """

    def vary(amount: float, shape: int | tuple[int, ...] = ()) -> Array:
        return np.exp(variety * rng.uniform(-amount, amount, shape))

    solids = _solids(stage)
    count = len(solids)
    paint = np.array([b.paint or COLOURS[b.color] for b in stage.bodies]).reshape(-1, 3) / 255
    paint *= vary(0.1, (count, 3)) * vary(0.12, (count, 1))
    paint *= np.where(solids["metal"], 1.0, 0.96)[:, None]
    solids["red"], solids["green"], solids["blue"] = paint.T
    solids["mirror"] = 0.6 * vary(0.25, count)
    solids["rough"] = np.where(solids["metal"], 0.2, 0.35) * vary(0.3, count)
    solids["brushed"] = np.where(solids["metal"], 1.4 * vary(0.25, count), 1.0)
    solids["gloss"] = 0.023 * vary(0.9, count)
    solids["sheen"] = 0.007 * vary(1.0, count)
    solids["bevel"] *= vary(0.25, count)

    lamps = np.zeros(len(LAMPS), lighting.LAMP)
    exposure = vary(0.15)
    for index, (place, jitter, radius, intensity, colour) in enumerate(LAMPS):
        moved = place * vary(0.15, 3) + rng.uniform(-jitter, jitter, 3)
        power = intensity * exposure * vary(0.25) * vary(0.04, 3) * colour
        lamps[index] = (*moved, radius * vary(0.4), *power)
    room = np.zeros(1, lighting.ROOM)
    heading = math.atan2(camera.BEHIND[1], camera.BEHIND[0]) + math.log(vary(0.5))
    levels = np.array([0.8, 0.3, 0.08, 1.0, 0.05, 0.002, 2.6])  # in the order of ROOM
    levels *= vary(1.0, 7) ** (0.1, 0.8, 0.7, 0.6, 0.7, 1.5, 0.8)
    room[0] = (*levels, math.cos(heading), math.sin(heading))

    mask = render_mask(stage, size)
    busy = mask > 0
    for axis in (0, 1):
        busy = busy | np.roll(busy, 1, axis) | np.roll(busy, -1, axis)
    floor = np.empty((FLOOR_CELLS, FLOOR_CELLS, 3))
    light, noisy = np.empty((*mask.shape, 3), np.float32), np.empty((*mask.shape, 4), np.float32)
    picture = np.empty(light.shape, np.uint8)
    lighting.light_floor(solids, lamps, room[0], floor)
    kernels.expose(solids, lamps, room[0], floor, _view(stage, size), busy, light, noisy)
    kernels.add_smoothed(mask, noisy, light)
    grain = (rng.random(mask.shape, np.float32) - 0.5) * np.float32(1.6 * vary(0.9))
    kernels.develop(light, float(0.08 * vary(0.55)), SRGB, grain, picture)
    return picture, mask


def _solids(stage: Arrangement) -> Array:
    """The geometry of the bodies, in the form that compiled code reads."""
    solids = np.zeros(len(stage.bodies), rays.SOLID)
    for solid, body in zip(solids, stage.bodies, strict=True):
        solid["x"], solid["y"], solid["r"] = body.x, body.y, body.radius
        solid["cos"], solid["sin"] = math.cos(body.rotation), math.sin(body.rotation)
        solid["z"] = body.radius + body.lift
        solid["tilt_cos"], solid["tilt_sin"] = math.cos(body.tilt), math.sin(body.tilt)
        solid["bevel"] = BEVEL[body.shape] * body.radius
        solid["bound"] = BOUND[body.shape] * body.radius
        solid["shape"] = CLEVR["shape"].index(body.shape)
        solid["metal"] = body.material == "metal"
    return solids


def _view(stage: Arrangement, size: Size) -> Array:
    right, down, forward = camera.basis(stage.eye)
    step = 1 / (FOCAL * size[0])
    corner = forward - step * (right * size[0] + down * size[1]) / 2
    return np.stack([stage.eye, right * step, down * step, corner])
