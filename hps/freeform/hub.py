"""Pretrained models from the Hugging Face hub or a folder: safetensors only, and no remote code."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hps.core.errors import DataError
from hps.core.extras import need

SAFELY = {"use_safetensors": True, "trust_remote_code": False}


@contextmanager
def loading(name: str, what: str, extra: str) -> Iterator[Any]:
    """Give the transformers package, with its chatter off and its errors as ours."""
    transformers = need("transformers", extra)
    logging = transformers.utils.logging
    level, hook = logging.get_verbosity(), logging.set_tqdm_hook(_no_bar)
    logging.set_verbosity_error()
    try:
        yield transformers
    except Exception as error:  # it raises a dozen kinds, which have no common base
        cause = str(error).strip().split("\n")[0][:300]
        raise DataError(f"{name}: cannot be loaded as {what}: {cause}") from error
    finally:
        logging.set_verbosity(level)
        logging.set_tqdm_hook(hook)


def _no_bar(make: Any, args: Any, options: dict[str, Any]) -> Any:
    """Downloads have bars of their own, which stay."""
    return make(*args, **{**options, "disable": True})
