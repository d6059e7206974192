"""What the `hps visdial` commands share."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hps.cli.common import progress_bars
from hps.util.progress import Progress, silent

if TYPE_CHECKING:
    from hps.freeform.mgscrn.data.corpus import Corpus
    from hps.freeform.mgscrn.data.visdial import Dialog
    from hps.util.distributed import ProcessGroup


def option(kind: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=kind, help=text, show_default=False)


Checkpoints = Annotated[
    list[Path], typer.Argument(help="A checkpoint or training folder; several for an ensemble.")
]
Dialogs = Annotated[list[Path], option("FILE", "A VisDial JSON file. May be repeated.")]
Features = Annotated[Path | None, option("FILE", "The pictures' features, as HDF5 or TSV.")]
FeaturesName = Annotated[
    str | None, option("NAME", "What made a feature file that hps did not write.")
]
Dense = Annotated[Path | None, option("FILE", "Dense annotations.")]
Subset = Annotated[
    str | None, option("FILE[:LIST]", "Only these images: a list of ids, or a dialog file.")
]
Exclude = Annotated[str | None, option("FILE[:LIST]", "All images but these.")]
SkipMissing = Annotated[
    bool, typer.Option("--skip-missing", help="Leave out dialogs whose picture has no features.")
]
RankBy = Annotated[
    str,
    typer.Option(
        help="Average probabilities or ranks; or one decoder: discriminative, generative."
    ),
]
Json = Annotated[Path | None, option("OUT", "Write the metrics here too.", "--json")]
Out = Annotated[Path, option("FILE", "The file to write.")]


@contextmanager
def working(device: str) -> Iterator[tuple[ProcessGroup, Progress]]:
    from hps.util.distributed import process_group

    with process_group(device) as processes, progress_bars(log=True) as update:
        yield processes, update if processes.leads else silent


def say(processes: ProcessGroup, text: str, warning: bool = False) -> None:
    if processes.leads:
        print(text, file=sys.stderr if warning else sys.stdout, flush=True)


def files_read(
    *paths: Path | None,
    checkpoints: Sequence[Path] = (),
    features: Path | None = None,
    lists: Sequence[str | None] = (),
) -> Iterator[Path | None]:
    """The files behind a command's arguments, none of which it may write to."""
    from hps.freeform.mgscrn.data.features import id_files
    from hps.freeform.mgscrn.data.visdial import split_list_name

    yield from paths
    yield from (split_list_name(spec)[0] for spec in lists if spec)
    yield from (features, *id_files(features)) if features else ()
    for checkpoint in checkpoints:
        yield from checkpoint.glob("*.safetensors") if checkpoint.is_dir() else [checkpoint]


def open_corpus(
    processes: ProcessGroup, chosen: list[Dialog], path: Path | None, name: str | None, skip: bool
) -> Corpus:
    from hps.freeform.mgscrn.data.corpus import Corpus, some
    from hps.freeform.mgscrn.data.features import open_features

    corpus = Corpus(chosen, open_features(path, name) if path else None, skip)
    if len(corpus.dialogs) < len(chosen):
        say(processes, f"{len(corpus.dialogs):,} of {len(chosen):,} dialogs have features.", True)
    if broken := sorted(corpus.broken):
        say(
            processes,
            f"Broken pictures, not learned from and counted as wrong: {some(broken)}",
            True,
        )
    return corpus
