"""Scenes, networks, primitives and the executor. Nothing here imports the rest of hps."""
