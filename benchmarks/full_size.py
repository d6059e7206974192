"""Build a CLEVR-Dialog set of the official validation set's size, and time `hps bench` on it.

    python benchmarks/full_size.py [--dialogs FILE --images DIR] [--pictures 15000] [--check]

The given dialogs and pictures, by default the bundled ones, repeat under new names. hps keeps
nothing of a picture, so a repeat costs as much as a new one. A tenth of the size runs first, to
compare peak memory. `--check` also kills and resumes a run, and runs one under torchrun.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from hps.datasets import SAMPLES

VAL = 15_000
TORCHRUN = ["-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]


class Cost(NamedTuple):
    seconds: float
    cpu: float
    """Of all the processes together."""
    megabytes: float
    """The peak of the largest process."""


def build(folder: Path, dialogs: Path, images: Path, pictures: int) -> None:
    entries = json.loads(dialogs.read_bytes())
    (folder / "images").mkdir(parents=True)
    with (folder / "dialogs.json").open("w", encoding="utf-8") as file:
        for number, entry in zip(range(pictures), cycle(entries)):
            name = f"CLEVR_repeat_{number:06d}.png"
            (folder / "images" / name).symlink_to(images.resolve() / entry["image_filename"])
            renamed = entry | {"image_filename": name, "image_index": number}
            file.write((", " if number else "[") + json.dumps(renamed))
        file.write("]")


def start(folder: Path, *launcher: str) -> subprocess.Popen[bytes]:
    files = ["--dialogs", "dialogs.json", "--images", "images", "--json", "report.json"]
    return subprocess.Popen(
        [sys.executable, *launcher, "-m", "hps", "bench", "clevr-dialog", *files],
        cwd=folder,
        env=os.environ | {"XDG_CACHE_HOME": str(folder / "cache")},
        stdout=subprocess.DEVNULL,
    )


def run(folder: Path, *launcher: str) -> tuple[Cost, dict[str, Any]]:
    """What a run costs, and its report without the timings."""
    started, process = time.perf_counter(), start(folder, *launcher)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("hps bench failed")
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    cost = Cost(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, peak)
    report = json.loads((folder / "report.json").read_bytes())
    return cost, {key: value for key, value in report.items() if "second" not in key}


def check(folder: Path, plain: dict[str, Any]) -> None:
    from hps.bench.cases import CHUNK

    process, half = start(folder), plain["pictures"] / CHUNK / 2
    while len([*folder.glob("cache/hps/runs/*/*.json")]) < half and process.poll() is None:
        time.sleep(0.02)
    process.kill()
    print(f"killed halfway: exit code {process.wait()}")
    for name, launcher in (("resumed", []), ("torchrun", [*TORCHRUN, "--nproc-per-node", "2"])):
        cost, report = run(folder, *launcher)
        print(
            f"{name}: {cost.seconds:.0f} s, {'the same' if report == plain else 'ANOTHER'} report"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dialogs", type=Path, default=SAMPLES / "dialogs.json")
    parser.add_argument("--images", type=Path, default=SAMPLES / "images")
    parser.add_argument("--pictures", type=int, default=VAL)
    parser.add_argument("--check", action="store_true", help="at a tenth of the size")
    options = parser.parse_args()
    costs = []
    for pictures in (max(options.pictures // 10, 1), options.pictures):
        with tempfile.TemporaryDirectory() as scratch:
            build(folder := Path(scratch), options.dialogs, options.images, pictures)
            cost, report = run(folder)
            print(
                f"{pictures:,} pictures, {report['questions']:,} questions"
                f" in {(folder / 'dialogs.json').stat().st_size / 1e6:,.0f} MB:"
                f" {cost.seconds:.0f} s ({cost.cpu:.0f} s of CPU),"
                f" {cost.megabytes:,.0f} MB in the largest process, {report['accuracy']:.3%} right",
                flush=True,
            )
            if options.check and not costs:
                check(folder, report)
            costs.append(cost)
    print(f"ten times the dialogs: {costs[1].megabytes / costs[0].megabytes:.2f} times the memory")


if __name__ == "__main__":
    main()
