"""A wheel as a zip file that cannot be trusted. zipfile reads its directory; members are inflated here."""

import io
import os
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .inventory import Corrupt

try:
    from isal import isal_zlib
except ImportError:
    INFLATER: Any = zlib
else:
    INFLATER = isal_zlib

CHUNK = 1 << 20
MAX_MEMBERS = 500_000
MAX_DIRECTORY = 128 << 20
MAX_INFLATED = 100 << 30
# A bomb is what swells beyond this ratio by more than this many bytes, over all members.
BOMB_RATIO, BOMB_EXCESS = 100, 256 << 20

_LOCAL_HEADER = struct.Struct("<4s22xHH")
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNSAFE = "Do not install it; get the wheel from a source that you trust."


class _BoundedFile(io.FileIO):
    """zipfile takes the whole directory in one read, however long it claims to be."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > MAX_DIRECTORY:
            raise Corrupt("over_limit", f"The zip directory is larger than {MAX_DIRECTORY >> 20} MiB.", _UNSAFE)
        data = super().read(size)
        if data.count(b"PK\1\2") > MAX_MEMBERS:
            raise Corrupt("over_limit", f"The archive has more than {MAX_MEMBERS:,} members.", _UNSAFE)
        return data


class Archive:
    """Several threads may read members at once."""

    def __init__(self, path: Path) -> None:
        self._file = _BoundedFile(path)
        try:
            self._members = _checked_members(self._read_directory(), os.fstat(self._file.fileno()).st_size)
        except BaseException:
            self.close()
            raise
        self.sizes = {name: member.file_size for name, member in self._members.items()}

    def close(self) -> None:
        self._file.close()

    def chunks(self, name: str) -> Iterator[bytes]:
        member = self._members[name]
        stored = self._stored_chunks(member)
        size = crc = 0
        try:
            for chunk in _inflate(stored) if member.compress_type == zipfile.ZIP_DEFLATED else stored:
                size += len(chunk)
                if size > member.file_size:
                    break
                crc = INFLATER.crc32(chunk, crc)
                yield chunk
        except (INFLATER.error, EOFError) as error:
            raise Corrupt("damaged_member", f"{name} cannot be inflated.") from error
        if size != member.file_size:
            raise Corrupt("damaged_member", f"{name} does not have the size that the archive states.")
        if crc != member.CRC:
            raise Corrupt("damaged_member", f"{name} fails its checksum.")

    def _read_directory(self) -> list[zipfile.ZipInfo]:
        try:
            with zipfile.ZipFile(self._file) as archive:
                return archive.infolist()
        except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError, OverflowError, struct.error) as error:
            raise _not_a_zip(os.pread(self._file.fileno(), 512, 0)) from error

    def _stored_chunks(self, member: zipfile.ZipInfo) -> Iterator[bytes]:
        descriptor = self._file.fileno()
        name = member.orig_filename.encode("utf-8" if member.flag_bits & _UTF8_NAME else "cp437")
        header = os.pread(descriptor, _LOCAL_HEADER.size + len(name), member.header_offset)
        signature, name_size, extra_size = _LOCAL_HEADER.unpack_from(header.ljust(_LOCAL_HEADER.size))
        if (signature, name_size, header[_LOCAL_HEADER.size :]) != (b"PK\3\4", len(name), name):
            raise Corrupt("damaged_member", f"The header of {member.filename} disagrees with the zip directory.")
        start = member.header_offset + len(header) + extra_size
        end = start + member.compress_size
        for offset in range(start, end, CHUNK):
            yield os.pread(descriptor, min(CHUNK, end - offset), offset)


def _inflate(stored: Iterator[bytes]) -> Iterator[bytes]:
    inflater = INFLATER.decompressobj(-zlib.MAX_WBITS)
    for data in stored:
        while not inflater.eof:
            chunk = inflater.decompress(data, CHUNK)
            data = inflater.unconsumed_tail
            if chunk:
                yield chunk
            if not data and len(chunk) < CHUNK:
                break
    if not inflater.eof:
        raise EOFError


def _not_a_zip(head: bytes) -> Corrupt:
    if head.startswith(b"PK\3\4"):
        return Corrupt("not_a_zip", "The file starts as a zip archive, but its end is cut off or damaged.")
    if head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return Corrupt("not_a_zip", "The file is a web page, not a wheel.", "Download it by its direct address.")
    if head.startswith(b"version https://git-lfs"):
        return Corrupt("not_a_zip", "The file is a Git LFS pointer, not a wheel.", "Run `git lfs pull`.")
    return Corrupt("not_a_zip", "The file is not a zip archive." if head else "The file is empty.")


def _checked_members(entries: list[zipfile.ZipInfo], file_size: int) -> dict[str, zipfile.ZipInfo]:
    members: dict[str, zipfile.ZipInfo] = {}
    previous_end = 0
    for entry in sorted(entries, key=lambda entry: entry.header_offset):
        name = entry.orig_filename
        parts = name.replace("\\", "/").split("/")
        if not parts[0] or ".." in parts or name[1:2] == ":" or "\0" in name:
            raise Corrupt("unsafe_path", f"The member {name!r} would land outside the environment.", _UNSAFE)
        end = entry.header_offset + _LOCAL_HEADER.size + entry.compress_size
        if entry.header_offset < previous_end or end > file_size:
            raise Corrupt("damaged_member", f"{name} overlaps another member or lies outside the file.")
        previous_end = end
        if name.endswith("/") or (stat.S_ISDIR(entry.external_attr >> 16) and not entry.file_size):
            continue
        if entry.flag_bits & _ENCRYPTED or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            cause = f"{name} is encrypted, or compressed by a method other than deflate."
            raise Corrupt("unsupported_zip", cause, "Pack the wheel again with `wheel pack`.")
        path = normal_path(name)
        if path in members:
            raise Corrupt("duplicate_member", f"The archive holds {path} twice.", _UNSAFE)
        members[path] = entry
    if sum(max(0, entry.file_size - BOMB_RATIO * entry.compress_size) for entry in entries) > BOMB_EXCESS:
        raise Corrupt("zip_bomb", f"Members swell to over {BOMB_RATIO} times their size, as in a zip bomb.", _UNSAFE)
    if sum(entry.file_size for entry in entries) > MAX_INFLATED:
        raise Corrupt("over_limit", f"The members add up to more than {MAX_INFLATED >> 30} GiB.", _UNSAFE)
    return members


def normal_path(name: str) -> str:
    """One spelling for all that name the same file."""
    return os.path.normpath(name) if "./" in name or "//" in name else name
