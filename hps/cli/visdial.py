"""`hps visdial`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hps.cli import visdial_training
from hps.cli.common import Device
from hps.cli.visdial_options import (
    Checkpoints,
    Dense,
    Dialogs,
    Exclude,
    Features,
    FeaturesName,
    Json,
    Out,
    RankBy,
    SkipMissing,
    Subset,
    files_read,
    open_corpus,
    option,
    say,
    working,
)
from hps.util.files import check_outputs

if TYPE_CHECKING:
    from hps.freeform.mgscrn.data.corpus import Corpus
    from hps.freeform.mgscrn.evaluation.metrics import Ranked
    from hps.util.distributed import ProcessGroup

app = typer.Typer(no_args_is_help=True, help="Train and score MGSCRN on VisDial.")
app.command()(visdial_training.clevr)
app.command()(visdial_training.train)


def _report(metrics: Mapping[str, float], rounds: int, out: Path | None) -> None:
    from hps.freeform.mgscrn.data.visdial import write_json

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
    out: Annotated[Path, option("FILE", "The HDF5 file to write. Run again to resume.")],
    extractor: Annotated[
        str, typer.Option(help="A detector's or backbone's hub id or folder; objects for CLEVR.")
    ] = "facebook/detr-resnet-50",
    regions: Annotated[int, typer.Option(min=1, help="For a backbone, a square number.")] = 36,
    device: Device = "auto",
) -> None:
    """Extract region features from pictures with a pretrained model."""
    from hps.freeform.extractors import make_extractor
    from hps.freeform.mgscrn.data.extraction import extract_features
    from hps.freeform.mgscrn.data.pictures import find_pictures

    pictures = find_pictures(images)
    with working(device) as (processes, progress):
        extract = make_extractor(extractor, regions, str(processes.device))
        problems = extract_features(pictures, out, extract, processes, progress)
    for problem in problems:
        say(processes, f"Broken: {problem}", True)
    say(processes, f"Wrote {out}: {extract.origin} of {len(pictures) - len(problems):,} pictures")


@app.command()
def prepare(
    dialogs: Dialogs,
    out: Out,
    images: Annotated[Path | None, option("DIR", "Only dialogs about these pictures.")] = None,
    subset: Subset = None,
    exclude: Exclude = None,
    seed: int = 0,
) -> None:
    """Merge and filter dialog files, and draw options for rounds that have none."""
    from hps.freeform.mgscrn.data.corpus import chosen, having, option_count, read_chosen
    from hps.freeform.mgscrn.data.options import Sampler
    from hps.freeform.mgscrn.data.pictures import find_pictures
    from hps.freeform.mgscrn.data.visdial import write_visdial

    pictures = find_pictures([images]) if images else {}
    check_outputs([out], files_read(*dialogs, *pictures.values(), lists=[subset, exclude]))
    every = read_chosen(dialogs)
    kept = chosen(every, subset, exclude)
    if images:
        kept = having(kept, pictures, images)
    write_visdial(out, Sampler(every, option_count(kept)).complete(kept, seed), "prepared")
    print(f"Wrote {len(kept):,} dialogs to {out}. Scores on drawn options are not standard.")


def _rank(paths: list[Path], corpus: Corpus, processes: ProcessGroup, **how: Any) -> list[Ranked]:
    from hps.freeform.mgscrn.ensemble import load_members
    from hps.freeform.mgscrn.evaluation.ranking import ranked_by, scores_of

    return ranked_by(
        corpus, *scores_of(load_members(paths, processes.device), corpus, processes, **how)
    )


@app.command("eval")
def evaluate(
    checkpoints: Checkpoints,
    dialogs: Dialogs,
    features: Features = None,
    dense: Dense = None,
    json: Json = None,
    rank_by: RankBy = "probabilities",
    shuffle: Annotated[
        str | None, option("WHAT", "Give each dialog another's pictures or history.")
    ] = None,
    subset: Subset = None,
    skip_missing: SkipMissing = False,
    features_name: FeaturesName = None,
    device: Device = "auto",
) -> None:
    """Rank each round's options, and score the ranks."""
    from hps.freeform.mgscrn.data.corpus import read_chosen
    from hps.freeform.mgscrn.data.visdial import read_dense
    from hps.freeform.mgscrn.evaluation.metrics import measure, scorable

    read = files_read(*dialogs, dense, checkpoints=checkpoints, features=features, lists=[subset])
    check_outputs([json], read)
    graded = read_dense(dense) if dense else None
    with working(device) as (processes, progress):
        corpus = open_corpus(
            processes, read_chosen(dialogs, subset), features, features_name, skip_missing
        )
        rounds = scorable(corpus.dialogs, graded)
        ranked = _rank(
            checkpoints, corpus, processes, rank_by=rank_by, shuffle=shuffle, progress=progress
        )
    if processes.leads:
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
    from hps.freeform.mgscrn.data.corpus import read_chosen
    from hps.freeform.mgscrn.data.visdial import write_ranks
    from hps.freeform.mgscrn.evaluation.metrics import require_distinct

    check_outputs([out], files_read(*dialogs, checkpoints=checkpoints, features=features))
    with working(device) as (processes, progress):
        corpus = open_corpus(processes, read_chosen(dialogs), features, features_name, skip_missing)
        require_distinct(corpus.dialogs)
        ranked = _rank(checkpoints, corpus, processes, rank_by=rank_by, progress=progress)
    if processes.leads:
        write_ranks(out, ((each.key, each.ranks) for each in ranked))
        print(f"Wrote the ranks of {len(ranked):,} rounds to {out}")


@app.command()
def score(
    dialogs: Dialogs,
    ranks: Annotated[Path, option("FILE", "Any model's ranks, in the challenge's format.")],
    dense: Dense = None,
    json: Json = None,
    subset: Subset = None,
) -> None:
    """Score a file of ranks as the challenge does."""
    from hps.freeform.mgscrn.data.corpus import read_chosen
    from hps.freeform.mgscrn.data.visdial import read_dense, read_ranks
    from hps.freeform.mgscrn.evaluation.metrics import match_ranks, measure

    check_outputs([json], files_read(*dialogs, ranks, dense, lists=[subset]))
    graded = read_dense(dense) if dense else None
    ranked = match_ranks(read_chosen(dialogs, subset), read_ranks(ranks), graded)
    _report(measure(ranked, graded), len(ranked), json)
