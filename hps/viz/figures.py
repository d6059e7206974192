"""SVG figures, and the canvas that keeps what several of them share."""

from __future__ import annotations

import hashlib
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup

from hps.agent import Turn
from hps.core.network import Network
from hps.scene.objects import Attention, Object
from hps.scene.scene import Scene
from hps.viz.backdrop import Backdrop, data_url, spotlight_url
from hps.viz.graph import Card, cards_of, networks_in
from hps.viz.layout import lay_out
from hps.viz.records import Record, odds_in_words, outcome, turn_record
from hps.viz.templates import macros

if TYPE_CHECKING:
    from hps.scene.scene import Picture

RUN_CARD, BARE_CARD, THUMBNAIL = (274, 62), (184, 44), (78, 52)
MOST_BOXES = 5
MOST_ROUNDS = 12


class Figure(NamedTuple):
    width: float
    height: float
    body: Markup


def svg() -> Any:
    return macros("figures.svg")


def stack(figures: Iterable[Figure | None], gap: float = 12, across: bool = False) -> Figure:
    """Figures one below another, or side by side."""
    placed, reach, breadth = [], 0.0, 0.0
    for figure in filter(None, figures):
        placed.append(((reach, 0.0) if across else (0.0, reach), figure.body))
        reach += (figure.width if across else figure.height) + gap
        breadth = max(breadth, figure.height if across else figure.width)
    reach = max(reach - gap, 0)
    return Figure(*((reach, breadth) if across else (breadth, reach)), svg().placed(placed))


def text(words: str, look: str = "plain", width: int = 520) -> Figure:
    """A wrapped paragraph. `look` is "plain", "strong" or "faint"."""
    lines = textwrap.wrap(words, width // (9 if look == "strong" else 8))
    return Figure(width, 19 * len(lines), svg().text(lines, look))


class Canvas:
    """Draws figures. Each picture and map goes once into `shared`, under a name made of its
    content, so that drawings on one page cannot take each other's."""

    def __init__(self) -> None:
        self.shared: dict[str, Markup] = {}
        self._stages: dict[Any, Backdrop] = {}
        self._names: dict[Any, str] = {}

    def stage(self, scene: Scene | None, picture: Picture | None = None) -> Backdrop:
        key = (scene, id(picture))
        if key not in self._stages:
            self._stages[key] = Backdrop(scene, picture)
        return self._stages[key]

    def document(self, figure: Figure, title: str, margin: int = 16) -> Markup:
        """A figure as an SVG document that stands alone."""
        return svg().document(figure, title, self.shared, margin)

    def view(
        self,
        stage: Backdrop,
        lit: Sequence[Object | Attention] | None = None,
        within: tuple[float, float] = (480, 480),
        numbered: bool = False,
        boxes: Sequence[Record] = (),
    ) -> Figure:
        """The stage, dark but for what is `lit`."""
        layers = [self._backdrop(stage)]
        if lit is not None:
            key = (stage, frozenset(lit))
            if key not in self._names:
                self._share(key, svg().image(stage, spotlight_url(stage.map(lit))))
            layers.append(self._names[key])
        badges = [(o.index, *stage.badge(o)) for o in stage.objects] if numbered else []
        scale = min(within[0] / stage.width, within[1] / stage.height)
        body = svg().view(stage, scale, layers, badges, boxes)
        return Figure(stage.width * scale, stage.height * scale, body)

    def _backdrop(self, stage: Backdrop) -> str:
        key = stage if stage.picture is None else id(stage.picture)
        if key not in self._names:
            if stage.picture is None:
                self._share(key, svg().sketch(stage))
            else:
                self._share(key, svg().image(stage, data_url(stage.jpeg(), "jpeg")))
        return self._names[key]

    def _share(self, key: Any, markup: Markup) -> None:
        self._names[key] = name = "hps" + hashlib.sha256(markup.encode()).hexdigest()[:12]
        self.shared[name] = markup

    def reasoning(self, turn: Turn) -> Figure | None:
        """The network as it ran, or where a free-form backend looked, or nothing."""
        stage = self.stage(turn.scene, turn.picture)
        if turn.trace:
            return self._graph(cards_of(turn), stage)
        return self._focus(turn_record(turn)["focus"], stage) if turn.focus else None

    def network(self, network: Network) -> Figure:
        return self._graph(cards_of(network), None)

    def _graph(self, cards: list[Card], stage: Backdrop | None) -> Figure:
        size = RUN_CARD if stage else BARE_CARD
        parts, expands = [], False
        for group in networks_in(cards):
            layout = lay_out({card.number: card.feeders for card in group}, *size)
            faces = [(card, layout.corners[card.number], self._face(card, stage)) for card in group]
            parts.append((layout, faces, expands))
            expands = bool(group[-1].step and isinstance(group[-1].step.output, Network))
        width = max(layout.width for layout, _, _ in parts)
        return stack(
            Figure(
                width, layout.height + 30 * after, svg().graph(layout, faces, size, width, after)
            )
            for layout, faces, after in parts
        )

    def _face(self, card: Card, stage: Backdrop | None) -> Record | None:
        """What a card shows once it has run."""
        if not (step := card.step) or not stage:
            return None
        attended = step.attended
        odds = ", ".join(odds_in_words(step, 2))
        letters = 38 if attended is None else 25
        lines = textwrap.wrap(outcome(step), letters, max_lines=1 if odds else 2, placeholder="…")
        return {
            "text": outcome(step),
            "lines": lines,
            "odds": odds,
            "failed": step.failure is not None,
            "view": None if attended is None else self.view(stage, attended, THUMBNAIL),
        }

    def _focus(self, focus: Record, stage: Backdrop) -> Figure:
        def heaviest(records: list[Record], most: int) -> list[Record]:
            ranked = sorted(range(len(records)), key=lambda n: -records[n]["weight"])
            return [records[number] for number in sorted(ranked[:most])]

        boxes = heaviest([region for region in focus["regions"] if region["box"]], MOST_BOXES)
        rounds = heaviest(focus["rounds"], MOST_ROUNDS)
        figures = []
        if boxes and stage.picture is not None:
            figures += [text("Its weight on regions of the picture", "faint", 480)]
            figures += [self.view(stage, within=(480, 360), boxes=boxes)]
        if rounds:
            figures += [text("Its weight on earlier rounds and their words", "faint", 480)]
            figures += [Figure(480, 24 * len(rounds), svg().rounds(rounds))]
        return stack(figures, 6)


def legend() -> Figure:
    return Figure(420, 16, svg().legend())
