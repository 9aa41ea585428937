"""Seeded properties of the fatbin and ELF readers: read boundaries change nothing, and no bytes break them."""

import random
import struct

import pytest
from ansible_collections.gb10.wheels.plugins.module_utils.verify.cursor import find
from ansible_collections.gb10.wheels.plugins.module_utils.verify.elf import LinkageReader
from ansible_collections.gb10.wheels.plugins.module_utils.verify.fatbin import MAGIC, find_fatbins
from ansible_collections.gb10.wheels.plugins.module_utils.verify.inventory import Linkage
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.wheel_parts import elf, fatbin

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
targets = st.lists(st.sampled_from(["sm_90", "sm_90a", "sm_120f", "compute_121", "lto_80"]), min_size=1, max_size=4)
# Parts of the magic, and the magic as a constant in code.
filler = st.sampled_from([b"", b"\0", MAGIC[:3], MAGIC[:7] + b"x", MAGIC + b"\xff" * 9, b"\x90" * 70])
names = st.lists(st.text("abc+_.", min_size=1, max_size=30), max_size=4, unique=True)
chunk_sizes = st.integers(1, 200)
damage = st.lists(st.tuples(st.integers(0, 10_000), st.sampled_from([0, 1, 0x7F, 0xFF])), max_size=6)


def split(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def damaged(data, changes):
    result = bytearray(data)
    for position, value in changes:
        result[position % len(data)] = value
    return bytes(result)


def read_linkage(data, size):
    """The linkage, and how often the file had to be read again."""
    reopened = []
    reader = LinkageReader(len(data), window=1)
    for chunk in split(data, size):
        reader.feed(chunk)
    return reader.finish(lambda: reopened.append(1) or split(data, size)), len(reopened)


@seeded
@given(st.binary(max_size=30), st.binary(min_size=1, max_size=2), st.integers(0, 40))
def test_find_agrees_with_bytes(data, needle, start):
    assert find(data, needle, start) == data.find(needle, start)


@seeded
@given(st.lists(st.tuples(filler, targets), max_size=5), filler, chunk_sizes)
def test_every_fatbin_is_found_wherever_reads_end(parts, tail, size):
    data, expected = b"", []
    for before, listed in parts:
        expected.append((len(data + before), len(fatbin(*listed)), set(listed)))
        data += before + fatbin(*listed)
    found = find_fatbins(split(data + tail, size), len(data + tail))
    assert [(each.offset, each.size, set(map(str, each.fatbin.images))) for each in found] == expected


@seeded
@given(damage, st.integers(0, 400), chunk_sizes)
def test_damaged_fatbins_stay_inside_the_file(changes, length, size):
    data = damaged(fatbin("sm_90", "compute_90") * 2, changes)[:length]
    found = list(find_fatbins(split(data, size), len(data)))
    assert found == list(find_fatbins([data], len(data)))
    assert all(each.offset + each.size <= len(data) for each in found)


def test_a_fatbin_that_lies_about_its_size_hides_no_other():
    liar = MAGIC + struct.pack("<Q", 1 << 60) + fatbin("sm_121")[16:]
    data = liar + fatbin("sm_90")
    assert [set(map(str, each.fatbin.images)) for each in find_fatbins([data], len(data))] == [set(), {"sm_90"}]


@seeded
@given(names, names, st.dictionaries(st.sampled_from(["libc.so.6", "libm.so.6"]), names.filter(bool)), chunk_sizes)
def test_linkage_is_read_wherever_reads_end(needed, folders, versions, size):
    data = elf(needed=needed, run_path=":".join(folders), versions=versions)
    assert read_linkage(data, size) == (Linkage("aarch64", needed, folders, versions), 0)


@seeded
@given(damage, st.integers(4, 400), st.integers(20, 200))
def test_damaged_elf_files_read_the_same_wherever_reads_end(changes, length, size):
    whole = damaged(elf(needed=["libx.so"], run_path="/a", versions={"libc.so.6": ["GLIBC_2.17"]}), changes)
    for data in (whole, whole[:length]):
        assert read_linkage(data, size)[0] == read_linkage(data, 1000)[0]


@pytest.mark.parametrize(("needed", "rereads"), [(["libx.so"], 1), (["libx.so", "libc.so.6"], 0)])
def test_tables_far_from_both_ends(needed, rereads):
    noise = random.Random(1).randbytes(500_000)
    linkage, reopened = read_linkage(elf(noise, needed=needed, gap=noise), 10_000)
    assert (linkage.needed, reopened) == (needed, rereads)
