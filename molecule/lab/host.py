"""Commands, ports and the cache on the machine that hosts the lab."""

import fcntl
import hashlib
import os
import platform
import random
import shlex
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gb10-wheels-dev/lab"
HERE = Path(__file__).parent
MACHINE = platform.machine()
IS_ROOT = os.geteuid() == 0
# Below the range of outgoing connections, so that none takes the port of a stopped box.
PORTS = range(20000, 32000)


class LabError(Exception):
    """The lab could not do what was asked."""


def run(*command: str | Path, stdin: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    try:
        result = subprocess.run(words, input=stdin, capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        raise LabError(f"{words[0]} is not installed: run `make setup`") from None
    if check and result.returncode:
        output = (result.stdout + result.stderr)[-4000:]
        raise LabError(f"exit status {result.returncode} from {shlex.join(words)}\n{output}")
    return result


def say(message: str) -> None:
    print(f"lab: {message}", file=sys.stderr, flush=True)


def run_as_root(purpose: str, *command: str | Path) -> None:
    if IS_ROOT:
        say(purpose)
        run(*command)
    else:
        with locked("sudo"):  # One prompt at a time.
            say(f"{purpose}, with sudo")
            run("sudo", "true")
        run("sudo", *command)


def digest(*inputs: object) -> str:
    """A short cache key. A path counts by its contents."""
    parts = [item.read_bytes() if isinstance(item, Path) else item for item in inputs]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


@contextmanager
def locked(name: str) -> Iterator[None]:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def cached(name: str, key: str, fill: Callable[[Path], None]) -> Path:
    """A folder that `fill` makes once for each key, however many processes ask."""
    folder = CACHE / f"{name}-{key}"
    with locked(name):
        if not folder.exists():
            partial = CACHE / f"{name}.partial"
            shutil.rmtree(partial, ignore_errors=True)
            fill(partial)
            partial.rename(folder)
    return folder


def free_port() -> int:
    for port in random.sample(PORTS, 100):
        with suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", port))
            return port
    raise LabError(f"no free loopback port from {PORTS.start} to {PORTS.stop}")
