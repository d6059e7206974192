"""Tokens, the lexicon, spelling and the chart parser."""
