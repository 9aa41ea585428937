"""Changes several files, or none, even if the process is killed half way.

New contents and copies of the old ones are staged in a folder at the root. Its journal exists from before the first
rename until after the last, and whoever finds one puts the old files back.
"""

import fcntl
import hashlib
import json
import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

STAGING = ".source_patch.tmp"
JOURNAL = "journal.json"


class File(NamedTuple):
    data: bytes
    mode: int


def read_file(path: Path) -> File | None:
    return File(path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) if path.is_file() else None


def digest(file: File | None) -> str | None:
    return hashlib.sha256(file.data).hexdigest() if file else None


@contextmanager
def locked(root: Path) -> Iterator[None]:
    descriptor = os.open(root, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def unfinished(root: Path) -> dict[str, Path]:
    """The files that a killed run changed, each with its old copy, which does not exist for a new file."""
    staging = root / STAGING
    if not (staging / JOURNAL).is_file():
        return {}
    return {
        name: staging / f"{index}.old"
        for index, (name, existed, written) in enumerate(json.loads((staging / JOURNAL).read_bytes()))
        if (root / name).resolve().is_relative_to(root)
        and digest(read_file(root / name)) == written  # else it was not reached, or has been replaced since
        and (staging / f"{index}.old").exists() == existed  # else it has been put back
    }


def roll_back(root: Path) -> None:
    for name, old in unfinished(root).items():
        _put(old, root / name)
    if (root / STAGING).exists():
        (root / STAGING / JOURNAL).unlink(missing_ok=True)
        shutil.rmtree(root / STAGING)


def commit(root: Path, changes: Mapping[str, File | None]) -> None:
    """Write the files, deleting those that are None."""
    staging = root / STAGING
    staging.mkdir()
    try:
        journal = []
        for index, (name, new) in enumerate(changes.items()):
            old = read_file(root / name)
            owner = (root / name if old else root).stat()
            for suffix, file in (("old", old), ("new", new)):
                if file:
                    _write(staging / f"{index}.{suffix}", file, owner)
            journal.append((name, old is not None, digest(new)))
        _write(staging / "draft", File(json.dumps(journal).encode(), 0o644), root.stat())
        (staging / "draft").replace(staging / JOURNAL)
        for index, name in enumerate(changes):
            _put(staging / f"{index}.new", root / name)
        (staging / JOURNAL).unlink()
    finally:
        roll_back(root)


def _write(path: Path, file: File, owner: os.stat_result) -> None:
    with path.open("xb") as stream:
        stream.write(file.data)
        stream.flush()
        with suppress(PermissionError):  # only root can give a file away
            os.fchown(stream.fileno(), owner.st_uid, owner.st_gid)
        os.fchmod(stream.fileno(), file.mode)
        os.fsync(stream.fileno())


def _put(staged: Path, target: Path) -> None:
    if not staged.exists():
        target.unlink(missing_ok=True)
        return
    for folder in reversed(target.parents):
        if not folder.is_dir():
            folder.mkdir()
            with suppress(PermissionError):
                os.chown(folder, folder.parent.stat().st_uid, folder.parent.stat().st_gid)
    staged.replace(target)
