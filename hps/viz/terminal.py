"""A turn's reasoning as plain text."""

from __future__ import annotations

from hps.agent import Turn
from hps.viz.graph import cards_of
from hps.viz.records import explanation, guessed, odds_in_words, outcome, verdict
from hps.viz.values import clipped, percent

WIDEST_CALL = 56


def to_text(turn: Turn) -> str:
    """How the turn ended, a line for each step of its trace, and the same in plain words."""
    lines = [f"[{verdict(turn)}]"]
    ran = [(card, card.step) for card in cards_of(turn) if card.step]
    width = min(max((len(card.call) for card, _ in ran), default=0), WIDEST_CALL)
    for card, step in ran:
        lines.append(
            f"{card.number + 1:>3} {step.kind:<11} {card.call:<{width}} -> {outcome(step)}"
        )
        if step.probabilities:
            lines.append(f"{'':<18}{step.matter}: {', '.join(odds_in_words(step, 5))}")
    if guessed(turn) and turn.focus:
        lines += [f"{percent(w):>6} on {clipped(text, 80)}" for text, w in turn.focus.rounds]
    return "\n".join(lines + [f"  {line}" for line in explanation(turn)])
