"""Whole SVG and HTML documents, and the HTML of one drawing."""

from __future__ import annotations

from importlib.resources import files
from pathlib import Path
from typing import Any

from markupsafe import Markup

from hps.agent import Conversation, Turn
from hps.core.errors import HpsError
from hps.core.network import Network
from hps.memory import Memory
from hps.scene.scene import Scene
from hps.util.files import StrPath, replacing
from hps.viz.backdrop import Backdrop
from hps.viz.figures import Canvas, Figure, legend, svg
from hps.viz.records import entry_record, guessed, object_records, turn_record, undrawable
from hps.viz.sheets import entry_view, sheet
from hps.viz.templates import macros


def to_svg(thing: object) -> str:
    """One SVG document, with any picture inside it."""
    canvas = Canvas()
    return str(canvas.document(sheet(thing, canvas), type(thing).__name__))


def to_html(*things: object, title: str = "hps") -> str:
    """One page with a drawing of each thing. It loads nothing and has no script."""
    return str(_html().page(title, style(), fragment(*things)))


def style() -> Markup:
    """The `<style>` element that a page with fragments needs once. It styles nothing else."""
    sheet = (files("hps.viz") / "assets" / "drawing.css").read_text(encoding="utf-8")
    return Markup("<style>{}</style>").format(Markup(sheet))


def fragment(*things: object) -> Markup:
    """HTML to put in a page of your own, after `style()`. Its things share their pictures."""
    canvas = Canvas()
    parts = [_part(thing, canvas) for thing in things]
    return _html().fragment(svg().definitions(canvas.shared), parts)


def export(thing: object, path: StrPath) -> None:
    """Write a drawing to a file whose name ends in .svg or .html."""
    if (suffix := Path(path).suffix.lower()) not in (".svg", ".html", ".htm"):
        raise HpsError(f"{path}: a drawing's name must end in .svg or .html")
    drawing = to_svg(thing) if suffix == ".svg" else to_html(thing)
    with replacing(path) as draft:
        draft.write_text(drawing, encoding="utf-8")


def _html() -> Any:
    return macros("parts.html")


def _inline(figure: Figure | None, title: str) -> Markup | None:
    return svg().document(figure, title, {}, 2) if figure else None


def _part(thing: object, canvas: Canvas) -> Markup:
    key = _inline(legend(), "The two kinds of step")
    match thing:
        case Turn():
            stage = canvas.stage(thing.scene, thing.picture)
            return _turn(thing, canvas, key, _overview(thing.scene, stage, canvas))
        case Network():
            return _html().network(_inline(canvas.network(thing), "Network"), key, str(thing))
        case Scene():
            return _overview(thing, canvas.stage(thing), canvas)
        case Memory():
            views = [_inline(entry_view(entry, canvas), "Topic") for entry in thing]
            return _html().memory(list(zip(map(entry_record, thing), views, strict=True)))
        case Conversation():
            overview = _overview(thing.scene, canvas.stage(thing.scene, thing.picture), canvas)
            turns = [_turn(turn, canvas, key, None) for turn in thing.turns]
            memory = _part(thing.memory, canvas) if thing.memory else None
            caption = thing.caption if thing.scene is None else None
            return _html().conversation(overview, caption, turns, memory)
    raise undrawable(thing)


def _overview(scene: Scene | None, stage: Backdrop, canvas: Canvas) -> Markup:
    view = _inline(canvas.view(stage, within=(420, 420), numbered=True), "The scene")
    return _html().scene(view, object_records(scene))


def _turn(turn: Turn, canvas: Canvas, key: Markup | None, overview: Markup | None) -> Markup:
    """A turn in a conversation has no overview of its own, and starts folded."""
    drawing = _inline(canvas.reasoning(turn), "Reasoning")
    return _html().turn(turn_record(turn), guessed(turn), drawing, key, overview)
