"""Photographs, as open scene graphs: any noun, adjective, verb and preposition."""
