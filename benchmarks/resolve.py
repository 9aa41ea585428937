"""`resolve` for a GB10, from a local index held to 1 Gbit/s: against downloading its wheels, and against uv alone."""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ansible_collections.gb10.wheels.plugins.module_utils.model.platform import WheelTarget
from ansible_collections.gb10.wheels.plugins.module_utils.model.wheels import Lock
from ansible_collections.gb10.wheels.plugins.module_utils.system.network import Network
from ansible_collections.gb10.wheels.plugins.module_utils.wheels.foreign import dependencies, download_locked
from ansible_collections.gb10.wheels.plugins.module_utils.wheels.uv import Uv
from packaging.utils import parse_wheel_filename

from gb10_wheels import resolve
from tests.support import downloads
from tests.support.servers import Index

from ._measure import ROUNDS, heading, show, show_load, show_pairs

REQUESTS = ["torch transformers", "vllm"]
BYTES_PER_SECOND = 125e6
BIN = Path(sys.executable).parent
AT_ONCE = 8
SPARK = WheelTarget((121,), "aarch64", "3.12", "13.0", "2.39")


def one_gigabit() -> Callable[[int], None]:
    """For all connections together."""
    lock, free_at = threading.Lock(), 0.0

    def wait(size: int) -> None:
        nonlocal free_at
        with lock:
            until = free_at = max(free_at, time.monotonic() - 0.02) + size / BYTES_PER_SECOND
        time.sleep(max(0, until - time.monotonic()))

    return wait


def timed(command: Sequence[str | Path], cache: str, stdin: str = "") -> tuple[float, float]:
    """Seconds, and the MB of its largest process."""
    env, started = os.environ | {"XDG_CACHE_HOME": cache}, time.monotonic()
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
        process.stdin.write(stdin)
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command[0]} failed")
    return time.monotonic() - started, usage.ru_maxrss * 1024 / 1e6


def wheels_of(request: str) -> list[Path]:
    """From the real index, kept for the next run."""
    packages = tuple(each.package for each in resolve(request.split(), gpus="GB10").packages)
    files, folder = dependencies(Lock("", (), packages), SPARK), downloads.CACHE / "resolved"
    download_locked(Uv(BIN / "uv", folder / "uv", Network()), SPARK, files, lambda _, name: folder / name)
    return [folder / each.file for each in files]


def compare(request: str, rounds: int) -> None:
    wheels = wheels_of(request)
    with tempfile.TemporaryDirectory() as folder, Index(Path(folder, "index")) as index:
        for wheel in wheels:
            index.add(wheel)
        index.throttle, rows = one_gigabit(), []
        urls = [f"{index.url}{parse_wheel_filename(wheel.name)[0]}/{wheel.name}" for wheel in wheels]
        ours = [BIN / "gb10-wheels", "resolve", *request.split(), "--gpu=GB10", f"--index-url={index.url}"]
        curl = ["curl", "-fsS", "--no-progress-meter", "-Z", "--parallel-max", str(AT_ONCE), "--remote-name-all"]
        uv = [BIN / "uv", "pip", "compile", "-", "--quiet", "--no-config", f"--default-index={index.url}"]
        uv += [f"--python={sys.executable}", "--python-version=3.12", "--python-platform=aarch64-manylinux_2_39"]
        for _ in range(rounds):
            with tempfile.TemporaryDirectory(dir=folder) as cache:
                plain = timed([*curl, "--output-dir", cache, *urls], cache)[0]
            with tempfile.TemporaryDirectory(dir=folder) as cache:
                alone = partial(timed, uv, cache, request.replace(" ", "\n"))
                (first, memory), second = timed(ours, cache), timed(ours, cache)[0]
                warm = [alone(), alone()][1][0]
            rows.append((first, plain, memory, second, warm))
    first, plain, memory, second, warm = zip(*rows, strict=True)
    heading(f"{request}: {len(wheels)} wheels, {sum(each.stat().st_size for each in wheels) / 1e9:.1f} GB")
    show_pairs("a first resolve; curl", zip(first, plain, strict=True), 1.3)
    show("its largest process, MB", max(memory))
    show_pairs("a second resolve; uv pip compile", zip(second, warm, strict=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requests", nargs="*", default=REQUESTS)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    arguments = parser.parse_args()
    for request in arguments.requests:
        compare(request, arguments.rounds)
    show_load()
