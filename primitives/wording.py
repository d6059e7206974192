"""Small pieces of English that primitives word their steps with.

A primitive's `describes`, `finds`, `replies` and `explains` get the step as it ran, an
`hps.nlg.steps.WordedStep`, which can name objects and describe the sets that fed it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from hps.memory import Topic

if TYPE_CHECKING:
    from hps.nlg.steps import WordedStep

MOST_NAMED = 4
"""More objects than this are counted rather than named."""


def indefinite(phrase: str) -> str:
    return f"{'an' if phrase[0] in 'aeiou8' else 'a'} {phrase}"


def listing(items: Iterable[str], conjunction: str = "and") -> str:
    *first, last = items
    return f"{', '.join(first)} {conjunction} {last}" if first else last


def there_are(quantities: str) -> str:
    return f"there {'is' if quantities.startswith(('1 ', 'one ')) else 'are'} {quantities}"


def findings_of_inputs(step: WordedStep) -> str:
    """What the steps that feed this one found, in one clause if they are all counts."""
    clauses = list(dict.fromkeys(filter(None, (each.finding() for each in step.feeding))))
    if clauses[1:] and all(c.startswith("there ") and ", " not in c for c in clauses):
        return there_are(listing(clause.split(" ", 2)[2] for clause in clauses))
    return "; ".join(clauses)


def recalling(opening: str, always: bool = False) -> Callable[[WordedStep], str]:
    """Explains a step that reads the memory: by its objects, unless it changed nothing."""

    def explain(step: WordedStep) -> str:
        changed = isinstance(step.output, Topic) or step.output != step.given[0]
        return f"{opening} {step.names(step.output)}" if changed or always else ""

    return explain


def among_them(step: WordedStep) -> str:
    """Describes objects that the memory gave."""
    return "among them" if len(step.output or ()) < len(step.scene) else ""


def before_noun(words: str) -> Callable[[WordedStep], str]:
    return lambda step: step.before_noun(words)
