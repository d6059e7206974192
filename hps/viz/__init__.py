"""Turns, networks, scenes, memories and conversations as drawings, as JSON and as text."""

from hps.viz.documents import export, fragment, style, to_html, to_svg
from hps.viz.records import to_json
from hps.viz.terminal import to_text

__all__ = ["export", "fragment", "style", "to_html", "to_json", "to_svg", "to_text"]
