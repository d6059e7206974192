"""Seeing a grid of digits: one CNN reads the four attributes of each cell."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from hps.core.errors import DataError, NotClevrScene
from hps.scene.objects import Attention
from hps.scene.scene import Detection, Scene
from hps.scene.world import World
from hps.util.checkpoints import TensorFile
from hps.util.devices import choose_device, has_bfloat16
from hps.util.files import StrPath
from hps.util.layers import Conv, Residual, for_inference
from hps.worlds.mnist.constants import ATTRIBUTES, CELL, GRID, SIDE, cell_box
from hps.worlds.mnist.pictures import split

if TYPE_CHECKING:
    from hps.scene.scene import Picture

SHIPPED = Path(__file__).with_name("mnist.safetensors")
FILE = TensorFile("hps-mnist", 1, "a weights file that `hps train --world mnist-dialog` wrote")
CELLS = GRID**2
SURE = 0.95
SMALLEST = 84
"""The shortest side of a picture that is read."""


class CellClassifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            Conv(3, 32),
            Conv(32, 48, stride=2),
            Residual(48),
            Conv(48, 96, stride=2),
            Residual(96),
            Conv(96, 128, stride=2),
        )
        self.head = nn.Linear(128 * 16, sum(map(len, ATTRIBUTES.values())) + 1)

    def forward(self, cells: Tensor) -> list[Tensor]:
        """From uint8 cells (n, 28, 28, 3): logits for each attribute, and then one that says
        whether this is a cell of one digit at all."""
        x = self.trunk(cells.permute(0, 3, 1, 2).to(self.head.weight.dtype).sub(160).div_(64))
        return [*self.head(x.flatten(1)).float().split([*map(len, ATTRIBUTES.values()), 1], dim=1)]


class GridPerception:
    """`weights` is a file from `hps train --world mnist-dialog`, or None for the shipped one."""

    def __init__(self, world: World, weights: StrPath | None = None, device: str = "auto") -> None:
        self.world, self.device = world, choose_device(device)
        self.machinery = self.device.type, has_bfloat16(self.device)
        self.files = [] if weights is None else [os.path.abspath(weights)]
        self.relationships = world.geometry.relate(self._detections([{}] * CELLS, (SIDE, SIDE)))
        self.classifier  # noqa: B018 (a bad file is reported now)

    @cached_property
    def classifier(self) -> CellClassifier:
        tensors, _ = FILE.read(path := self.files[0] if self.files else SHIPPED)
        with torch.random.fork_rng(devices=[]):
            classifier = CellClassifier()
        try:
            classifier.load_state_dict(tensors)
        except RuntimeError as error:
            raise DataError(f"{path}: not {FILE.what}, or a damaged one") from error
        for_inference(classifier, self.device, self.machinery[1])
        return classifier

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "classifier"}

    @torch.inference_mode()
    def perceive(self, pictures: Sequence[Picture]) -> list[Scene | NotClevrScene]:
        scenes: list[Scene | NotClevrScene] = []
        step = 8 if self.device.type == "cpu" else 256
        for start in range(0, len(pictures), step):
            batch = pictures[start : start + step]
            cells = torch.from_numpy(split(np.stack([_scaled(picture) for picture in batch])))
            table = self._read(cells.to(self.device))
            scenes += map(self._scene, batch, table.view(len(batch), CELLS, -1).tolist())
        return scenes

    def _read(self, cells: Tensor) -> Tensor:
        """For each cell, the probability of each value, and then that it is one digit. A doubtful
        cell is read again, moved by a pixel each way, and its logits are averaged."""
        *logits, sound = self.classifier(cells)
        sure = torch.stack([x.softmax(1).amax(1) for x in logits]).amin(0) > SURE
        if len(again := (~sure & (sound[:, 0] > 0)).nonzero()[:, 0]):
            steps = torch.arange(CELL, device=cells.device)
            moves, doubtful = [(steps + by).clamp(0, CELL - 1) for by in (-1, 0, 1)], cells[again]
            moved = torch.cat([doubtful[:, y][:, :, x] for y in moves for x in moves])
            for first, second in zip(logits, self.classifier(moved), strict=False):
                first[again] = second.unflatten(0, (-1, len(again))).mean(0)
        return torch.cat([*(x.softmax(1) for x in logits), sound.sigmoid()], dim=1)

    def _scene(self, picture: Picture, rows: list[list[float]]) -> Scene | NotClevrScene:
        height, width = picture.shape[:2]
        if min(width, height) < SMALLEST:
            return NotClevrScene(
                f"it is {width}x{height}: give {SMALLEST} pixels to a side or more"
            )
        sound = [row.pop() for row in rows]
        if min(sound) < 0.1:
            row, column = divmod(int(np.argmin(sound)), GRID)
            return NotClevrScene(
                f"cut into 4x4 cells, it has no single coloured digit in row {row + 1}, column"
                f" {column + 1}: give the grid alone, without margins"
            )
        cells = []
        for shares in map(iter, rows):
            cells.append({a: dict(zip(v, shares, strict=False)) for a, v in ATTRIBUTES.items()})
        found = self._detections(cells, (width, height))
        return Scene(found, self.relationships, picture, world=self.world, reliability=min(sound))

    def _detections(self, cells: Sequence[Any], size: tuple[int, int]) -> list[Detection]:
        found = []
        for index, cell in enumerate(cells):
            left, top, right, bottom = box = cell_box(index, size)
            centre = (left + right) / 2, (top + bottom) / 2, 0.0
            found.append(
                Detection(self.world.beliefs(cell), Attention(size, box=box), None, centre)
            )
        return found


def _scaled(picture: Picture) -> Picture:
    if picture.shape[:2] == (SIDE, SIDE):
        return picture
    return np.asarray(Image.fromarray(picture).resize((SIDE, SIDE), Image.Resampling.BICUBIC))
