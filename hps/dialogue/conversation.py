"""A conversation about one picture or scene."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from hps.core.drawable import Drawable
from hps.core.errors import HpsError, NotUnderstood
from hps.core.network import Network
from hps.core.primitive import Status
from hps.dialogue.belief_revision import LEAST_ODDS, search
from hps.dialogue.freeform import free_form_turn
from hps.dialogue.readings import (
    Answer,
    Outcome,
    Reading,
    advance,
    attempt,
    suspend,
    unanswered,
    vote,
)
from hps.dialogue.turn import Turn
from hps.grammar import LONGEST
from hps.memory import Memory, Observation
from hps.nlg import replies
from hps.scene.scene import Scene
from hps.scene.trace import Step
from hps.util.files import StrPath

if TYPE_CHECKING:
    from hps.agent import Agent
    from hps.scene.scene import Picture

SURE = 0.02
"""Perception is sure when the readings that would bear a speaker out weigh less than this."""
ANSWERS_CHANGED = 0.125
"""The share of questions that a misreading of the picture changes, measured on CLEVR-Dialog."""


_SUCCESS = Status.ANSWERED, Status.NOTED
_State = tuple[list[Reading], tuple[list[Reading], list[Outcome]], int, str | None]
"""The readings, the last turn's outcomes, how many turns have succeeded, and the caption."""


class Conversation(Drawable):
    """Made by `Agent.start`. Use each conversation from one thread at a time."""

    def __init__(self, agent: Agent, scene: Scene | None, picture: Picture | None) -> None:
        self.agent, self.picture = agent, picture
        self.caption: str | None = None
        """What a free-form backend is told about the picture before the first question."""
        self.turns: list[Turn] = []
        """Every turn so far, the failed ones too."""
        self.revealed: dict[int, Answer] = {}
        """The true answers that were given, by the place of their turn."""
        self.seen = scene
        """The scene as it first looked."""
        self._undoing: list[_State] = []
        """For each turn, the state before it."""
        self._readings: list[Reading] = []
        self._trust = 1.0
        """The probability that no scene outside the readings is true and changes an answer."""
        self._history: list[tuple[Network, Answer]] = []
        """The networks that succeeded, each with its true answer if that was revealed."""
        self._latest: tuple[list[Reading], list[Outcome]] = ([], [])
        """The readings before the last turn, and its outcomes."""
        if scene is not None:
            others = (
                () if scene.certain else islice(scene.alternatives(LEAST_ODDS), agent.readings - 1)
            )
            odds = [(1.0, scene), *others]
            total = sum(weight for weight, _ in odds)
            self._readings = [Reading(weight / total, each, Memory()) for weight, each in odds]
            # The more weight the readings miss, the more faults each missed one has.
            missed = max(1 - total * scene.probability, 0.0)
            self._trust = scene.reliability * (
                1 - missed * (ANSWERS_CHANGED + (1 - ANSWERS_CHANGED) * missed)
            )

    @property
    def scene(self) -> Scene | None:
        """The likeliest reading of the picture now. None if only a free-form backend sees it."""
        return self._readings[0].scene if self._readings else None

    @property
    def memory(self) -> Memory:
        """The memory of the likeliest reading."""
        return self._readings[0].memory if self._readings else Memory()

    def say(self, utterance: str, candidates: Sequence[str] | None = None) -> Turn:
        """Make a statement, ask a question, or answer the agent's own question.

        A free-form backend that takes the question chooses among `candidates`, if there are any.
        """
        if not isinstance(utterance, str):
            raise HpsError(f"an utterance is a string, not {type(utterance).__name__}")
        before = self._state()
        try:
            if not self._readings:
                raise NotUnderstood(f"Ask about the picture, in at most {LONGEST:,} characters.")
            network, corrections, aside = self.agent.grammar.read(utterance)
            turn = self._take(network, utterance)
            if corrections or aside:
                turn.corrections, turn.aside = corrections, aside
        except NotUnderstood as error:
            turn = free_form_turn(self, utterance, candidates) or Turn(
                utterance, Status.NOT_UNDERSTOOD, None, 0.0, None, str(error)
            )
        return self._kept(turn, before)

    def run(self, network: Network) -> Turn:
        """Take a network as the next turn. One that does not type-check raises `NetworkError`."""
        if not isinstance(network, Network):
            raise HpsError(f"run takes an hps.Network, not {type(network).__name__}")
        if not self._readings:
            raise HpsError("a network needs a scene to run on, and this picture gave none")
        before = self._state()
        return self._kept(self._take(network, None), before)

    def fork(self) -> Conversation:
        """A copy that goes on independently of this one."""
        twin = copy.copy(self)
        twin.turns, twin._history = [*self.turns], [*self._history]
        twin._undoing, twin.revealed = [*self._undoing], {**self.revealed}
        return twin

    def undo(self) -> Turn:
        """Take back the last turn, as if it had not been said, and return it."""
        if not self.turns:
            raise HpsError("there is no turn to undo")
        self._readings, self._latest, succeeded, self.caption = self._undoing.pop()
        del self._history[succeeded:]
        self.revealed.pop(len(self.turns) - 1, None)
        return self.turns.pop()

    def save(self, path: StrPath) -> None:
        """Write the conversation, with its picture, to a JSON file that `Agent.load` reads."""
        from hps.dialogue.saving import save

        save(self, path)

    def restore(self, turn: Turn, revealed: Answer = None) -> Turn | None:
        """Take a saved turn as the next one. Its network runs again, but its answer stands.

        Gives the turn as it would be now, if it has a network.
        """
        before, again = self._state(), None
        if turn.network is not None and self._readings:
            again = self._take(turn.network, turn.utterance)
            turn._run, turn._revision = again._run, again._revision
            if again.status is Status.ANSWERED and revealed is None and again.answer != turn.answer:
                self._believe(turn.network, turn.answer)
        self._kept(turn, before)
        if revealed is not None:
            self.reveal(revealed)
        return again

    def _state(self) -> _State:
        return self._readings, self._latest, len(self._history), self.caption

    def _kept(self, turn: Turn, before: _State) -> Turn:
        turn.scene = turn._run.scene if turn._run else self.scene
        turn.picture = self.picture
        self.turns.append(turn)
        self._undoing.append(before)
        return turn

    def reveal(self, answer: Answer) -> None:
        """Give the true answer to the last question, for later turns to build on."""
        last = self.turns[-1] if self.turns else None
        if not last or last.status is not Status.ANSWERED or not last.network:
            raise HpsError("there is no answer to correct: the last turn did not give one")
        self._believe(last.network, answer)
        self.revealed[len(self.turns) - 1] = answer

    def _believe(self, network: Network, answer: Answer) -> None:
        before, outcomes = self._latest
        self._history[-1] = (network, answer)
        agreeing = [outcome for outcome in outcomes if outcome.answer == answer]
        if not agreeing and self.agent.conventions.trusts_speaker:
            found = search(self.agent, self.seen, network, before, 0.0, answer, self._history[:-1])
            agreeing = [outcome for outcome in found if outcome.answer == answer]
        self._readings = advance(agreeing or outcomes, answer if isinstance(answer, str) else None)

    def _take(self, network: Network, utterance: str | None) -> Turn:
        conventions, readings = self.agent.conventions, self._readings
        outcomes, failed = attempt(
            self.agent.executor, network, readings, conventions.trusts_speaker
        )
        lead = readings[0].scene
        borne_out = 1.0
        if not lead.certain:
            fitting = {outcome.reading.scene for outcome in outcomes}
            borne_out = sum(reading.weight for reading in readings if reading.scene in fitting)
            if conventions.trusts_speaker:
                weight = sum(outcome.weight for outcome in outcomes)
                if weight < 2 * SURE:
                    outcomes += search(
                        self.agent, self.seen, network, readings, weight, None, self._history
                    )
            elif borne_out < SURE:
                outcomes = []
        if not outcomes:
            assert failed and failed.failure
            if failed.failure.status is Status.NO_REFERENT and not conventions.guesses:
                self._readings = unanswered(failed, readings)
            reply = partial(replies.failure, failed)
            return Turn(utterance, failed.failure.status, None, 0.0, network, reply, failed)

        winner, share, agreeing = outcomes[0], 1.0, outcomes
        if len(outcomes) > 1:
            winner, share = vote(outcomes)
            rivals = [each for each in outcomes if each.reading.scene is winner.reading.scene]
            agreeing = [
                winner,
                *(o for o in rivals if o is not winner and o.answer == winner.answer),
            ]
            if len(agreeing) < len(rivals) and not conventions.guesses:
                return self._ask_which(network, utterance, outcomes, winner)

        self._latest = readings, outcomes
        self._history.append((network, None))
        self._readings = advance(outcomes)
        stated = type(winner.run.values[-1]) is Observation
        return Turn(
            utterance,
            _SUCCESS[stated],
            winner.answer,
            (min(borne_out, 1.0) if stated else share) * self._trust,
            network,
            partial(replies.success, agreeing),
            winner.run,
            None if lead.certain else _revision(lead, self._readings[0].scene),
        )

    def _ask_which(
        self, network: Network, utterance: str | None, outcomes: list[Outcome], winner: Outcome
    ) -> Turn:
        scene = winner.reading.scene
        self._readings = suspend(outcomes, self._readings, scene)
        pending = next(r.memory.pending for r in self._readings if r.scene is scene)
        assert pending
        question = partial(replies.which, pending.candidates)
        return Turn(utterance, Status.AMBIGUOUS, None, 0.0, network, question, winner.run)


def _revision(before: Scene, after: Scene) -> Step | None:
    """A step for the trace, if the turn changed the likeliest reading of the picture."""
    if before is after:
        return None
    inputs = {"before": [str(change) for change in before.changes]}
    return Step("revise-reading", "symbolic", inputs, [str(change) for change in after.changes])
