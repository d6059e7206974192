"""The JSON API. docs/web.md describes it."""

from __future__ import annotations

import threading
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, JSONResponse
from PIL import Image
from pydantic import BaseModel, Field

from hps.agent import Agent
from hps.datasets import sample_pictures
from hps.grammar import LONGEST
from hps.util.pictures import load_picture
from hps.viz.backdrop import Backdrop
from hps.web import prompts
from hps.web.store import Hosted, Store
from hps.web.views import conversation_view, turn_view

LARGEST_KEPT = 1280
"""An upload with a longer side is scaled down to this many pixels."""
MEDIA_TYPES = {"html": "text/html", "svg": "image/svg+xml"}


class Said(BaseModel):
    utterance: str = Field(max_length=LONGEST)


def routes(agent: Agent) -> APIRouter:
    api, store, decoding = APIRouter(prefix="/api"), Store(), threading.Lock()
    samples = sample_pictures(agent.world.name or "clevr")

    @api.get("/samples")
    def list_samples() -> list[int]:
        """The numbers of the bundled pictures."""
        return list(range(len(samples)))

    @api.get("/samples/{number}")
    def get_sample(number: int) -> FileResponse:
        """A bundled picture."""
        if not 0 <= number < len(samples):
            raise HTTPException(404, f"The samples are numbered 0 to {len(samples) - 1}.")
        return FileResponse(samples[number])

    def start(source: object, caption: str | None, opening: bool) -> Response:
        with decoding:  # one at a time, as a small file may hold a huge picture
            image = Image.fromarray(load_picture(source))
            image.thumbnail((LARGEST_KEPT, LARGEST_KEPT))
        hosted = Hosted(agent.start(image, caption))
        if opening and not caption and (statement := prompts.opening(hosted.talk)):
            hosted.opening = hosted.say(statement)
        store.add(hosted)
        return JSONResponse(conversation_view(hosted), 201)

    @api.post("/conversations", status_code=201)
    async def begin(
        request: Request,
        sample: int | None = None,
        caption: Annotated[str | None, Query(max_length=LONGEST)] = None,
        opening: bool = True,
    ) -> Response:
        """Begin a conversation about a sample, or about the picture that is the request's body."""
        body = await request.body()
        if bool(body) == (sample is not None):
            raise HTTPException(400, "Send either a picture as the body, or ?sample=NUMBER.")
        source = body if sample is None else get_sample(sample).path
        return await run_in_threadpool(start, source, caption or None, opening)

    @api.get("/conversations/{key}")
    def get_conversation(key: str) -> Response:
        """The objects, the turns in brief, the memory and some questions to ask next."""
        with store.using(key) as hosted:
            return JSONResponse(conversation_view(hosted))

    @api.delete("/conversations/{key}", status_code=204, response_model=None)
    def end(key: str) -> None:
        """Forget a conversation and its picture."""
        store.remove(key)

    @api.get("/conversations/{key}/picture")
    def get_picture(key: str) -> Response:
        """The picture, as a JPEG."""
        with store.using(key) as hosted:
            return Response(Backdrop(None, hosted.talk.picture).jpeg(), media_type="image/jpeg")

    @api.get("/conversations/{key}/export.{kind}")
    def export(key: str, kind: Literal["html", "svg"]) -> Response:
        """The whole conversation as one file."""
        headers = {"Content-Disposition": f'attachment; filename="conversation.{kind}"'}
        with store.using(key) as hosted:
            drawing = hosted.talk.to_svg() if kind == "svg" else hosted.talk.to_html()
        return Response(drawing, headers=headers, media_type=MEDIA_TYPES[kind])

    @api.post("/conversations/{key}/turns", status_code=201)
    def say(key: str, said: Said) -> Response:
        """Take a turn. The reply has its trace, attention maps and drawing."""
        with store.using(key) as hosted:
            hosted.say(said.utterance)
            return JSONResponse(turn_view(hosted, len(hosted.talk.turns)), 201)

    @api.get("/conversations/{key}/turns/{number}")
    def get_turn(key: str, number: int) -> Response:
        """An earlier turn. The first is 1."""
        with store.using(key) as hosted:
            return JSONResponse(turn_view(hosted, number))

    @api.delete("/conversations/{key}/turns/last")
    def undo(key: str) -> Response:
        """Take back the last turn."""
        with store.using(key) as hosted:
            hosted.undo()
            return JSONResponse(conversation_view(hosted))

    return api
