"""Drawings of turns, networks, scenes and the memory."""
