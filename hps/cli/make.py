"""`hps generate` and `hps train`."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from hps.cli.common import Device, progress_bars


def generate(
    folder: Annotated[
        Path, typer.Argument(help="A new or empty folder. Run again to resume.")
    ] = Path("hps-data"),
    count: Annotated[int, typer.Option(help="How many pictures.")] = 100,
    seed: Annotated[int, typer.Option(help="The same seed gives the same data.")] = 0,
    dialogs: Annotated[int, typer.Option(help="Dialogs for each picture.")] = 5,
    min_objects: int = 3,
    max_objects: int = 10,
    size: Annotated[str, typer.Option(metavar="WxH")] = "480x320",
) -> None:
    """Render scenes, pictures, masks and dialogs in the official CLEVR file formats."""
    if not (sides := re.fullmatch(r"(\d{1,9})[xX](\d{1,9})", size)):
        raise typer.BadParameter("give a width and a height, as in 480x320", param_hint="--size")
    from hps.worlds.clevr.generator.generate import generate as write

    with progress_bars() as update:
        write(
            folder,
            count,
            seed=seed,
            dialogs=dialogs,
            objects=(min_objects, max_objects),
            size=(int(sides[1]), int(sides[2])),
            progress=lambda done: update("pictures", done, count),
        )
    print(f"Wrote {count} pictures to {folder}: images/, masks/, scenes.json and dialogs.json")


def train(
    folder: Annotated[Path, typer.Argument(help="Where to work. Run again to resume.")] = Path(
        "hps-training"
    ),
    images: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Fine-tune on these pictures.")
    ] = None,
    scenes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Their CLEVR scene file.")
    ] = None,
    renders: Annotated[int | None, typer.Option(help="How many pictures to render.")] = None,
    detector_steps: int | None = None,
    classifier_steps: int | None = None,
    framing_steps: int | None = None,
    seed: int | None = None,
    device: Device = "auto",
) -> None:
    """Train perception from nothing, or fine-tune the shipped weights on your own pictures."""
    from hps.worlds.clevr import training

    given = {
        "renders": renders,
        "detector_steps": detector_steps,
        "classifier_steps": classifier_steps,
        "framing_steps": framing_steps,
        "seed": seed,
    }
    usual = training.FINE_TUNING if images else training.Recipe()
    recipe = replace(usual, **{name: value for name, value in given.items() if value is not None})
    with progress_bars(log=True) as update:
        path = training.train(
            folder, recipe, images=images, scenes=scenes, device=device, progress=update
        )
    print(f"Wrote {path}. Use it with --perception, or hps.Agent(perception=...).")
