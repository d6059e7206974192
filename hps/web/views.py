"""The API's replies: the records of `hps.viz`, with the maps and drawings that a page needs."""

from __future__ import annotations

import inspect

from hps.viz.backdrop import Backdrop, map_url
from hps.viz.figures import Canvas
from hps.viz.records import Record, memory_records, object_records, reply_record, turn_record
from hps.web.prompts import suggestions
from hps.web.store import Hosted


def conversation_view(hosted: Hosted) -> Record:
    talk = hosted.talk
    stage, objects = Backdrop(talk.scene, talk.picture), object_records(talk.scene)
    for record, thing in zip(objects, stage.objects, strict=True):
        x, y = stage.badge(thing)
        record["badge"] = [x / stage.width, y / stage.height]
        record["attention"] = map_url(stage.map([thing]))
    return {
        "id": hosted.id,
        "perceived": talk.scene is not None,
        "objects": objects,
        "turns": [
            {**_place(hosted, number), **reply_record(turn)}
            for number, turn in enumerate(talk.turns, 1)
        ],
        "memory": memory_records(talk.memory),
        "suggestions": suggestions(talk),
    }


def turn_view(hosted: Hosted, number: int) -> Record:
    turn, canvas = hosted.turn(number), Canvas()
    record, stage = turn_record(turn), canvas.stage(turn.scene, turn.picture)
    for shown, step in zip(record["trace"], turn.trace, strict=True):
        primitive = hosted.talk.agent.primitives.get(step.primitive)
        about = (primitive and inspect.getdoc(primitive.function)) or ""
        shown["about"] = " ".join(about.split("\n\n")[0].split())
        shown["attention"] = None if step.attended is None else map_url(stage.map(step.attended))
    figure = canvas.reasoning(turn)
    drawing = str(canvas.document(figure, "The reasoning", margin=6)) if figure else None
    return {**_place(hosted, number), **record, "drawing": drawing}


def _place(hosted: Hosted, number: int) -> Record:
    turn = hosted.turn(number)
    speaker = "agent" if turn is hosted.opening else "user"
    return {"number": number, "speaker": speaker, "timestep": hosted.timesteps[turn]}
