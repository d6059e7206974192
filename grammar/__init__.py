"""From an utterance to a network. The grammar never sees the scene or the memory.

`hps.grammar.parser` is half of what there is to import, so it waits for the first agent.
"""

from hps.grammar.constructions import Construction
from hps.grammar.engine.tokens import LONGEST
from hps.grammar.semantics.terms import Term, call

__all__ = ["LONGEST", "Construction", "Term", "call"]
