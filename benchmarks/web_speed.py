"""Time the web API through a real `hps serve`, and drawing from Python, in one run.

    python benchmarks/web_speed.py

A turn is the two requests that the page makes: one for the answer with its drawing, and one for
the memory and the next suggestions. A request that does no work is timed beside it.
"""

import io
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx
from PIL import Image

import hps
from hps.datasets import SAMPLES, read_dialogs, sample_picture

PICTURES = list(read_dialogs(SAMPLES / "dialogs.json"))
DIALOGS = [(n % 16, PICTURES[n % 16].dialogs[n // 16]) for n in range(20)]


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def report(what: str, times: list[float]) -> None:
    print(f"{what:<46} median {statistics.median(times):7.1f} ms, slowest {max(times):7.1f} ms")


def play(client: httpx.Client, number: int, repeats: int = 1) -> tuple[list[object], list[float]]:
    """A dialog's replies, and the time of each turn."""
    sample, dialog = DIALOGS[number]
    query = {"sample": sample, "opening": False}
    here = f"conversations/{client.post('conversations', params=query).json()['id']}"
    replies: list[object] = []

    def turn(utterance: str) -> None:
        response = client.post(f"{here}/turns", json={"utterance": utterance})
        replies.append(response.raise_for_status().json())
        client.get(here).raise_for_status().json()

    turn(dialog.caption)
    questions = [each.question for each in dialog.rounds] * repeats
    return replies, [timed(partial(turn, question)) for question in questions]


def time_server(client: httpx.Client) -> None:
    report("the first conversation", [timed(partial(client.post, "conversations?sample=0"))])
    report("a request that does no work", [timed(partial(client.get, "samples")) for _ in DIALOGS])
    alone = [play(client, number) for number in range(len(DIALOGS))]
    report("a turn with its drawing, alone", [t for _, times in alone for t in times])
    with ThreadPoolExecutor(len(DIALOGS)) as pool:
        together = list(pool.map(partial(play, client), range(len(DIALOGS))))
    report("the same, with 20 conversations at once", [t for _, times in together for t in times])
    agreeing = sum(a[0] == b[0] for a, b in zip(alone, together, strict=True))
    print(f"  {agreeing} of {len(DIALOGS)} conversations gave the same replies both ways")
    report("turns 182 to 191 of one conversation", play(client, 3, repeats=19)[1][-10:])
    for size in ((480, 320), (4200, 2800)):
        upload = io.BytesIO()
        Image.open(sample_picture(3)).resize(size).save(upload, "JPEG", quality=92)
        post = partial(client.post, "conversations", content=upload.getvalue())
        report(f"uploading {size[0]}x{size[1]}, with the opening", [timed(post) for _ in range(5)])


def time_drawing() -> None:
    chat = hps.Agent().start(sample_picture(3))
    _, dialog = DIALOGS[3]
    turns = [chat.say(text) for text in (dialog.caption, *(r.question for r in dialog.rounds))]
    report("turn.to_html()", [timed(turn.to_html) for turn in turns])
    report("turn.to_svg()", [timed(turn.to_svg) for turn in turns])
    steps = [f"?s{n + 1} = intersect(?s{n}, ?s0)" for n in range(199)]
    largest = chat.fork().run(hps.Network.parse("; ".join(["?s0 = get-context()", *steps])))
    report("turn.to_html(), 200 steps", [timed(largest.to_html) for _ in range(3)])
    while len(chat.turns) < 1000:
        chat.say(dialog.rounds[len(chat.turns) % 10].question)
    report("chat.to_html(), 1,000 turns", [timed(chat.to_html)])


def main() -> None:
    command = [sys.executable, "-m", "hps", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.findall(r"http://\S+", server.stdout.readline())[0]
            with httpx.Client(base_url=f"{address}api/", timeout=60, trust_env=False) as client:
                time_server(client)
        finally:
            server.terminate()
    time_drawing()


if __name__ == "__main__":
    main()
