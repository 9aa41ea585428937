"""Real wheels from the package index, downloaded once and kept outside the repository."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gb10-wheels-dev"
NEWEST_GLIBC_MINOR = 39


def cached_folder(name, fill):
    """The folder `name` of the cache. `fill(folder)` makes it once, however many processes ask."""
    folder = CACHE / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with Path(f"{folder}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            fill(partial)
            partial.rename(folder)
    return folder


def pip(*arguments):
    result = subprocess.run([sys.executable, "-m", "pip", *map(str, arguments)], capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"pip {arguments[0]} failed:\n{result.stdout}{result.stderr}")


def wheel(requirement, machine="aarch64", python="3.12") -> Path:
    """The wheel that a pinned `requirement` names for that CPU and Python, without its dependencies."""
    # pip matches a manylinux tag exactly, so each is named.
    policies = [f"manylinux_2_{minor}" for minor in range(NEWEST_GLIBC_MINOR, 4, -1)] + ["manylinux2014"]
    options = [f"--platform={policy}_{machine}" for policy in policies]
    options += [f"--python-version={python}", "--no-deps", "--only-binary=:all:", "--no-cache-dir"]

    name = re.sub(r"[^\w.]+", "-", f"{requirement} {machine} {python}")
    folder = cached_folder(f"wheels/{name}", lambda into: pip("download", *options, "--dest", into, requirement))
    (path,) = folder.glob("*.whl")
    return path
