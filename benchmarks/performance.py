"""Reproduce the figures of docs/performance.md.

    python benchmarks/performance.py [PART...] [--data FOLDER] [--full-size]

With no part named, all run but the one of full size. Without `--data`, which names the reference
data that the tests read, the dialogs and pictures are our own.
"""

import argparse
import gc
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import hps
from hps.datasets import SAMPLES, Dialog, read_dialogs, read_scenes, sample_picture

HERE = Path(__file__).resolve().parent
PICTURE, QUESTION = str(sample_picture()), "How many cubes are there?"
FIRST_ANSWER = f"import hps; hps.Agent().start({PICTURE!r}).say({QUESTION!r}).text"

Talks = list[tuple[hps.Scene, Dialog]]


def cpu(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def launch(arguments: Sequence[object]) -> tuple[float, float]:
    """The seconds of a new Python process in an empty folder: by the clock, and of CPU."""
    with tempfile.TemporaryDirectory() as folder:
        before, started = os.times(), time.perf_counter()
        line = [sys.executable, *map(str, arguments)]
        subprocess.run(line, cwd=folder, input=QUESTION.encode(), capture_output=True, check=True)
        return time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])


def time_each(commands: dict[str, Sequence[object]], rounds: int) -> dict[str, float]:
    """Print the medians. Commands take turns, so that a busy spell slows all alike."""
    times = [{name: launch(line) for name, line in commands.items()} for _ in range(rounds)]
    medians = {}
    for name in commands:
        medians[name], used = map(statistics.median, zip(*(t[name] for t in times), strict=True))
        print(f"{name:<58} {medians[name]:6.2f} s ({used:.2f} s of CPU)")
    return medians


def start(data: Path | None) -> None:
    lines: dict[str, Sequence[object]] = {
        "Python alone": ["-c", "pass"],
        "import hps": ["-c", "import hps"],
        "hps --help": ["-m", "hps", "--help"],
        "import torch": ["-c", "import torch"],
        "a first answer from pixels": ["-c", FIRST_ANSWER],
    }
    seconds = time_each(lines, 7)
    print(f"the first answer takes {seconds[[*lines][-1]] - seconds['import torch']:.2f} s more")


def commands(data: Path | None) -> None:
    with tempfile.TemporaryDirectory() as folder:
        questions, scenes = Path(folder, "questions.json"), SAMPLES / "scenes.json"
        lone = [
            {"image_filename": entry.picture, "question": asked.question, "answer": asked.answer}
            for entry in read_dialogs(SAMPLES / "dialogs.json")
            for dialog in entry.dialogs
            for asked in dialog.rounds
            if asked.distance == "none"
        ]
        questions.write_text(json.dumps(lone), encoding="utf-8")
        if data:
            questions, scenes = data / "clevr/questions.json", data / "clevr/scenes.json"
        files = ["--questions", questions, "--scenes", scenes]
        steps = ["--renders", 50, "--detector-steps", 50, "--classifier-steps", 50]
        lines = {
            "ask, one question": ["ask", PICTURE, QUESTION],
            "chat, one question": ["chat", PICTURE],
            "bench clevr-dialog, the bundled pictures": ["bench", "clevr-dialog"],
            "bench clevr, on scenes": ["bench", "clevr", *files],
            "generate, 1 picture": ["generate", "--count", 1],
            "generate, 100 pictures": ["generate", "--count", 100],
            "train, 50 pictures and 50 steps of each network": ["train", *steps],
        }
        time_each({f"hps {name}": ["-m", "hps", *line] for name, line in lines.items()}, 3)


def talks(dialogs: Path, scenes: Path) -> Talks:
    entries = read_dialogs(dialogs)
    truths = read_scenes(scenes, [entry.picture for entry in entries])
    return [(truths[entry.picture], dialog) for entry in entries for dialog in entry.dialogs]


def own_talks(seed: int, pictures: int) -> Talks:
    import numpy as np

    from hps.worlds.clevr.generator.dialogs import generate_dialog
    from hps.worlds.clevr.generator.records import to_record
    from hps.worlds.clevr.generator.sampler import arrange

    rng, chooser, entries = np.random.default_rng(seed), random.Random(seed), []
    for number in range(pictures):
        record = to_record(arrange(rng, chooser.randint(3, 10)), (480, 320))
        dialogs = [generate_dialog(record, chooser) for _ in range(5)]
        entries.append(record | {"image_filename": f"{number}.png", "dialogs": dialogs})
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "both.json")).write_text(json.dumps(entries), encoding="utf-8")
        return talks(path, path)


def sentences(dialog: Dialog) -> list[str]:
    return [str(dialog.caption), *(asked.question for asked in dialog.rounds)]


def play(agent: hps.Agent, scripts: Sequence[tuple[hps.Scene, list[str]]]) -> None:
    for scene, script in scripts:
        chat = agent.start(scene)
        for sentence in script:
            chat.say(sentence)


def yardstick(times: int) -> None:
    """Each takes as long as NSVD's executor does on one dialog."""
    for _ in range(times):
        sum(i * i for i in range(17_000))


def dialog(data: Path | None) -> None:
    """Each timed dialog is played once, by an agent that has played only others."""
    for conventions in ("clevr-dialog", "default"):
        if data:
            names = ("dialogs_scenes_only.json", "dialogs_with_images.json")
            sets = [talks(data / "clevr" / name, data / "clevr/scenes.json") for name in names]
        else:
            sets = [own_talks(1, 500), own_talks(2, 116)]
        warm, timed = ([(scene, sentences(talk)) for scene, talk in each] for each in sets)
        agent = hps.Agent(conventions=conventions)
        play(agent, warm)
        gc.collect()  # or the timing would include a pass over the data that was just read
        ours = loop = 0.0
        for first in range(0, len(timed), 20):
            ours += cpu(partial(play, agent, block := timed[first : first + 20]))
            loop += cpu(partial(yardstick, len(block)))
        known = {sentence for _, script in warm for sentence in script}
        new = statistics.mean(s not in known for _, script in timed for s in script)
        print(
            f"{conventions} conventions: a dialog takes {1000 * ours / len(timed):.2f} ms and the"
            f" loop {1000 * loop / len(timed):.2f} ms, {loop / ours:.2f} times as long;"
            f" {new:.0%} of the sentences were new"
        )


def conversation(data: Path | None) -> None:
    """A dialog's ten questions go round, so that the tenth and the thousandth are the same."""
    agent, entries = hps.Agent(), read_dialogs(SAMPLES / "dialogs.json")
    truths = read_scenes(SAMPLES / "scenes.json")
    for source in ("scenes", "pixels"):
        tenth, last = [], []
        for name, _, (talk, *_) in entries:
            caption, *questions = sentences(talk)
            seen = (
                truths[name] if source == "scenes" else agent.start(SAMPLES / "images" / name).scene
            )
            play(agent, [(seen, [caption, *questions])])
            chat = agent.start(seen, caption)
            times = [cpu(partial(chat.say, question)) for question in questions * 100]
            tenth.append(times[9])
            last.append(times[-1])
        early, late = (1e6 * statistics.median(each) for each in (tenth, last))
        print(f"from {source}: question 10 takes {early:.0f} us, and 1,000 takes {late:.0f} us")


def script(name: str, *arguments: object) -> None:
    if not (HERE / name).exists():
        print(f"there is no {name}")
    elif subprocess.run([sys.executable, HERE / name, *map(str, arguments)]).returncode:
        sys.exit(f"{name} failed")


def perception(data: Path | None) -> None:
    script("perception_speed.py", *([data / "clevr/images"] if data else []))


def language(data: Path | None) -> None:
    names = ("questions_text_only.txt", "humans_text_only.txt")
    script("language_speed.py", *([data / "clevr" / name for name in names] if data else []))


def web(data: Path | None) -> None:
    script("web_speed.py")


def visdial(data: Path | None) -> None:
    if data:
        script("visdial_speed.py", data / "visdial/val_with_options.json")
    else:
        print("this part needs --data")


def full_size(data: Path | None) -> None:
    official = data and [
        *("--dialogs", data / "clevr/dialogs_with_images.json"),
        *("--images", data / "clevr/images"),
    ]
    script("full_size.py", "--check", *(official or []))


def main() -> None:
    usual = (start, commands, dialog, conversation, language, perception, web, visdial)
    parts = {part.__name__: part for part in (*usual, full_size)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--data", type=lambda path: Path(path).resolve())
    parser.add_argument("--full-size", action="store_true", help="add the run of full size")
    options = parser.parse_args()
    if unknown := set(options.parts) - parts.keys():
        parser.error(f"no part {unknown.pop()!r}: choose from {', '.join(parts)}")
    sys.stdout.reconfigure(line_buffering=True)
    chosen = [parts[name] for name in options.parts] or usual
    for part in dict.fromkeys([*chosen, *[full_size] * options.full_size]):
        print(f"\n== {part.__name__} ==")
        part(options.data)


if __name__ == "__main__":
    main()
