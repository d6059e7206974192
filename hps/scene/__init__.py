"""Worlds, scenes and their objects."""
