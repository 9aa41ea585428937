"""A box's copy of what is in the store. It belongs to root, and each file is named by its hash."""

import os
import pwd
import stat
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import IO

from .errors import Failure
from .files import Json, copy_hashing, replacing, sha256_of
from .layout import ACCOUNT, Layout
from .network import check_hash


def add(layout: Layout, source: IO[bytes], file: str, sha256: str) -> None:
    with replacing(layout.wheel(sha256, file)) as target:
        check_hash(file, copy_hashing(source, target), [sha256])


def receive(layout: Layout, files: Iterable[Json], uploads: Mapping[str, str]) -> None:
    """Take in those of `files` that the controller sent. `uploads` has their paths, by hash."""
    for file in (file for file in files if file["sha256"] in uploads):
        with Path(uploads[file["sha256"]]).open("rb") as source:
            add(layout, source, file["file"], file["sha256"])


def add_built(layout: Layout, path: Path, sha256: str) -> None:
    """Take in a file that a build left. It is opened with the build account's rights, wherever it points."""
    account, group, groups = pwd.getpwnam(ACCOUNT), os.getegid(), os.getgroups()
    os.setgroups([])
    os.setegid(account.pw_gid)
    os.seteuid(account.pw_uid)
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
    finally:
        os.seteuid(0)
        os.setegid(group)
        os.setgroups(groups)
    with os.fdopen(descriptor, "rb") as source:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise Failure(f"{path} is not a file.")
        add(layout, source, path.name, sha256)


def lacking(layout: Layout, files: Iterable[Json]) -> list[str]:
    """The hashes of the files that are absent or damaged."""
    hashes = []
    for file in files:
        path = layout.wheel(file["sha256"], file["file"])
        if not path.is_file() or sha256_of(path) != file["sha256"]:
            hashes.append(file["sha256"])
    return hashes
