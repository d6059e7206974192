"""The MNIST Dialog world, from its parts."""

from __future__ import annotations

from hps.core.protocols import Perception
from hps.scene.geometry import ImagePlane
from hps.scene.world import World
from hps.util.files import StrPath
from hps.worlds.mnist.constants import ATTRIBUTES, COUNTS
from hps.worlds.mnist.conventions import MNIST_DIALOG

LEXICON = """
color = colour
colors = colours
colored = coloured

color: colored; ink color
background color: background; backdrop
background colors: backgrounds
in: on
violet: purple
silver: gray; grey
salmon: pink
stroke: stroked; outlined; outline
NOUN(): cell; numeral; number
NOUNS(): cells; numerals; numbers
""" + "".join(
    f"NOUN(number, {n}): {word}\nNOUNS(number, {n}): {word}s; {word}es\n"
    for n, word in enumerate(COUNTS[:10])
    if word != "one"
)


class DigitWorld(World):
    def adjective(self, attribute: str, value: str) -> str:
        return f"{value}-background" if attribute == "background color" else value


def load_perception(weights: StrPath | None, device: str) -> Perception:
    from hps.worlds.mnist.perception import GridPerception

    return GridPerception(WORLD, weights, device)


WORLD = DigitWorld(
    ATTRIBUTES,
    thing="digit",
    geometry=ImagePlane(near=0.3, tie=0.1, adjacent=True),  # cells are 0.25 apart
    lexicon=LEXICON,
    conventions=[MNIST_DIALOG],
    perception=load_perception,
    pictures="an MNIST Dialog picture",
    name="mnist-dialog",
)
