"""Finds NVIDIA's fatbin containers in a stream, and reads the targets of loose cubin and PTX files."""

import re
import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .cursor import Cursor
from .inventory import Corrupt, Fatbin, Image, Kind

MAGIC = struct.pack("<IHH", 0xBA55ED50, 1, 16)
MAX_HEADERS = 2_000_000

_HEADER = struct.Struct("<8xQ")
_ENTRY = struct.Struct("<H2xIQ8xHHI8xQ")
_KINDS: dict[int, Kind] = {1: "compute", 2: "sm", 8: "lto"}
_EXACT_ARCH, _FAMILY = 0x100000, 0x200000
_LARGEST_ENTRY_HEADER = 1 << 20
_MOST_TARGETS = 256
_LARGEST_EMPTY_CUBIN = 8192

_PTX_HEADER = re.compile(rb"^\s*\.version\s+(\d{1,3})\.(\d{1,3})\s.*?\.target\s+sm_(\d{2,3})([af]?)", re.M | re.S)
_PTXAS_TARGET = re.compile(rb"-arch sm_\d+([af]) ")


class Located(NamedTuple):
    offset: int
    size: int
    fatbin: Fatbin


def find_fatbins(chunks: Iterable[bytes], size: int) -> Iterator[Located]:
    """Every fatbin in a stream of `size` bytes, which is read to its end. Sections are not consulted."""
    cursor = Cursor(chunks)
    headers = 0
    while cursor.seek_to(MAGIC):
        start = cursor.position
        header = cursor.peek(_HEADER.size + _ENTRY.size)
        # The magic is also a constant in the code that reads or writes fatbins.
        if len(header) == _HEADER.size + _ENTRY.size and _is_entry(header[_HEADER.size :]):
            end = start + _HEADER.size + _HEADER.unpack_from(header)[0]
            cursor.position += _HEADER.size
            fatbin, entries = _read_entries(cursor, end) if end <= size else (Fatbin(frozenset()), 0)
            headers += entries
            yield Located(start, cursor.position - start, fatbin)
        else:
            cursor.position += len(MAGIC)
        headers += 1
        if headers > MAX_HEADERS:
            raise Corrupt("over_limit", f"A member has more than {MAX_HEADERS:,} fatbin headers.")


def _is_entry(header: bytes) -> bool:
    if len(header) < _ENTRY.size:
        return False
    kind, header_size, _, _, _, arch, _ = _ENTRY.unpack(header)
    return bool(0 < kind <= 0x100 and _ENTRY.size <= header_size <= _LARGEST_ENTRY_HEADER and arch < 1000)


def _read_entries(cursor: Cursor, end: int) -> tuple[Fatbin, int]:
    images: set[Image] = set()
    empty = True
    entries = 0
    while cursor.position < end and entries <= MAX_HEADERS:
        entries += 1
        header = cursor.peek(_ENTRY.size)
        if not _is_entry(header) or len(images) > _MOST_TARGETS:
            return Fatbin(frozenset()), entries
        number, header_size, payload_size, minor, major, arch, flags = _ENTRY.unpack(header)
        if cursor.position + header_size + payload_size > end:
            return Fatbin(frozenset()), entries
        cursor.position += header_size
        if kind := _KINDS.get(number):
            suffix = "a" if flags & _EXACT_ARCH else "f" if flags & _FAMILY else ""
            images.add(Image(kind, arch, suffix, (major, minor) if kind == "compute" else (0, 0)))
            empty = empty and payload_size <= _LARGEST_EMPTY_CUBIN and _is_empty_cubin(cursor.peek(payload_size))
        cursor.position += payload_size
    return Fatbin(frozenset(images), empty and bool(images)), entries


def _is_empty_cubin(payload: bytes) -> bool:
    # Each function has a section of its own. A compressed payload does not start as an ELF file.
    return payload.startswith(b"\x7fELF") and b".shstrtab\0" in payload and b".text." not in payload


def cubin_image(head: bytes) -> Image:
    """The target of a cubin, from its first bytes."""
    flags = int.from_bytes(head[48:52], "little")
    arch, exact = (flags >> 8 & 0xFF, flags & 0x8) if head[8] >= 8 else (flags & 0xFF, flags & 0x800)
    # CUDA 13 no longer flags the suffix, but it notes the options of ptxas.
    noted = _PTXAS_TARGET.search(head)
    return Image("sm", arch, noted[1].decode() if noted else "a" if exact else "")


def ptx_image(head: bytes) -> Image | None:
    header = _PTX_HEADER.search(head[:4096])
    return header and Image("compute", int(header[3]), header[4].decode(), (int(header[1]), int(header[2])))
