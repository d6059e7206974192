"""Each drawable thing as one SVG figure."""

from __future__ import annotations

from hps.agent import Conversation, Turn
from hps.core.network import Network
from hps.memory import Entry, Memory
from hps.scene.scene import Scene
from hps.viz.backdrop import Backdrop
from hps.viz.figures import Canvas, Figure, legend, stack, text
from hps.viz.records import entry_record, undrawable, verdict

ENTRY_VIEW = (120, 80)


def sheet(thing: object, canvas: Canvas) -> Figure:
    match thing:
        case Turn():
            stage = canvas.stage(thing.scene, thing.picture)
            return stack([_overview(stage, canvas), _turn(thing, canvas), _key(thing)])
        case Network():
            return stack([canvas.network(thing), legend()])
        case Scene():
            return _overview(canvas.stage(thing), canvas) or text("No objects.", "faint")
        case Memory():
            return _memory(thing, canvas)
        case Conversation():
            overview = _overview(canvas.stage(thing.scene, thing.picture), canvas)
            turns = [_turn(turn, canvas) for turn in thing.turns]
            memory = _memory(thing.memory, canvas) if thing.memory else None
            return stack([overview, _key(*thing.turns), *turns, memory], 28)
    raise undrawable(thing)


def entry_view(entry: Entry, canvas: Canvas) -> Figure:
    """The picture with an entry's topic lit."""
    return canvas.view(canvas.stage(entry.run.scene), entry.topic, ENTRY_VIEW)


def _overview(stage: Backdrop, canvas: Canvas) -> Figure | None:
    if stage.picture is None and not stage.objects:
        return None
    labels = stack((text(f"#{o.index} {o.label}", width=280) for o in stage.objects), 0)
    return stack([canvas.view(stage, numbered=True), labels], across=True)


def _key(*turns: Turn) -> Figure | None:
    return legend() if any(turn.trace for turn in turns) else None


def _turn(turn: Turn, canvas: Canvas) -> Figure:
    said = text(turn.utterance or "A network, run directly", "strong")
    header = stack([said, text(turn.text), text(verdict(turn), "faint")], 2)
    return stack([header, canvas.reasoning(turn)])


def _memory(memory: Memory, canvas: Canvas) -> Figure:
    rows = [text("Conversation memory" if memory else "The memory is empty.", "strong")]
    for entry in memory:
        lines = [text(f"{entry.timestep}. {entry.utterance_type}", "strong", 400)]
        for known in entry_record(entry)["objects"]:
            said = ", ".join(known["said"].values()) or "nothing said"
            look = "faint" if known["role"] == "earlier" else "plain"
            lines.append(text(f"#{known['object']} ({known['role']}): {said}", look, 400))
        rows.append(stack([entry_view(entry, canvas), stack(lines, 0)], across=True))
    return stack(rows)
