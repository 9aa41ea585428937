"""What a generation held when it was installed, so that any later change can be named."""

import base64
import csv
import os
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..files import read_json, sha256_of, write_json
from .generations import MARKER

SEAL = "gb10-files.json"
PACKAGE = re.compile(r"lib/[^/]+/site-packages/([^/]+)\.dist-info/RECORD")


def contents(generation: Path) -> dict[str, str]:
    """Each file's hash, and each link's target. Bytecode is left out: Python adds to it when root runs it."""

    def content_of(path: Path) -> str:
        return f"-> {path.readlink()}" if path.is_symlink() else sha256_of(path)

    paths = [
        path
        for parent, _, names in os.walk(generation)
        for path in map(Path(parent).joinpath, names)
        if path.parent.name != "__pycache__" and (path.is_symlink() or path.is_file())
    ]
    with ThreadPoolExecutor() as pool:
        found = dict(
            zip((str(path.relative_to(generation)) for path in paths), pool.map(content_of, paths), strict=True)
        )
    return {name: content for name, content in found.items() if name not in (MARKER, SEAL)}


def matches_its_wheels(generation: Path, files: dict[str, str]) -> bool:
    """Compare `contents` with each package's RECORD. If two wheels own one path, either content is right."""
    accepted = defaultdict(set)
    for record in (generation / name for name in files if PACKAGE.fullmatch(name)):
        for name, hashed, *_ in (row for row in csv.reader(record.read_text().splitlines()) if len(row) > 1):
            if hashed.startswith("sha256=") and "__pycache__" not in name:
                path = os.path.relpath(record.parent.parent / name, generation)
                accepted[path].add(hashed.removeprefix("sha256=").rstrip("="))
    return all(name in files and _as_in_record(files[name]) in hashes for name, hashes in accepted.items())


def _as_in_record(content: str) -> str:
    return "" if content.startswith("->") else base64.urlsafe_b64encode(bytes.fromhex(content)).decode().rstrip("=")


def write(generation: Path, files: dict[str, str]) -> None:
    write_json(generation / SEAL, {"files": files})


def changes(generation: Path) -> dict[str, list[str]]:
    """What differs from the seal, by kind. A package is named with its version."""
    sealed, present = read_json(generation / SEAL).get("files", {}), contents(generation)
    missing, added = sorted(sealed.keys() - present.keys()), sorted(present.keys() - sealed.keys())
    found = {
        "missing packages": [match[1] for match in map(PACKAGE.fullmatch, missing) if match],
        "added packages": [match[1] for match in map(PACKAGE.fullmatch, added) if match],
        "edited files": sorted(name for name in sealed.keys() & present.keys() if sealed[name] != present[name]),
        "missing files": missing,
        "added files": added,
    }
    return {kind: names for kind, names in found.items() if names}
