"""From an utterance to a network. The grammar never sees the scene or the memory.

`hps.grammar.parser` is half of what there is to import, so it waits for the first agent.
"""

from hps.grammar.terms import Construction, Term, call
from hps.grammar.words import LONGEST

__all__ = ["LONGEST", "Construction", "Term", "call"]
