"""The worlds that hps ships. Each owns all that is particular to it, and loads when it is named."""

from importlib import import_module

from hps.core.errors import HpsError
from hps.scene.world import World

PACKAGES = {"clevr": "clevr", "mnist-dialog": "mnist", "photos": "photos"}


def named(name: str) -> World:
    if name not in PACKAGES:
        raise HpsError(f"world is {', '.join(PACKAGES)} or an hps.World, not {name!r}")
    return import_module(f"{__name__}.{PACKAGES[name]}.world").WORLD
