"""What the tests of drawings, commands and the web demonstration share."""

import io

import numpy as np
from PIL import Image

import hps

MARKUP = "</title></text><script>alert(1)</script><img src=x onerror=alert(1)>\"'&amp; {{ 7 * 7 }}"


class Guesser:
    """A free-form backend whose answer and focus repeat what it was asked."""

    name = "guesser"

    def answer(self, picture, history, utterance):
        focus = hps.Focus(
            rounds=[("a dog on grass", 0.25), (utterance, 0.75)],
            tokens=[[("dog", 0.2), ("grass", 0.05)], [(utterance, 0.75)]],
            objects=[((0.1, 0.2, 0.5, 0.9), 0.6), (None, 0.4)],
        )
        return f"perhaps {utterance}", 0.4, focus


def photograph():
    """The bytes of a picture that is no CLEVR scene."""
    noise = np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8)
    return encoded(Image.fromarray(noise).resize((400, 300), Image.Resampling.BICUBIC))


def encoded(image, kind="PNG"):
    buffer = io.BytesIO()
    image.save(buffer, kind)
    return buffer.getvalue()
