"""From an utterance to a network. The grammar never sees the scene or the memory."""

from hps.grammar.lexicon import LONGEST
from hps.grammar.parser import Construction, Grammar, Parse
from hps.grammar.terms import Term, call

__all__ = ["LONGEST", "Construction", "Grammar", "Parse", "Term", "call"]
