"""Putting the questions. The agent is given a picture or a scene, and the sentences: no more."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hps.agent import Agent, Conversation
from hps.bench.cache import Cache
from hps.bench.cases import Case
from hps.bench.comparison import differences
from hps.bench.tally import Mistake, Result, Tally
from hps.bench.task import Task
from hps.core.errors import HpsError
from hps.core.primitive import Status
from hps.datasets import Dialog, Round
from hps.scene.scene import Scene
from hps.util.reading import locate

CONFIDENCE_EDGES = (0.5, 0.7, 0.9, 0.99)
EXAMPLE = 5


class Reply(NamedTuple):
    """As much of a turn as a score needs."""

    answer: object
    status: str
    confidence: float
    parsed: bool


UNSEEN = Reply(None, "unreadable", 0.0, True)

GROUPINGS: dict[str, Callable[[int, Round, Reply], str]] = {
    "family": lambda number, asked, reply: asked.family,
    "round": lambda number, asked, reply: str(number),
    "distance": lambda number, asked, reply: asked.distance,
    "status": lambda number, asked, reply: reply.status,
    "confidence": lambda number, asked, reply: str(
        next((edge for edge in CONFIDENCE_EDGES if reply.confidence <= edge), 1.0)
    ),
}


class Evaluator:
    def __init__(self, task: Task, agent: Agent) -> None:
        self.task, self.agent = task, agent
        self._groupings = GROUPINGS | {"answer": lambda _, asked, __: self._kind(asked.answer)}

    def _kind(self, answer: str | int | None) -> str:
        if isinstance(answer, int) or answer in ("yes", "no"):
            return "number" if isinstance(answer, int) else "yes or no"
        return next(iter(self.agent.world.attributes_of(str(answer))), "other")

    def evaluate(self, number: int, cases: Sequence[Case], cache: Cache | None) -> Result:
        """Score a chunk, unless the cache has its result."""
        paths, machinery = [], None
        if self.task.images is not None:
            paths = [locate(self.task.images, case.picture) for case in cases]
            machinery = getattr(self.agent.perception, "machinery", None)
        started = time.perf_counter()
        page = cache and cache.page(number, paths, machinery)
        if page and (earlier := page.read()):
            return earlier
        result = Result()
        for case, seen in zip(cases, self.scenes(cases), strict=True):
            self._score(result, case, seen)
        if page:
            page.write(result)
        result.seconds = time.perf_counter() - started
        return result

    def scenes(self, cases: Sequence[Case]) -> Iterator[Scene | HpsError]:
        """What the agent has to go by in each case."""
        if (images := self.task.images) is None:
            return (scene for case in cases if (scene := case.truth(self.agent.world)) is not None)
        return self.agent.perceive_each(locate(images, case.picture) for case in cases)

    def play(self, scene: Scene, dialog: Dialog) -> Conversation:
        chat = self.agent.start(scene, dialog.caption)
        for asked in dialog.rounds:
            turn = chat.say(asked.question)
            if self.task.history == "true" and turn.status is Status.ANSWERED and turn.network:
                chat.reveal(asked.answer)
        return chat

    def _score(self, result: Result, case: Case, seen: Scene | HpsError) -> None:
        tally, scored = result.tally, []
        truth = seen if self.task.images is None else self._compare(tally, case, seen)
        for place, number, dialog in case.dialogs():
            replies = [UNSEEN] * len(dialog.rounds)
            if isinstance(seen, Scene):
                chat = self.play(seen, dialog)
                replies = _replies(chat, dialog)
                for turn in chat.turns[: EXAMPLE - len(tally.example)]:
                    tally.example.append((str(turn.utterance), turn.text))
            if self.task.keeps_answers:
                result.answers.append((place, "".join(_line(reply.answer) for reply in replies)))
            if not dialog.rounds or dialog.rounds[0].answer is None:
                continue
            scored.append(self._mark(tally, dialog, replies))
            if not all(scored[-1]):
                ideal = replies if truth is seen else None
                if isinstance(truth, Scene) and isinstance(seen, Scene) and not ideal:
                    ideal = _replies(self.play(truth, dialog), dialog)
                tally.errors += _mistakes(case.picture, number, dialog, replies, ideal)
        tally.add_picture(scored)

    def _compare(self, tally: Tally, case: Case, seen: Scene | HpsError) -> Scene | None:
        """Note what went wrong in seeing a picture, and give its true scene if there is one."""
        truth = case.truth(self.agent.world)
        if isinstance(seen, HpsError):
            path = locate(self.task.images or "", case.picture)
            tally.unreadable[case.picture] = str(seen).removeprefix(f"{path}: ")
        if truth is not None:
            tally.misread = tally.misread or {}
            if isinstance(seen, HpsError):
                tally.misread[case.picture] = [tally.unreadable[case.picture]]
            elif faults := differences(seen, truth):
                tally.misread[case.picture] = faults
        return truth

    def _mark(self, tally: Tally, dialog: Dialog, replies: list[Reply]) -> list[bool]:
        marks = []
        for number, (asked, reply) in enumerate(zip(dialog.rounds, replies, strict=True), 1):
            marks.append(reply.answer == asked.answer)
            for grouping in self.task.groupings:
                key = self._groupings[grouping](number, asked, reply)
                tally.add_to_group(grouping, key, 1, marks[-1], reply.confidence)
        return marks


def _replies(chat: Conversation, dialog: Dialog) -> list[Reply]:
    """A reply for each question. A list of one value counts as that value."""
    replies, parsed = [], True
    for turn in chat.turns:
        parsed &= turn.network is not None
        answer = turn.answer
        plain = answer[0] if isinstance(answer, list) and len(answer) == 1 else answer
        replies.append(Reply(plain, turn.status.value, turn.confidence, parsed))
    return replies[dialog.caption is not None :]


def _line(answer: object) -> str:
    values = answer if isinstance(answer, list) else [answer] * (answer is not None)
    return " ".join(", ".join(map(str, values)).split()) + "\n"


def _mistakes(
    picture: str, number: int, dialog: Dialog, replies: list[Reply], ideal: list[Reply] | None
) -> Iterator[Mistake]:
    """The wrong answers and their causes. `ideal` is the same dialog on the true scene."""
    for n, ((question, expected, _, _), reply) in enumerate(
        zip(dialog.rounds, replies, strict=True)
    ):
        if expected is None or reply.answer == expected:
            continue
        cause = "reasoning" if ideal else None
        if reply is UNSEEN:
            cause = "picture"
        elif ideal and ideal[n].answer == expected:
            cause = "perception"
        elif not reply.parsed:
            cause = "parsing"
        answer, status, confidence, _ = reply
        yield Mistake(picture, number, n + 1, question, expected, answer, status, confidence, cause)
