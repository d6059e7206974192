"""Plug-ins, and finding those that installed packages offer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from hps.core.errors import PluginError
from hps.core.primitive import Primitive, Role
from hps.grammar import Construction
from hps.primitives import BUILT_IN
from hps.scene.objects import Object, Objects

GROUP = "hps.plugins"
"""The entry-point group in which a package offers a `Plugin`."""


@dataclass(frozen=True)
class Plugin:
    """Additions to one agent. A primitive that has a built-in's name replaces it."""

    primitives: Sequence[Primitive] = ()
    words: Mapping[str, str] = field(default_factory=dict)
    """New words or phrases, each with the known phrase that it means."""
    constructions: Sequence[Construction] = ()


def with_usual_roles(primitives: Iterable[Primitive]) -> Iterator[Primitive]:
    """A new primitive that narrows one set and nothing else takes part in ellipsis as an adjective
    does, unless it names another role."""
    built_in = {each.name for each in BUILT_IN}
    for each in primitives:
        plain = isinstance(each, Primitive) and not each.role and each.name not in built_in
        given = [t for t in each.parameters.values() if t in (Object, Objects)] if plain else []
        narrows = given == [Objects] and each.result is Objects
        yield replace(each, role=Role.ADJECTIVE) if narrows else each


def find_plugin(wanted: Plugin | str) -> Plugin:
    """The plug-in itself, or the one that an installed package offers under that name."""
    if isinstance(wanted, Plugin):
        return wanted
    if not isinstance(wanted, str):
        raise PluginError("plugins is a list of hps.Plugin(primitives=[...]), or of their names")
    from importlib.metadata import entry_points

    offered = entry_points(group=GROUP)
    if wanted not in offered.names:
        names = ", ".join(sorted(offered.names)) or "none"
        raise PluginError(f"no installed package offers the plug-in {wanted!r} (offered: {names})")
    try:
        plugin = offered[wanted].load()
    except Exception as error:
        raise PluginError(f"the plug-in {wanted!r} cannot be loaded: {error!r}") from error
    if not isinstance(plugin, Plugin):
        raise PluginError(f"{offered[wanted].value} is offered as {wanted!r} but is no hps.Plugin")
    return plugin
