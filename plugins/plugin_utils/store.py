"""The store on the controller: the authority on what was built, chosen and locked.

Artifacts and locks never change. A pin says what a moving input meant when it was first asked for.
"""

import errno
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ..module_utils.errors import Failure
from ..module_utils.files import (
    Json,
    Unreadable,
    digest,
    is_locked,
    locked,
    read_json,
    remove,
    sha256_of,
    sync_folder,
    write_json,
)
from ..module_utils.layout import check_file_name
from ..module_utils.network import check_hash


def _read(path: Path) -> Json:
    """A damaged manifest or lock counts as absent, and so is made anew."""
    try:
        return read_json(path)
    except Unreadable:
        return {}


class Store:
    def __init__(self, path: str, run: str, relock: bool = False) -> None:
        self.path = Path(path)
        self._run = run
        self._relock = relock

    def _artifact(self, artifact: str) -> Path:
        return self.path / "artifacts" / artifact

    def _pin(self, key: str) -> Path:
        return self.path / "pins" / f"{key}.json"

    def manifest(self, artifact: str) -> Json:
        """Nothing, unless the artifact is there with all its wheels."""
        manifest = _read(self._artifact(artifact) / "manifest.json")
        whole = all((self._artifact(artifact) / wheel["file"]).is_file() for wheel in manifest.get("wheels", []))
        return manifest if whole else {}

    def manifests(self) -> list[Json]:
        """Those of all whole artifacts, newest first."""
        found = (self.manifest(path.name) for path in (self.path / "artifacts").glob("[!.]*"))
        return sorted(filter(None, found), key=lambda manifest: manifest["created"], reverse=True)

    def publish(self, manifest: Json, fetch: Callable[[Json, Path], None]) -> None:
        """Have `fetch` write each wheel, then publish them at once. The first writer wins."""
        artifact = manifest["artifact"]
        if self.manifest(artifact):
            return
        with self._staging_folder() as staging:
            for wheel in manifest["wheels"]:
                path = staging / check_file_name(wheel["file"])
                fetch(wheel, path)
                check_hash(wheel["file"], sha256_of(path), [wheel["sha256"]])
                with path.open("rb") as stream:
                    os.fsync(stream.fileno())
            write_json(staging / "manifest.json", manifest)
            with locked(self.path / "lock"):
                if not self.manifest(artifact):
                    self._set_aside(artifact)
                    staging.rename(self._artifact(artifact))
                    sync_folder(self._artifact(artifact).parent)

    @contextmanager
    def _staging_folder(self) -> Iterator[Path]:
        """Its writer holds a lock in it, so one that a killed run left is known at once."""
        folder = self.path / "artifacts"
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            with locked(self.path / "lock"):
                for left in (left for left in folder.glob(".partial-*") if not is_locked(left / "writer")):
                    remove(left)
                staging = Path(tempfile.mkdtemp(dir=folder, prefix=".partial-"))
                stack.enter_context(locked(staging / "writer"))
            try:
                (staging / "artifact").mkdir()
                yield staging / "artifact"
            finally:
                with locked(self.path / "lock"):
                    remove(staging)

    def wheel(self, artifact: str, wheel: Json) -> Path:
        """The path of a stored wheel, checked. A damaged artifact is set aside, so that the next run gets it anew."""
        path = self._artifact(artifact) / check_file_name(wheel["file"])
        if not path.is_file() or sha256_of(path) != wheel["sha256"]:
            with locked(self.path / "lock"):
                self._set_aside(artifact)
            raise Failure(
                f"The store's {wheel['file']} was damaged, and is now under {self.path / 'damaged'}.",
                "Run again: it will be fetched or built anew.",
            )
        return path

    def _set_aside(self, artifact: str) -> None:
        if self._artifact(artifact).exists():
            (self.path / "damaged").mkdir(exist_ok=True)
            self._artifact(artifact).rename(self.path / "damaged" / f"{artifact}-{time.time_ns()}")

    def lock(self, lock: str) -> Json:
        return _read(self.path / "locks" / f"{lock}.json")

    def add_lock(self, content: Json) -> str:
        lock = digest(content)
        if not self.lock(lock):
            write_json(self.path / "locks" / f"{lock}.json", {"id": lock, **content})
        return lock

    def pin(self, key: str) -> Json:
        """With `relock`, only what this run has pinned counts."""
        pin = read_json(self._pin(key))
        return {} if self._relock and pin.get("run") != self._run else pin

    def set_pin(self, key: str, value: Json, stale: Json) -> None:
        """Pin `value`, unless another writer has already replaced `stale`, which is what the caller saw."""
        self.path.mkdir(parents=True, exist_ok=True)
        with locked(self.path / "lock"):
            if self.pin(key) == stale:
                write_json(self._pin(key), {**value, "run": self._run})

    def check_writable(self) -> None:
        folder = next(folder for folder in (self.path, *self.path.parents) if folder.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise Failure(f"The store cannot be written in {folder}: {os.strerror(errno.EACCES)}.", "Set gb10_store.")
