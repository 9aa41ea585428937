"""Files that are whole or absent, even after a kill or a power cut."""

import ctypes
import fcntl
import hashlib
import json
import os
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

from ..model.errors import Failure
from ..model.records import SCHEMA, Json

T = TypeVar("T")

GIB = 1024**3
CHUNK = 1024**2


class Unreadable(Failure):
    """A record of ours is no longer JSON."""


@contextmanager
def replacing(path: Path, mode: int = 0o644, *, lasting: bool = True) -> Iterator[IO[bytes]]:
    """Give a stream whose bytes become `path` only if the block ends well. If not `lasting`, it is not flushed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=".partial-")
    try:
        with open(name, "wb", opener=lambda *_: descriptor) as stream:
            yield stream
            stream.flush()
            os.fchmod(descriptor, mode)
            if lasting:
                os.fsync(descriptor)
        Path(name).replace(path)
        if lasting:
            sync_folder(path.parent)
    finally:
        Path(name).unlink(missing_ok=True)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sync_disk(folder: Path) -> None:
    """Flush the one file system. `os.sync` would wait for every other too, such as a network mount that is gone."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        if ctypes.CDLL(None, use_errno=True).syncfs(descriptor):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(folder))
    finally:
        os.close(descriptor)


def write_text(path: Path, text: str, mode: int = 0o644) -> None:
    with replacing(path, mode) as stream:
        stream.write(text.encode())


def write_json(path: Path, data: Json, mode: int = 0o644) -> None:
    write_text(path, json.dumps({"schema": SCHEMA, **data}, indent=1, sort_keys=True) + "\n", mode)


def read_json(path: Path) -> Json:
    """Return what `write_json` wrote, or nothing if the file is absent."""
    try:
        data = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except ValueError as error:
        raise Unreadable(f"{path} is damaged: {error}.", "Move it away and run again.") from error
    if not isinstance(data, dict) or data.get("schema") != SCHEMA:
        raise Failure(f"{path} is not in format {SCHEMA}.", "If a newer gb10.wheels wrote it, upgrade this one.")
    return data


def copy_hashing(source: IO[bytes], target: IO[bytes] | None = None) -> str:
    """Read `source` to its end, into `target` if there is one, and return its sha256."""
    hasher = hashlib.sha256()
    while chunk := source.read(CHUNK):
        hasher.update(chunk)
        if target:
            target.write(chunk)
    return hasher.hexdigest()


def sha256_of(path: os.PathLike[str]) -> str:
    with Path(path).open("rb") as stream:
        return copy_hashing(stream)


def files_below(folder: os.PathLike[str], but: str = "") -> Iterator[os.DirEntry[str]]:
    """All but folders, with no link followed. Folders of the name `but` are left out."""
    for entry in list(os.scandir(folder)):
        if not entry.is_dir(follow_symlinks=False):
            yield entry
        elif entry.name != but:
            yield from files_below(entry, but)


def for_each_file(work: Callable[[os.DirEntry[str]], T], files: Sequence[os.DirEntry[str]]) -> list[T]:
    """On several cores. A small file is mostly Python's own work, over which threads would only fight."""
    with ThreadPoolExecutor() as pool:
        large = {file: pool.submit(work, file) for file in files if file.stat().st_size >= CHUNK}
        small = {file: work(file) for file in files if file not in large}
    return [large[file].result() if file in large else small[file] for file in files]


def remove(path: Path) -> None:
    """Delete a file, a link or a tree, with the read-only folders that Bazel leaves. No link is followed."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    path.chmod(path.stat().st_mode | stat.S_IRWXU)
    for parent, folders, _ in os.walk(path):
        for folder in (Path(parent, name) for name in folders):
            if not folder.is_symlink() and not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
                folder.chmod(0o700)
    shutil.rmtree(path)


def disk_usage(folder: Path) -> int:
    """In bytes, as du counts them: a file with several names once, and no link followed."""
    blocks = {}
    for parent, folders, names in os.walk(folder):
        for name in (*folders, *names):
            with suppress(FileNotFoundError):
                found = Path(parent, name).lstat()
                blocks[found.st_dev, found.st_ino] = found.st_blocks
    return 512 * sum(blocks.values())


def free_bytes(path: Path) -> int:
    """Free space on the disk that holds `path`, or that will once it exists."""
    return shutil.disk_usage(next(folder for folder in (path, *path.parents) if folder.exists())).free


def tail(path: Path, start: int = 0, limit: int = 16384) -> str:
    try:
        with path.open("rb") as stream:
            stream.seek(max(start, stream.seek(0, os.SEEK_END) - limit))
            return stream.read(limit).decode(errors="replace")
    except FileNotFoundError:
        return ""


@contextmanager
def locked(path: Path, mode: int = 0o600, *, shared: bool = False) -> Iterator[None]:
    """Wait for a lock, which the kernel releases if its holder dies."""
    path.parent.mkdir(exist_ok=True)
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT, mode)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def is_locked(path: Path, *, by_readers: bool = False) -> bool:
    """Say whether a process holds an exclusive lock on `path`, or with `by_readers` any lock."""
    try:
        with path.open("rb") as stream:
            fcntl.flock(stream, (fcntl.LOCK_EX if by_readers else fcntl.LOCK_SH) | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def trim(cache: Path, size: int) -> None:
    """Drop the least recently used files until the folder fits. Bazel touches an entry when it uses it."""
    files = [(path.lstat(), path) for parent, _, names in os.walk(cache) for path in map(Path(parent).joinpath, names)]
    excess = sum(status.st_size for status, _ in files) - size
    for status, path in sorted(files, key=lambda file: file[0].st_mtime):
        if excess <= 0:
            return
        path.unlink()
        excess -= status.st_size


def update_text(path: Path, text: str, mode: int = 0o644) -> bool:
    """Write only if it differs, so that a rerun restarts nothing."""
    if changed := not path.is_file() or path.read_text() != text:
        write_text(path, text, mode)
    return changed
