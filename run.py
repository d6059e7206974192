#!/usr/bin/env python3
"""Set up .venv beside this file if need be, and run something in it.

python3 run.py bench [OPTIONS]    hps bench clevr-dialog
python3 run.py test [OPTIONS]     pytest
python3 run.py setup              only set up, with the linters too
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
SCRIPTS = HOME / ("Scripts" if os.name == "nt" else "bin")
PYTHON = SCRIPTS / "python"
# Not "python -m hps": beside a clone named hps, that would take the clone for the package.
TASKS = {
    "bench": [str(SCRIPTS / "hps"), "bench", "clevr-dialog"],
    "test": [str(PYTHON), "-m", "pytest"],
    "setup": [str(SCRIPTS / "hps"), "--version"],
}
NEEDS = {"bench": ".", "test": ".[test]", "setup": ".[dev]"}
"""What each task installs. Each includes those before it."""


def set_up(task: str) -> None:
    """Install what a task needs, unless it or one that needs more has done so."""
    stamps = [HOME / f"installed-{name}.cfg" for name in NEEDS]
    stamp, *larger = stamps[list(NEEDS).index(task) :]
    wanted = (ROOT / "setup.cfg").read_bytes()
    if any(each.exists() and each.read_bytes() == wanted for each in (stamp, *larger)):
        return
    print(f"Installing into {HOME}. The first time, this downloads PyTorch.", file=sys.stderr)
    venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--editable", NEEDS[task]]
    if subprocess.call(install, cwd=ROOT):
        sys.exit("The installation failed; see pip's message above.")
    stamp.write_bytes(wanted)


def main() -> int:
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(__doc__)
    task, *options = sys.argv[1:]
    set_up(task)
    return subprocess.call([*TASKS[task], *options], cwd=ROOT if task == "test" else None)


if __name__ == "__main__":
    sys.exit(main())
