"""Times `gb10-wheels verify` on TensorFlow's x86_64 wheel, beside inflating it and beside unzip with cuobjdump."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tests.support.downloads import wheel

from ._measure import ROUNDS, heading, show_pairs

BARE_READ = """
import sys, zipfile
with zipfile.ZipFile(sys.argv[1]) as archive:
    for member in archive.infolist():
        with archive.open(member) as file:
            while file.read(1 << 20):
                pass
"""
# With the verifier's own inflater, on all cores, and no look at what comes out.
INFLATE = """
import collections, concurrent.futures, os, pathlib, sys
from ansible_collections.gb10.wheels.plugins.module_utils.verify.archive import CHUNK, Archive
archive = Archive(pathlib.Path(sys.argv[1]))
names = sorted(archive.sizes, key=archive.sizes.get, reverse=True)
batches = [[name] for name in names if archive.sizes[name] >= CHUNK]
batches.insert(1, names[len(batches):])
with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
    list(pool.map(lambda batch: [collections.deque(archive.chunks(name), 0) for name in batch], batches))
"""
COMMAND = "import sys; from gb10_wheels.cli import main; sys.exit(main())"
WITHOUT_ISAL = "import sys; sys.modules['isal'] = None\n"
UNZIP_AND_DUMP = """
unzip -q "$1" -d "$3" && find "$3" -type f \\( -name '*.so' -o -name '*.so.*' \\) |
while read -r library; do "$2" --list-elf --list-ptx "$library" 2>/dev/null || true; done
"""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: bytes


def measure(*command: str | Path, cache: Path | None = None) -> Run:
    environment = {**os.environ, **({"XDG_CACHE_HOME": str(cache)} if cache else {})}
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, output)


def fatbins_seen(output: bytes) -> str:
    if output.startswith(b"{"):
        return str(sum(library["fatbins"] for library in json.loads(output)["wheels"][0]["libraries"]))
    # Each of this wheel's fatbins has one PTX entry.
    return str(len(re.findall(rb"^PTX file", output, re.MULTILINE)) or "")


def contenders(path: Path, scratch: Path) -> dict[str, Callable[[], Run]]:
    with zipfile.ZipFile(wheel("nvidia-cuda-cuobjdump==13.5.76", os.uname().machine)) as archive:
        cuobjdump = Path(archive.extract("nvidia/cu13/bin/cuobjdump", scratch))
    cuobjdump.chmod(0o755)

    def python(script: str, *options: str) -> Callable[[], Run]:
        return lambda: measure(sys.executable, "-c", script, *options, path, cache=scratch)

    def unzip_and_dump() -> Run:
        with tempfile.TemporaryDirectory(dir=scratch) as unpacked:
            return measure("sh", "-c", UNZIP_AND_DUMP, "sh", path, cuobjdump, unpacked)

    verify = ("verify", "--gpu=sm_121", "--machine=x86_64", "--json")
    python(COMMAND, *verify)()  # Fills the page cache, and the cache of scans.
    return {
        "verify": python(COMMAND, *verify, "--no-cache"),
        "only inflate": python(INFLATE),
        "verify, without isal": python(WITHOUT_ISAL + COMMAND, *verify, "--no-cache"),
        "verify, scanned before": python(COMMAND, *verify),
        "only read, with zipfile": python(BARE_READ),
        "unzip, then cuobjdump": unzip_and_dump,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    rounds = parser.parse_args().rounds
    path = wheel("tensorflow==2.21.0", "x86_64")
    print(f"{path.name}, {path.stat().st_size / 1e6:.0f} MB; {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as scratch:
        ways = contenders(path, Path(scratch))
        results = [{name: run() for name, run in ways.items()} for _ in range(rounds)]
    print(f"{f'median of {rounds}':<44}{'seconds':>8}{'range':>12}{'CPU s':>8}{'peak MB':>9}{'fatbins':>9}")
    for name in ways:
        seconds, cpu_seconds, megabytes, outputs = zip(*(result[name] for result in results), strict=True)
        spread = f"{min(seconds):.1f}-{max(seconds):.1f}"
        print(
            f"{name:<44}{statistics.median(seconds):>8.1f}{spread:>12}{statistics.median(cpu_seconds):>8.1f}"
            f"{max(megabytes):>9.0f}{fatbins_seen(outputs[0]):>9}"
        )
    heading("verify; only inflate")
    show_pairs("seconds", ((each["verify"].seconds, each["only inflate"].seconds) for each in results), 1.3)


if __name__ == "__main__":
    main()
