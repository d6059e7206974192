"""`hps visdial train` and `hps visdial clevr`."""

from __future__ import annotations

from dataclasses import fields, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from hps.cli.common import Device
from hps.cli.visdial_options import (
    Dialogs,
    Exclude,
    FeaturesName,
    SkipMissing,
    Subset,
    open_corpus,
    option,
    say,
    working,
)
from hps.core.errors import HpsError


def train(
    folder: Annotated[Path, typer.Argument(help="Where to work. Run again to resume.")],
    dialogs: Dialogs,
    features: Annotated[Path | None, option("FILE", "HDF5 or TSV features.")] = None,
    no_pictures: Annotated[bool, typer.Option("--no-pictures", help="Learn from text.")] = False,
    glove: Annotated[Path | None, option("FILE", "Word vectors to start from.")] = None,
    init: Annotated[Path | None, option("CHECKPOINT", "Fine-tune this model.")] = None,
    dense: Annotated[Path | None, option("FILE", "Learn the annotated rounds alone.")] = None,
    variant: Annotated[
        str | None, option("NAME", "full, sentence, token, token-no-oda or sentence+token.")
    ] = None,
    decoder: Annotated[str | None, option("NAME", "discriminative, generative or both.")] = None,
    width: int | None = None,
    heads: int | None = None,
    layers: int | None = None,
    epochs: int | None = None,
    batch: int | None = None,
    rate: float | None = None,
    seed: int | None = None,
    settings: Annotated[
        list[str] | None, option("NAME=VALUE", "Any other setting. May be repeated.", "--set")
    ] = None,
    subset: Subset = None,
    exclude: Exclude = None,
    skip_missing: SkipMissing = False,
    features_name: FeaturesName = None,
    device: Device = "auto",
) -> None:
    """Train a model, by default at the paper's size and on its schedule."""
    from hps.freeform.mgscrn.config import Config
    from hps.freeform.mgscrn.training.recipe import FINE_TUNING, Recipe

    if bool(features) == no_pictures:
        raise HpsError("give either --features FILE or --no-pictures")
    given: dict[str, Any] = {"variant": variant, "decoder": decoder, "width": width, "heads": heads}
    given |= {"layers": layers, "epochs": epochs, "batch": batch, "rate": rate, "seed": seed}
    given = {name: value for name, value in given.items() if value is not None}
    config, recipe = _settle(given, settings or [], Config(), FINE_TUNING if init else Recipe())
    if init and (glove or any(hasattr(config, name) for name in given)):
        raise HpsError("--init takes the model's form and words from its checkpoint")

    from hps.freeform.mgscrn.checkpoint import Checkpoint
    from hps.freeform.mgscrn.data.corpus import read_chosen
    from hps.freeform.mgscrn.data.visdial import read_dense
    from hps.freeform.mgscrn.training import run as training

    with working(device) as (processes, progress):
        chosen = read_chosen(dialogs, subset, exclude)
        corpus = open_corpus(processes, chosen, features, features_name, skip_missing)
        path = training.train(
            folder,
            corpus,
            Checkpoint.load(init) if init else training.untrained(corpus, config, recipe, glove),
            recipe,
            processes,
            dense=read_dense(dense) if dense else None,
            progress=progress,
            epoch_done=lambda epoch, loss: say(processes, f"epoch {epoch}: loss {loss:.4f}"),
        )
    say(processes, f"Wrote {path}")


def _settle(given: dict[str, Any], settings: list[str], *defaults: Any) -> list[Any]:
    """Add the NAME=VALUE settings to `given`, and change each of `defaults` as that says."""
    usual = {f.name: getattr(each, f.name) for each in defaults for f in fields(each)}
    for setting in settings:
        name, _, text = (part.strip() for part in setting.partition("="))
        if (name := name.replace("-", "_")) not in usual:
            raise HpsError(f"there is no setting {name!r}: choose from {', '.join(usual)}")
        try:
            kind = type(usual[name])
            given[name] = (
                tuple(map(int, text.replace(",", " ").split())) if kind is tuple else kind(text)
            )
        except ValueError:
            raise HpsError(f"{name} takes a value like {usual[name]}, not {text!r}") from None
    return [replace(x, **{k: v for k, v in given.items() if hasattr(x, k)}) for x in defaults]


def clevr(
    folder: Annotated[Path, typer.Argument(help="Where to work. Run again to resume.")] = Path(
        "hps-mgscrn"
    ),
    pictures: Annotated[int, typer.Option(help="How many pictures to render.")] = 2000,
    seed: Annotated[int, typer.Option(min=0, help="Of the pictures and dialogs.")] = 0,
    device: Device = "auto",
) -> None:
    """Train a small model from nothing on generated CLEVR dialogs, and test what it uses."""
    from hps.freeform.mgscrn.training.clevr_example import learn_clevr

    with working(device) as (processes, progress):
        path, accuracies = learn_clevr(folder, processes, pictures, seed, progress)
    for condition, accuracy in accuracies.items():
        print(f"accuracy, {condition + ':':19}{accuracy:7.1%}")
    print(f"Wrote {path}. Try it with: hps chat --freeform {path}")
