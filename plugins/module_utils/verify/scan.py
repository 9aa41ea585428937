"""Takes the inventory of a wheel: one pass over each member, on several cores."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from itertools import chain
from pathlib import Path
from threading import Event

from ..system.files import sha256_of
from .archive import CHUNK, Archive
from .dist_info import Files, RecordedHash, find_dist_info, read_metadata, read_record
from .elf import EM_CUDA, HEADER_SIZE, LinkageReader, machine_number
from .elf import MAGIC as ELF_MAGIC
from .fatbin import MAGIC as FATBIN_MAGIC
from .fatbin import cubin_image, find_fatbins, ptx_image
from .inventory import Binary, Corrupt, Fatbin, Inventory
from .mentions import MentionReader

MAX_THREADS = 4
LONG_MEMBER, CHUNKS_AHEAD = 64 * CHUNK, 4
MAX_DISTINCT_FATBINS = 2_000


class _Cancelled(Exception):
    pass


def scan_published(path: Path, sha256: str) -> Inventory:
    """Of a wheel that has the hash that its index gives. RECORD is not compared: some makers patch files after it."""
    with closing(Archive(path)) as archive:
        metadata = read_metadata(archive, find_dist_info(archive))
        return Inventory(metadata, scan_members(archive, dict.fromkeys(archive.sizes), lambda _: None), sha256)


def scan_wheel(path: Path) -> Inventory:
    with closing(Archive(path)) as archive, ThreadPoolExecutor(1) as background:
        folder = find_dist_info(archive)
        metadata = read_metadata(archive, folder)
        record = read_record(archive, folder)
        unhashed = {f"{folder}/RECORD{suffix}" for suffix in ("", ".jws", ".p7s")}
        if unlisted := archive.sizes.keys() - record.keys() - unhashed:
            raise Corrupt("record_mismatch", f"{min(unlisted)} is in the archive but not in RECORD.")
        if absent := [name for name in record.keys() - archive.sizes.keys() if record[name]]:
            raise Corrupt("record_mismatch", f"{min(absent)} is in RECORD but not in the archive.")

        def refuse(name: str) -> None:
            raise Corrupt("record_mismatch", f"{name} does not have the hash that RECORD states.")

        sha256 = background.submit(sha256_of, path)
        hashes = {name: record[name] for name in archive.sizes if name not in unhashed}
        return Inventory(metadata, scan_members(archive, hashes, refuse), sha256.result())


def scan_members(files: Files, hashes: Mapping[str, str | None], on_mismatch: Callable[[str], None]) -> list[Binary]:
    """The binaries among the members that `hashes` names. The first error stops all threads."""
    stop = Event()

    def scan(names: list[str]) -> list[Binary]:
        binaries = []
        for name in names:
            recorded = None if (stated := hashes[name]) is None else RecordedHash(name, stated)
            stream = _ahead(files.chunks(name)) if files.sizes[name] > LONG_MEMBER else files.chunks(name)
            chunks = _observed(stream, recorded.update if recorded else lambda _: None, stop)
            binary = _scan_member(files, name, chunks)
            if recorded and not recorded.matches():
                on_mismatch(name)
            if binary:
                binaries.append(binary)
        return binaries

    # Small members are mostly Python's own work, so threads that shared them would only fight over the GIL.
    small = [name for name in hashes if files.sizes[name] < CHUNK]
    batches = [small, *([name] for name in hashes if files.sizes[name] >= CHUNK)]
    batches.sort(key=lambda names: -sum(files.sizes[name] for name in names))
    pool = ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1))
    try:
        scans = [pool.submit(scan, names) for names in batches]
        return sorted(chain.from_iterable(done.result() for done in as_completed(scans)), key=lambda found: found.path)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _ahead(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A deflate stream cannot be split, but one core can inflate it while another looks at what came before."""
    with ThreadPoolExecutor(1) as helper:
        coming = deque(helper.submit(next, chunks, None) for _ in range(CHUNKS_AHEAD))
        while (chunk := coming.popleft().result()) is not None:
            coming.append(helper.submit(next, chunks, None))
            yield chunk


def _observed(chunks: Iterable[bytes], observe: Callable[[bytes], None], stop: Event | None = None) -> Iterator[bytes]:
    for chunk in chunks:
        if stop and stop.is_set():
            raise _Cancelled
        observe(chunk)
        yield chunk


def _scan_member(files: Files, name: str, chunks: Iterator[bytes]) -> Binary | None:
    """Reads `chunks` to their end, whatever they hold."""
    head = next(chunks, b"")
    size = files.sizes[name]
    is_elf = head.startswith(ELF_MAGIC)
    is_cubin = is_elf and len(head) >= HEADER_SIZE and machine_number(head) == EM_CUDA
    if is_elf and not is_cubin:
        reader, mentions = LinkageReader(size), MentionReader(name)
        fatbins = _count_fatbins(name, _observed(_observed(chain([head], chunks), reader.feed), mentions.feed), size)
        return Binary(name, reader.finish(lambda: files.chunks(name)), fatbins, sorted(mentions.found))
    if head.startswith(FATBIN_MAGIC):
        return Binary(name, None, _count_fatbins(name, chain([head], chunks), size))
    for _ in chunks:
        pass
    image = cubin_image(head) if is_cubin else ptx_image(head) if name.endswith(".ptx") else None
    return image and Binary(name, None, {Fatbin(frozenset([image])): 1})


def _count_fatbins(name: str, chunks: Iterable[bytes], size: int) -> dict[Fatbin, int]:
    counts: Counter[Fatbin] = Counter()
    for found in find_fatbins(chunks, size):
        counts[found.fatbin] += 1
        if len(counts) > MAX_DISTINCT_FATBINS:
            raise Corrupt("over_limit", f"{name} has more than {MAX_DISTINCT_FATBINS:,} different sets of targets.")
    return dict(counts)
