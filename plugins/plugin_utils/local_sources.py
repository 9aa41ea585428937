"""Trees and archives that the user has on the controller."""

import os
import tarfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..module_utils.errors import Failure
from ..module_utils.files import digest, locked, sha256_of

# These change while the source does not.
NOT_SOURCE = (".git", "__pycache__")


def locate(name: str, folders: Sequence[Path]) -> Path:
    candidates = list(dict.fromkeys(folder / Path(name).expanduser() for folder in folders))
    for path in candidates:
        if path.exists():
            return path.resolve()
    raise Failure(f"{name} is not on the controller.", f"Looked for {', '.join(map(str, candidates))}.")


def _entries(tree: Path) -> Iterator[tuple[str, str, bool]]:
    for parent, folders, files in os.walk(tree):
        folders[:] = [name for name in folders if name not in NOT_SOURCE]
        for path in (Path(parent, name) for name in (*folders, *files) if name not in NOT_SOURCE):
            if path.is_symlink():
                yield str(path.relative_to(tree)), str(path.readlink()), False
            elif path.is_file():
                yield str(path.relative_to(tree)), sha256_of(path), bool(path.stat().st_mode & 0o100)


def fingerprint(path: Path, scratch: Path) -> str:
    """Hash a source by its content, once for all the boxes of a run."""
    memo = scratch / f"source-{digest(str(path))}"
    with locked(memo):
        if not memo.read_text():
            memo.write_text(digest(sorted(_entries(path))) if path.is_dir() else sha256_of(path))
        return memo.read_text()


def archive_of(path: Path, scratch: Path) -> Path:
    """A tree is packed with its `.git`, from which some builds read their version."""
    if not path.is_dir():
        return path
    archive = scratch / f"source-{digest(str(path))[:12]}.tar"
    with locked(archive):
        if not archive.stat().st_size:
            with tarfile.open(archive, "w") as tar:
                tar.add(path, "source")
    return archive
