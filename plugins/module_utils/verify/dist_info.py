"""The `.dist-info` folder of a wheel or of an installed distribution."""

import csv
import hashlib
import io
from collections.abc import Iterator, Mapping
from email.parser import HeaderParser
from itertools import islice
from typing import Protocol

from ..model.wheels import record_hash
from .archive import MAX_MEMBERS, normal_path
from .inventory import Corrupt, Metadata

_LARGEST_FILE = 128 << 20
_LONGEST_HEADERS = 2 << 20
_LONGEST_TAG = 256
_HASHES = hashlib.algorithms_guaranteed - {"md5", "sha1", "shake_128", "shake_256"}


class Files(Protocol):
    @property
    def sizes(self) -> Mapping[str, int]: ...

    def chunks(self, name: str) -> Iterator[bytes]: ...


def find_dist_info(files: Files) -> str:
    folders = {top for name in files.sizes if (top := name.partition("/")[0]).endswith(".dist-info")}
    if len(folders) != 1:
        raise Corrupt("bad_metadata", f"The archive has {len(folders)} .dist-info folders, where a wheel has one.")
    return folders.pop()


def read_metadata(files: Files, folder: str) -> Metadata:
    core, wheel = (
        HeaderParser().parsestr(_open(files, f"{folder}/{name}").read(_LONGEST_HEADERS))
        for name in ("METADATA", "WHEEL")
    )
    if not core["Name"] or not core["Version"]:
        raise Corrupt("bad_metadata", f"{folder}/METADATA states no name or no version.")
    return Metadata(
        name=core["Name"].strip(),
        version=core["Version"].strip(),
        tags=[tag.strip() for tag in wheel.get_all("Tag", []) if len(tag) < _LONGEST_TAG],
        requires=core.get_all("Requires-Dist", []),
        requires_python=core.get("Requires-Python", ""),
    )


def read_record(files: Files, folder: str) -> dict[str, str]:
    """By path, its hash as `algorithm=digest`, or nothing."""
    rows = csv.reader(islice(_open(files, f"{folder}/RECORD"), 2 * MAX_MEMBERS))
    try:
        # Some build tools do not quote a comma in a path.
        return {normal_path(",".join(row[:-2])): row[-2] for row in rows if len(row) >= 3}
    except csv.Error as error:
        raise Corrupt("bad_metadata", f"{folder}/RECORD cannot be read: {error}.") from error


class RecordedHash:
    def __init__(self, path: str, recorded: str) -> None:
        algorithm, _, self._expected = recorded.partition("=")
        if algorithm not in _HASHES:
            raise Corrupt("record_mismatch", f"RECORD has no usable hash for {path}.")
        self._hash = hashlib.new(algorithm)
        self.update = self._hash.update

    def matches(self) -> bool:
        """Padded, standard base64 and hexadecimal digests break the specification, but state the same hash."""
        expected = self._expected.rstrip("=").replace("+", "-").replace("/", "_")
        digest = self._hash.digest()
        return expected in (record_hash(digest).partition("=")[2], digest.hex())


def _open(files: Files, name: str) -> io.TextIOWrapper:
    if name not in files.sizes:
        raise Corrupt("bad_metadata", f"{name} is missing.")
    if files.sizes[name] > _LARGEST_FILE:
        raise Corrupt("over_limit", f"{name} is larger than {_LARGEST_FILE >> 20} MiB.")
    return io.TextIOWrapper(io.BytesIO(b"".join(files.chunks(name))), "utf-8-sig", errors="replace")
