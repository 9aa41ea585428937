"""What a generation held when it was installed, so that any later change can be named."""

import csv
import os
import re
import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from ..model.errors import Failure
from ..model.wheels import record_hash
from ..system.files import files_below, for_each_file, read_json, sha256_of, write_json
from .generations import MARKER

SEAL = "gb10-files.json"
FORK, FORK_TARGET = "bin/gb10-fork", "../../../../bin/gb10-fork"
# These need no seal. Those of 0.1.0 lack the first, and have a script in the place of the second.
LINKS = {"lib64": "-> lib", FORK: f"-> {FORK_TARGET}"}
BYTECODE = "__pycache__"
NAMES_SHOWN = 10
PACKAGE = re.compile(r"lib/[^/]+/site-packages/([^/]+)\.dist-info/RECORD")


def contents(generation: Path, sealed: Mapping[str, str] = {}, since: float = 0) -> dict[str, str]:
    """Each file's hash, and each link's target. A file that has not been touched `since` is taken to be as `sealed`."""
    found, unknown = {}, {}
    # Python adds to the bytecode when root runs it.
    for entry in files_below(generation, but=BYTECODE):
        name = entry.path[len(str(generation)) + 1 :]
        if entry.is_symlink():
            found[name] = f"-> {Path(entry).readlink()}"
        elif name in sealed and entry.stat().st_ctime < since:
            found[name] = sealed[name]
        elif entry.is_file():
            unknown[name] = entry
    found |= zip(unknown, for_each_file(sha256_of, list(unknown.values())), strict=True)
    return {name: what for name, what in found.items() if name not in (MARKER, SEAL)}


def recorded(generation: Path) -> dict[str, set[str]]:
    """By path, the hashes that the packages' RECORDs state. If two wheels own one path, either content is right."""
    accepted = defaultdict(set)
    for record in generation.glob("lib/*/site-packages/*.dist-info/RECORD"):
        packages = record.parent.parent.relative_to(generation)
        for name, hashed, *_ in (row for row in csv.reader(record.read_text().splitlines()) if len(row) > 1):
            if hashed.startswith("sha256=") and BYTECODE not in name:
                accepted[os.path.normpath(f"{packages}/{name}")].add(hashed.rstrip("="))
    return dict(accepted)


def are_as_recorded(files: Mapping[str, str], accepted: Mapping[str, set[str]]) -> bool:
    hashes = {name: record_hash(bytes.fromhex(what)) for name, what in files.items() if not what.startswith("->")}
    return all(hashes.get(name) in stated for name, stated in accepted.items())


def write(generation: Path, files: dict[str, str]) -> None:
    write_json(generation / SEAL, {"files": files})


def changes(generation: Path, *, thorough: bool = True) -> dict[str, list[str]]:
    """What differs from the seal, by kind. Unless it is thorough, only files newer than the seal are read."""
    seal = generation / SEAL
    sealed = read_json(seal).get("files", {})
    present = contents(generation, sealed, seal.stat().st_mtime if sealed and not thorough else 0)
    for name, _ in LINKS.items() & present.items():
        sealed[name] = present[name]
    missing, added = sorted(sealed.keys() - present.keys()), sorted(present.keys() - sealed.keys())
    found = {
        "missing packages": [match[1] for match in map(PACKAGE.fullmatch, missing) if match],
        "added packages": [match[1] for match in map(PACKAGE.fullmatch, added) if match],
        "edited files": sorted(name for name in sealed.keys() & present.keys() if sealed[name] != present[name]),
        "missing files": missing,
        "added files": added,
    }
    return {kind: names for kind, names in found.items() if names}


def check(generation: Path, *, thorough: bool) -> None:
    if found := changes(generation, thorough=thorough):
        raise Failure(
            f"{generation} is not as it was installed.",
            "Run the site playbook, which installs it anew. For packages of your own, use gb10-fork --layer.",
            detail="\n".join(
                f"{kind} ({len(names)}): {', '.join(names[:NAMES_SHOWN])}" for kind, names in found.items()
            ),
        )


def renew(generation: Path, *, thorough: bool) -> None:
    """A check, after which no file that it has read needs to be read again."""
    # File times lag behind the clock by a tick.
    started, seal = time.time() - 1, generation / SEAL
    check(generation, thorough=thorough)
    os.utime(seal, (started, max(started, seal.stat().st_mtime)))
