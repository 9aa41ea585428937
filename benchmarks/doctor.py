"""Times `gb10-wheels doctor` on a torch environment, beside `sha256sum` of its libraries and `pip check`."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from ._measure import ROUNDS, show, show_load
from .verify import measure

TOOLS = Path(sys.executable).parent
PACKAGES = ["pip", "torch==2.11.0", "torchvision==0.26.0"]


def compare(venv: Path, cache: Path, rounds: int) -> None:
    libraries = [path for path in venv.glob("lib/**/*.so*") if path.is_file() and not path.is_symlink()]
    doctor = [TOOLS / "gb10-wheels", "doctor", venv, "--gpu=GB10"]
    commands: dict[str, list[str | Path]] = {
        "doctor, first run": doctor,
        "sha256sum of the libraries": ["sha256sum", *libraries],
        "doctor, second run": doctor,
        "pip check": [venv / "bin/python", "-m", "pip", "check"],
    }
    times = []
    # The first round only fills the page cache, and compiles pip.
    for _ in range(rounds + 1):
        shutil.rmtree(cache, ignore_errors=True)
        times.append([measure(*command, cache=cache) for command in commands.values()])
    print(f"{len(libraries)} libraries, {sum(path.stat().st_size for path in libraries) / 1e9:.1f} GB")
    show("", "seconds", "CPU seconds")
    for label, runs in zip(commands, zip(*times[1:], strict=True), strict=True):
        show(label, statistics.median(run.seconds for run in runs), statistics.median(run.cpu_seconds for run in runs))
    show_load()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--venv", type=Path, help="one with pip, in place of a new one")
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    arguments = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch:
        if not (venv := arguments.venv):
            venv = Path(scratch, "venv")
            subprocess.run([TOOLS / "uv", "venv", "--quiet", "--python", sys.executable, venv], check=True)
            subprocess.run([TOOLS / "uv", "pip", "install", "--quiet", "--python", venv, *PACKAGES], check=True)
        compare(venv, Path(scratch, "cache"), arguments.rounds)


if __name__ == "__main__":
    main()
