"""`hps generate` and `hps train`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from hps.cli.common import Device, World, progress_bars
from hps.core.errors import HpsError

Digits = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="mnist-dialog: MNIST's files. By default they are downloaded."
    ),
]


def generate(
    folder: Annotated[
        Path, typer.Argument(help="A new or empty folder. Run again to resume.")
    ] = Path("hps-data"),
    world: World = "clevr",
    count: Annotated[int, typer.Option(help="How many pictures.")] = 100,
    seed: Annotated[int, typer.Option(help="The same seed gives the same data.")] = 0,
    dialogs: Annotated[
        int | None, typer.Option(help="For each picture: 5, or 3 for MNIST.")
    ] = None,
    min_objects: Annotated[int | None, typer.Option(help="clevr: by default 3.")] = None,
    max_objects: Annotated[int | None, typer.Option(help="clevr: by default 10.")] = None,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="clevr: by default 480x320.")
    ] = None,
    split: Annotated[str | None, typer.Option(help="mnist-dialog: train, valid or test.")] = None,
    digits: Digits = None,
) -> None:
    """Make pictures, scenes and dialogs in the file formats of the world's benchmark."""
    clevr = _given(min_objects=min_objects, max_objects=max_objects, size=size)
    options = _for_world(world, clevr, _given(split=split, digits=digits))
    write: Callable[..., None]
    if world == "clevr":
        if not (sides := re.fullmatch(r"(\d{1,9})[xX](\d{1,9})", size or "480x320")):
            raise typer.BadParameter(
                "give a width and a height, as in 480x320", param_hint="--size"
            )
        objects = clevr.get("min_objects", 3), clevr.get("max_objects", 10)
        options = {"objects": objects, "size": (int(sides[1]), int(sides[2]))}
        write = import_module("hps.worlds.clevr.generator.generate").generate
    else:
        write = import_module("hps.worlds.mnist.generate").generate
    with progress_bars() as update:
        options |= _given(seed=seed, dialogs=dialogs)
        write(folder, count, **options, progress=lambda done: update("pictures", done, count))
    print(f"Wrote {count} pictures to {folder}: {', '.join(sorted(os.listdir(folder)))}")


def train(
    folder: Annotated[Path, typer.Argument(help="Where to work. Run again to resume.")] = Path(
        "hps-training"
    ),
    world: World = "clevr",
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="clevr: fine-tune on these pictures.")
    ] = None,
    scenes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="clevr: their scenes.")
    ] = None,
    renders: Annotated[int | None, typer.Option(help="clevr: how many pictures to render.")] = None,
    detector_steps: int | None = None,
    classifier_steps: int | None = None,
    framing_steps: int | None = None,
    digits: Digits = None,
    seed: int | None = None,
    device: Device = "auto",
) -> None:
    """Train a world's perception from nothing, or fine-tune CLEVR's on your own pictures."""
    steps = _given(renders=renders, detector_steps=detector_steps, framing_steps=framing_steps)
    options = _for_world(world, steps | _given(images=images, scenes=scenes), _given(digits=digits))
    with progress_bars(log=True) as update:
        if world == "clevr":
            from hps.worlds.clevr import training

            steps |= _given(classifier_steps=classifier_steps, seed=seed)
            recipe = replace(training.FINE_TUNING if images else training.Recipe(), **steps)
            path = training.train(
                folder, recipe, images=images, scenes=scenes, device=device, progress=update
            )
        else:
            from hps.worlds.mnist.training import train as train_digits

            options |= _given(steps=classifier_steps, seed=seed)
            path = train_digits(folder, **options, device=device, progress=update)
    print(f"Wrote {path}. Use it with --perception, or hps.Agent(perception=...).")


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _for_world(world: str, clevr: dict[str, Any], mnist: dict[str, Any]) -> dict[str, Any]:
    """The options of one world. Raises if any of the other's were given."""
    if world not in ("clevr", "mnist-dialog"):
        raise HpsError(f"this command takes the world clevr or mnist-dialog, not {world!r}")
    own, other = (clevr, mnist) if world == "clevr" else (mnist, clevr)
    if other:
        raise HpsError(f"--{min(other).replace('_', '-')} is not for the world {world}")
    return own
