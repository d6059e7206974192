"""From an utterance to a network. The grammar never sees the scene or the memory."""

from hps.grammar.parser import Grammar, Parse
from hps.grammar.rules import Construction
from hps.grammar.terms import Term, call
from hps.grammar.words import LONGEST

__all__ = ["LONGEST", "Construction", "Grammar", "Parse", "Term", "call"]
