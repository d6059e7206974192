"""Pretrained models from the Hugging Face hub or a folder: safetensors only, and no remote code.

transformers is only ever given a local folder. Given a hub id without safetensors, it would post
the id to a conversion service, and load the weights of a pull request that nobody has reviewed.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from hps.core.errors import DataError
from hps.util.extras import need

WEIGHTS = ("model.safetensors", "model.safetensors.index.json")
FETCHED = ["model*.safetensors", "*.json", "*.txt", "*.model", "*.jinja", "*.tiktoken"]


class Source(NamedTuple):
    """A model's files on this machine."""

    transformers: Any
    folder: str

    def load(self, auto_class: str, **options: Any) -> Any:
        """Such as `load("AutoConfig")`."""
        return getattr(self.transformers, auto_class).from_pretrained(
            self.folder, trust_remote_code=False, local_files_only=True, **options
        )

    def model(self, auto_class: str, **options: Any) -> tuple[Any, set[str]]:
        """A model, and the names of the weights that its file lacks, which are left at random."""
        model, report = self.load(
            auto_class, use_safetensors=True, output_loading_info=True, **options
        )
        return model, set(report["missing_keys"])


def lacking(missing: set[str]) -> ValueError:
    return ValueError(f"its file lacks {len(missing):,} of its weights, such as {min(missing)}")


@contextmanager
def loading(name: str, what: str, extra: str) -> Iterator[Source]:
    """Give a model's files, with transformers' chatter off and its errors as ours."""
    transformers = need("transformers", extra)
    logging = transformers.utils.logging
    level, hook = logging.get_verbosity(), logging.set_tqdm_hook(_no_bar)
    logging.set_verbosity_error()
    try:
        yield Source(transformers, _folder(name, extra))
    except Exception as error:  # it raises a dozen kinds, which have no common base
        cause = str(error).strip().split("\n")[0][:300]
        raise DataError(f"{name}: cannot be loaded as {what}: {cause}") from error
    finally:
        logging.set_verbosity(level)
        logging.set_tqdm_hook(hook)


def _folder(name: str, extra: str) -> str:
    folder = name
    if not Path(name).is_dir():
        download = need("huggingface_hub", extra).snapshot_download
        folder = download(name, allow_patterns=FETCHED, ignore_patterns=["*/*"])
    if not any(Path(folder, each).is_file() for each in WEIGHTS):
        raise ValueError(
            f"it has no {WEIGHTS[0]}. hps loads no other format, since those can run code,"
            " and asks no outside service to convert one"
        )
    return folder


def _no_bar(make: Any, args: Any, options: dict[str, Any]) -> Any:
    """Downloads have bars of their own, which stay."""
    return make(*args, **{**options, "disable": True})
