"""Time perception beside the networks that published systems use, in one run.

    python benchmarks/perception_speed.py [FOLDER OF PNG PICTURES] [--device cuda]

The baseline is torchvision's Mask R-CNN R50-FPN at 320x480 and ResNet-34 on seven 224-pixel
inputs, with random weights. Both sides run on one thread from PNG bytes, in CPU time.
"""

import argparse
import itertools
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from torchvision.models import resnet34
from torchvision.models.detection import maskrcnn_resnet50_fpn

import hps
from hps.datasets import SAMPLES
from hps.perception import CnnPerception
from hps.util.pictures import load_picture

ROUNDS = 5
OBJECTS = 7


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    started = clock()
    work()
    return clock() - started


def baseline() -> Callable[[bytes], None]:
    torch.manual_seed(0)
    detector = maskrcnn_resnet50_fpn(
        weights=None, weights_backbone=None, min_size=320, max_size=480
    ).eval()
    classifier = resnet34().eval()

    @torch.inference_mode()
    def see(png: bytes) -> None:
        picture = torch.from_numpy(load_picture(png)).permute(2, 0, 1) / 255
        detector([picture])
        classifier(picture[:, :224, :224].repeat(OBJECTS, 1, 1, 1))

    return see


def one_at_a_time(agent: hps.Agent, pngs: list[bytes]) -> None:
    for png in pngs:
        agent.perceive([png])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=SAMPLES / "images")
    parser.add_argument("--device", default="auto", help="for the batched figure")
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*.png"))
    pngs, threads = [path.read_bytes() for path in paths[:100]], torch.get_num_threads()

    torch.set_num_threads(1)
    contenders = {"baseline": (partial(baseline(), pngs[0]), 1)}
    for name, half in (("hps", None), ("hps, float32", False)):
        agent = hps.Agent(perception=CnnPerception(device="cpu", half=half))
        contenders[name] = (partial(one_at_a_time, agent, pngs), len(pngs))
    rounds = [  # taking turns, so that a busy spell slows all alike; the first round warms up
        {name: seconds(work) / count for name, (work, count) in contenders.items()}
        for _ in range(ROUNDS + 1)
    ][1:]
    times = {name: statistics.median(each[name] for each in rounds) for name in contenders}
    for name, taken in times.items():
        print(f"{name:<13} {taken * 1000:7.1f} ms a picture {times['baseline'] / taken:6.0f}x")

    torch.set_num_threads(threads)
    perception = CnnPerception(device=options.device)
    agent = hps.Agent(perception=perception)
    many = list(itertools.islice(itertools.cycle(paths), 2000))
    agent.perceive(many[:128])
    taken = seconds(lambda: sum(1 for _ in agent.perceive_each(many)), time.perf_counter)
    print(f"from files, {perception.device}, {threads} threads: {len(many) / taken:,.0f} a second")


if __name__ == "__main__":
    main()
