"""How long a sentence takes to parse when nothing like it has been seen before.

    python benchmarks/language_speed.py [FILE...]

Each file has a question on each line. Without any, the questions are the examples of
docs/language.md. The grammar's caches are emptied before each one.
"""

import contextlib
import re
import statistics
import sys
import time
from pathlib import Path

import hps

PAGE = Path(__file__).resolve().parents[1] / "docs/language.md"


def measure(name: str, sentences: list[str]) -> None:
    agent, times, parsed = hps.Agent(), [], 0
    for sentence in sentences:
        agent.grammar.forget()
        start = time.process_time()
        with contextlib.suppress(hps.NotUnderstood):
            parsed += bool(agent.parse(sentence))
        times.append(1000 * (time.process_time() - start))
    print(
        f"{name}: {parsed} of {len(times)} parse, in {statistics.median(times):.2f} ms at the"
        f" median and {max(times):.0f} ms at worst"
    )


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        measure(path.name, path.read_text(encoding="utf-8").splitlines())
    if not sys.argv[1:]:
        dialogues = re.findall(r"`([A-Z][^`]*[.?])`", PAGE.read_text(encoding="utf-8"))
        measure(PAGE.name, [said for each in dialogues for said in each.split(" / ")])
