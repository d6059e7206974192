"""`hps visdial`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hps.cli.common import Device, progress_bars
from hps.core.errors import HpsError
from hps.visdial import Progress, silent

if TYPE_CHECKING:
    from hps.visdial.corpus import Corpus
    from hps.visdial.metrics import Ranked
    from hps.visdial.team import Team

app = typer.Typer(no_args_is_help=True, help="Train and score MGSCRN on VisDial.")


def _option(kind: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=kind, help=text, show_default=False)


Checkpoints = Annotated[
    list[Path], typer.Argument(help="A checkpoint or training folder; several for an ensemble.")
]
Dialogs = Annotated[list[Path], _option("FILE", "A VisDial JSON file. May be repeated.")]
Features = Annotated[Path | None, _option("FILE", "The pictures' features, as HDF5 or TSV.")]
FeaturesName = Annotated[
    str | None, _option("NAME", "What made a feature file that hps did not write.")
]
Dense = Annotated[Path | None, _option("FILE", "Dense annotations.")]
Subset = Annotated[
    str | None, _option("FILE[:LIST]", "Only these images: a list of ids, or a dialog file.")
]
Exclude = Annotated[str | None, _option("FILE[:LIST]", "All images but these.")]
SkipMissing = Annotated[
    bool, typer.Option("--skip-missing", help="Leave out dialogs whose picture has no features.")
]
RankBy = Annotated[
    str,
    typer.Option(
        help="Average probabilities or ranks; or one decoder: discriminative, generative."
    ),
]
Json = Annotated[Path | None, _option("OUT", "Write the metrics here too.", "--json")]
Out = Annotated[Path, _option("FILE", "The file to write.")]


@contextmanager
def _working(device: str) -> Iterator[tuple[Team, Progress]]:
    from hps.visdial.team import teamed

    with teamed(device) as team, progress_bars(log=True) as update:
        yield team, update if team.leads else silent


def _say(team: Team, text: str, warning: bool = False) -> None:
    if team.leads:
        print(text, file=sys.stderr if warning else sys.stdout, flush=True)


def _spare(out: Path | None, *inputs: Path | str | None) -> None:
    if out and out.exists() and any(p and os.path.exists(p) and out.samefile(p) for p in inputs):
        raise HpsError(f"{out}: is an input too; choose another file to write")


def _corpus(team: Team, chosen: Any, path: Path | None, name: str | None, skip: bool) -> Corpus:
    from hps.datasets.features import open_features
    from hps.visdial.corpus import Corpus, some

    corpus = Corpus(chosen, open_features(path, name) if path else None, skip)
    if len(corpus.dialogs) < len(chosen):
        _say(team, f"{len(corpus.dialogs):,} of {len(chosen):,} dialogs have features.", True)
    if broken := sorted(corpus.broken):
        _say(team, f"Broken pictures, not learned from and counted as wrong: {some(broken)}", True)
    return corpus


def _report(metrics: Mapping[str, float], rounds: int, out: Path | None) -> None:
    from hps.datasets.visdial import write_json

    print(f"{'rounds':8}{rounds:>7}")
    for name, value in metrics.items():
        print(f"{name:8}{value:7.2f}" if name == "mean" else f"{name:8}{value:7.4f}")
    if out:
        write_json(out, metrics)


@app.command()
def features(
    images: Annotated[
        list[Path], typer.Argument(help="Folders of pictures whose names end in their image id.")
    ],
    out: Annotated[Path, _option("FILE", "The HDF5 file to write. Run again to resume.")],
    extractor: Annotated[
        str, typer.Option(help="A detector's or backbone's hub id or folder; objects for CLEVR.")
    ] = "facebook/detr-resnet-50",
    regions: Annotated[int, typer.Option(min=1, help="For a backbone, a square number.")] = 36,
    device: Device = "auto",
) -> None:
    """Extract region features from pictures with a pretrained model."""
    from hps.freeform.extractors import make_extractor
    from hps.visdial.extraction import extract_features
    from hps.visdial.pictures import find_pictures

    pictures = find_pictures(images)
    with _working(device) as (team, progress):
        extract = make_extractor(extractor, regions, str(team.device))
        problems = extract_features(pictures, out, extract, team, progress)
    for problem in problems:
        _say(team, f"Broken: {problem}", True)
    _say(team, f"Wrote {out}: {extract.origin} of {len(pictures) - len(problems):,} pictures")


@app.command()
def prepare(
    dialogs: Dialogs,
    out: Out,
    images: Annotated[Path | None, _option("DIR", "Only dialogs about these pictures.")] = None,
    subset: Subset = None,
    exclude: Exclude = None,
    seed: int = 0,
) -> None:
    """Merge and filter dialog files, and draw options for rounds that have none."""
    from hps.datasets.visdial import write_visdial
    from hps.visdial.corpus import chosen, having, option_count, read_chosen
    from hps.visdial.options import Sampler
    from hps.visdial.pictures import find_pictures

    _spare(out, *dialogs, subset, exclude)
    every = read_chosen(dialogs)
    kept = chosen(every, subset, exclude)
    if images:
        kept = having(kept, find_pictures([images]), images)
    write_visdial(out, Sampler(every, option_count(kept)).complete(kept, seed), "prepared")
    print(f"Wrote {len(kept):,} dialogs to {out}. Scores on drawn options are not standard.")


@app.command()
def train(
    folder: Annotated[Path, typer.Argument(help="Where to work. Run again to resume.")],
    dialogs: Dialogs,
    features: Annotated[Path | None, _option("FILE", "HDF5 or TSV features.")] = None,
    no_pictures: Annotated[bool, typer.Option("--no-pictures", help="Learn from text.")] = False,
    glove: Annotated[Path | None, _option("FILE", "Word vectors to start from.")] = None,
    init: Annotated[Path | None, _option("CHECKPOINT", "Fine-tune this model.")] = None,
    dense: Annotated[Path | None, _option("FILE", "Learn the annotated rounds alone.")] = None,
    variant: Annotated[
        str | None, _option("NAME", "full, sentence, token, token-no-oda or sentence+token.")
    ] = None,
    decoder: Annotated[str | None, _option("NAME", "discriminative, generative or both.")] = None,
    width: int | None = None,
    heads: int | None = None,
    layers: int | None = None,
    epochs: int | None = None,
    batch: int | None = None,
    rate: float | None = None,
    seed: int | None = None,
    settings: Annotated[
        list[str] | None, _option("NAME=VALUE", "Any other setting. May be repeated.", "--set")
    ] = None,
    subset: Subset = None,
    exclude: Exclude = None,
    skip_missing: SkipMissing = False,
    features_name: FeaturesName = None,
    device: Device = "auto",
) -> None:
    """Train a model, by default at the paper's size and on its schedule."""
    from hps.freeform.mgscrn.config import Config
    from hps.visdial.recipe import FINE_TUNING, Recipe

    if bool(features) == no_pictures:
        raise HpsError("give either --features FILE or --no-pictures")
    given: dict[str, Any] = {"variant": variant, "decoder": decoder, "width": width, "heads": heads}
    given |= {"layers": layers, "epochs": epochs, "batch": batch, "rate": rate, "seed": seed}
    given = {name: value for name, value in given.items() if value is not None}
    config, recipe = _settle(given, settings or [], Config(), FINE_TUNING if init else Recipe())
    if init and (glove or any(hasattr(config, name) for name in given)):
        raise HpsError("--init takes the model's form and words from its checkpoint")

    from hps.datasets.visdial import read_dense
    from hps.freeform.mgscrn.checkpoint import Checkpoint
    from hps.visdial import training
    from hps.visdial.corpus import read_chosen

    with _working(device) as (team, progress):
        chosen = read_chosen(dialogs, subset, exclude)
        corpus = _corpus(team, chosen, features, features_name, skip_missing)
        path = training.train(
            folder,
            corpus,
            Checkpoint.load(init) if init else training.untrained(corpus, config, recipe, glove),
            recipe,
            team,
            dense=read_dense(dense) if dense else None,
            progress=progress,
            epoch_done=lambda epoch, loss: _say(team, f"epoch {epoch}: loss {loss:.4f}"),
        )
    _say(team, f"Wrote {path}")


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


def _rank(paths: list[Path], corpus: Corpus, team: Team, **how: Any) -> list[Ranked]:
    from hps.freeform.mgscrn.ensemble import load_members
    from hps.visdial.ranking import ranked_by, scores_of

    return ranked_by(corpus, *scores_of(load_members(paths, team.device), corpus, team, **how))


@app.command("eval")
def evaluate(
    checkpoints: Checkpoints,
    dialogs: Dialogs,
    features: Features = None,
    dense: Dense = None,
    json: Json = None,
    rank_by: RankBy = "probabilities",
    shuffle: Annotated[
        str | None, _option("WHAT", "Give each dialog another's pictures or history.")
    ] = None,
    subset: Subset = None,
    skip_missing: SkipMissing = False,
    features_name: FeaturesName = None,
    device: Device = "auto",
) -> None:
    """Rank each round's options, and score the ranks."""
    from hps.datasets.visdial import read_dense
    from hps.visdial.corpus import read_chosen
    from hps.visdial.metrics import measure, scorable

    _spare(json, *checkpoints, *dialogs, features, dense, subset)
    graded = read_dense(dense) if dense else None
    with _working(device) as (team, progress):
        corpus = _corpus(team, read_chosen(dialogs, subset), features, features_name, skip_missing)
        rounds = scorable(corpus.dialogs, graded)
        ranked = _rank(
            checkpoints, corpus, team, rank_by=rank_by, shuffle=shuffle, progress=progress
        )
    if team.leads:
        _report(measure(ranked, graded), len(rounds), json)


@app.command()
def submit(
    checkpoints: Checkpoints,
    dialogs: Dialogs,
    out: Out,
    features: Features = None,
    rank_by: RankBy = "probabilities",
    skip_missing: SkipMissing = False,
    features_name: FeaturesName = None,
    device: Device = "auto",
) -> None:
    """Write the ranks of every round that has options, in the challenge's format."""
    from hps.datasets.visdial import write_ranks
    from hps.visdial.corpus import read_chosen
    from hps.visdial.metrics import require_distinct

    _spare(out, *checkpoints, *dialogs, features)
    with _working(device) as (team, progress):
        corpus = _corpus(team, read_chosen(dialogs), features, features_name, skip_missing)
        require_distinct(corpus.dialogs)
        ranked = _rank(checkpoints, corpus, team, rank_by=rank_by, progress=progress)
    if team.leads:
        write_ranks(out, ((each.key, each.ranks) for each in ranked))
        print(f"Wrote the ranks of {len(ranked):,} rounds to {out}")


@app.command()
def score(
    dialogs: Dialogs,
    ranks: Annotated[Path, _option("FILE", "Any model's ranks, in the challenge's format.")],
    dense: Dense = None,
    json: Json = None,
    subset: Subset = None,
) -> None:
    """Score a file of ranks as the challenge does."""
    from hps.datasets.visdial import read_dense, read_ranks
    from hps.visdial.corpus import read_chosen
    from hps.visdial.metrics import match_ranks, measure

    _spare(json, *dialogs, ranks, dense, subset)
    graded = read_dense(dense) if dense else None
    ranked = match_ranks(read_chosen(dialogs, subset), read_ranks(ranks), graded)
    _report(measure(ranked, graded), len(ranked), json)


@app.command()
def clevr(
    folder: Annotated[Path, typer.Argument(help="Where to work. Run again to resume.")] = Path(
        "hps-mgscrn"
    ),
    pictures: Annotated[int, typer.Option(help="How many pictures to render.")] = 2000,
    seed: Annotated[int, typer.Option(min=0, help="Of the pictures and dialogs.")] = 0,
    device: Device = "auto",
) -> None:
    """Train a small model from nothing on generated CLEVR dialogs, and test what it uses."""
    from hps.visdial.clevr import learn_clevr

    with _working(device) as (team, progress):
        path, accuracies = learn_clevr(folder, team, pictures, seed, progress)
    for condition, accuracy in accuracies.items():
        print(f"accuracy, {condition + ':':19}{accuracy:7.1%}")
    print(f"Wrote {path}. Try it with: hps chat --freeform {path}")
