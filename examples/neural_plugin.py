"""Add perception: a torch module that reads the picture through an object's attention map."""

import numpy as np
import torch

import hps
from hps.datasets import sample_picture


class Brightness(torch.nn.Module):
    """The luminance under an attention map. Any trained module can take its place."""

    def __init__(self) -> None:
        super().__init__()
        self.luminance = torch.nn.Conv2d(3, 1, 1, bias=False).requires_grad_(False)
        self.luminance.weight[0, :, 0, 0] = torch.tensor([0.299, 0.587, 0.114])

    def forward(self, picture: torch.Tensor, attention: torch.Tensor) -> torch.Tensor:
        return (self.luminance(picture) * attention).sum() / attention.sum()


model = Brightness()


@hps.primitive(kind="subsymbolic")
def brightest(objects: hps.Objects, *, scene: hps.Scene) -> hps.Objects:
    """The one of the objects that looks brightest."""
    if scene.picture is None:
        raise hps.Failure("Brightness needs a picture, and this is a scene graph.")
    picture = torch.tensor(scene.picture).permute(2, 0, 1) / 255
    seen = {o: float(model(picture, torch.tensor(np.asarray(o.attention)))) for o in objects}
    return hps.Objects(sorted(objects, key=seen.get)[-1:])


def meaning(attribute, nominal):
    return hps.call(
        "query", hps.call("unique", hps.call("brightest", nominal.objects())), attribute
    )


asking = hps.Construction('"what" ATTRIBUTE "is" "the" "brightest" nominal', meaning)
plugin = hps.Plugin(primitives=[brightest], constructions=[asking])

if __name__ == "__main__":
    chat = hps.Agent(plugins=[plugin]).start(sample_picture())
    print(chat.say("What color is the brightest thing?").explain())
    print(chat.say("And its shape?").text)
