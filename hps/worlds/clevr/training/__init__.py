"""Training the perception networks, from nothing or on a user's own pictures."""

from hps.worlds.clevr.training.recipe import FINE_TUNING, Recipe, train

__all__ = ["FINE_TUNING", "Recipe", "train"]
