import hashlib
import random
import struct
import tracemalloc
import zipfile
import zlib

import pytest
from ansible_collections.gb10.wheels.plugins.module_utils.model.errors import Failure
from ansible_collections.gb10.wheels.plugins.module_utils.verify import archive, cache, scan
from ansible_collections.gb10.wheels.plugins.module_utils.verify.api import verify_wheel
from ansible_collections.gb10.wheels.plugins.module_utils.verify.description import SPARK

from tests.support.wheel_parts import DIST_INFO, TAG, codes, elf, fatbin, make_wheel, pack, record_line, wheel_files

LIBRARY = elf(fatbin("sm_121"))
GOOD = {"k.so": LIBRARY}
RECORD = f"{DIST_INFO}/RECORD"


@pytest.fixture(params=["isal", "zlib"])
def either_inflater(request, monkeypatch):
    if request.param == "zlib":
        monkeypatch.setattr(archive, "INFLATER", zlib)
    assert request.param in archive.INFLATER.__name__


def corruption(path):
    report = verify_wheel(path, SPARK)
    assert (report.verdict, report.accepted) == ("corrupt", False)
    return report.findings[0]


def restate(path, field, value):
    """Changes a 32-bit field of the first member's entry in the zip directory."""
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"PK\1\2") + {"compressed": 20, "size": 24, "offset": 42}[field], value)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n<!DOCTYPE html>", "web page"),
        (b"version https://git-lfs", "LFS"),
        (b"\x1f\x8b", "not a zip"),
        (b"PK\3\4" + bytes(99), "cut off"),
    ],
)
def test_what_is_no_zip(tmp_path, content, cause):
    (tmp_path / "a.whl").write_bytes(content)
    assert cause in corruption(tmp_path / "a.whl").message


def test_a_cut_at_any_length(tmp_path):
    path = make_wheel(tmp_path, GOOD)
    data = path.read_bytes()
    for length in range(0, len(data), 7):
        path.write_bytes(data[:length])
        assert corruption(path).code == "not_a_zip"


def test_a_member_that_is_inflated_ahead_is_judged_alike(tmp_path, monkeypatch):
    filler = random.Random(1).randbytes(7 * archive.CHUNK)
    path = make_wheel(tmp_path, {"k.so": elf(filler + fatbin("sm_121") + filler + fatbin("sm_90"))})
    plainly = scan.scan_wheel(path)
    monkeypatch.setattr(scan, "LONG_MEMBER", archive.CHUNK)

    assert scan.scan_wheel(path) == plainly
    assert sorted(map(str, plainly.binaries[0].images)) == ["sm_121", "sm_90"]
    assert corruption(restate(path, "size", 9 * archive.CHUNK)).code == "damaged_member"


def test_a_flipped_byte_is_refused_or_changes_no_content(tmp_path, either_inflater):
    path = make_wheel(tmp_path, GOOD)
    data = path.read_bytes()
    for position in range(0, len(data), 3):
        path.write_bytes(data[:position] + bytes([data[position] ^ 0x81]) + data[position + 1 :])
        if verify_wheel(path, SPARK).verdict != "corrupt":
            with zipfile.ZipFile(path) as harmless:
                assert {name: harmless.read(name) for name in harmless.namelist()} == wheel_files(GOOD)


@pytest.mark.parametrize(
    ("field", "value"), [("size", 5), ("size", 9999), ("compressed", 5), ("compressed", 1 << 30), ("offset", 1 << 30)]
)
def test_lying_sizes(tmp_path, either_inflater, field, value):
    assert corruption(restate(make_wheel(tmp_path, GOOD), field, value)).code == "damaged_member"


@pytest.mark.parametrize("name", ["../x", "/etc/x", "a/../../x", "..\\x", "C:/x"])
def test_a_path_that_escapes(tmp_path, name):
    assert corruption(make_wheel(tmp_path, {**GOOD, name: b""})).code == "unsafe_path"


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("name", ["k.so", "./k.so"])
def test_a_duplicate_member(tmp_path, name):
    path = make_wheel(tmp_path, GOOD)
    with zipfile.ZipFile(path, "a") as again:
        again.writestr(name, LIBRARY)
    assert corruption(path).code == "duplicate_member"


def test_a_bomb_is_refused_by_its_stated_size(tmp_path):
    assert corruption(restate(make_wheel(tmp_path, GOOD), "size", 1 << 31)).code == "zip_bomb"


def test_memory_does_not_follow_a_member_whether_or_not_it_hides_its_size(tmp_path, either_inflater):
    path = make_wheel(tmp_path, {"k.so": elf(bytes(40 << 20), fatbin("sm_121"))})
    tracemalloc.start()
    try:
        assert verify_wheel(path, SPARK).verdict == "native"
        assert corruption(restate(path, "size", 1000)).code == "damaged_member"
        assert tracemalloc.get_traced_memory()[1] < 16 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(("limit", "value"), [("MAX_MEMBERS", 3), ("MAX_DIRECTORY", 100), ("MAX_INFLATED", 100)])
def test_limits(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(archive, limit, value)
    assert corruption(make_wheel(tmp_path, GOOD)).code == "over_limit"


@pytest.mark.parametrize(
    ("changes", "code"),
    [
        ({"k.so": elf(fatbin("sm_120"))}, "record_mismatch"),
        ({"k.so": None}, "record_mismatch"),
        ({"extra.py": b""}, "record_mismatch"),
        ({RECORD: None}, "bad_metadata"),
        ({f"{DIST_INFO}/METADATA": b"\xff"}, "bad_metadata"),
        ({"other-1.dist-info/METADATA": b""}, "bad_metadata"),
    ],
)
def test_contents_that_disagree_with_the_metadata(tmp_path, changes, code):
    files = {name: data for name, data in {**wheel_files(GOOD), **changes}.items() if data is not None}
    assert corruption(pack(tmp_path, files)).code == code


def test_a_wheel_named_for_another_package(tmp_path):
    assert corruption(make_wheel(tmp_path, GOOD).rename(tmp_path / f"other-1.0-{TAG}.whl")).code == "bad_metadata"


def test_a_library_that_was_cut_before_it_was_packed(tmp_path):
    assert corruption(make_wheel(tmp_path, {"k.so": LIBRARY[:-20]})).code == "damaged_elf"
    assert codes(verify_wheel(make_wheel(tmp_path, {**GOOD, "sample": LIBRARY[:-20]}), SPARK), "warning") == [
        "damaged_elf"
    ]


def test_harmless_habits_of_build_tools(tmp_path):
    files = wheel_files({**GOOD, "a,b.txt": b"", "caf\xe9.py": b""})
    hexadecimal = f"k.so,sha256={hashlib.sha256(LIBRARY).hexdigest()},\n"
    record = files[RECORD].decode().replace(record_line("k.so", LIBRARY), hexadecimal).replace("\n", "\r\n")
    path = pack(tmp_path, {"folder/": b"", **files, RECORD: record.encode("utf-8-sig")}, compression=zipfile.ZIP_STORED)
    assert verify_wheel(path, SPARK).findings == []


def test_a_missing_file_is_no_verdict(tmp_path):
    with pytest.raises(Failure, match="no file at"):
        verify_wheel(tmp_path / "absent.whl", SPARK)


def test_a_wheel_is_scanned_once(tmp_path, monkeypatch):
    path = make_wheel(tmp_path, {"k.so": elf(fatbin("compute_90"), needed=["libx.so"]), "a.fatbin": fatbin("sm_90a")})
    first = verify_wheel(path, SPARK, cache_dir=tmp_path / "cache")
    monkeypatch.delattr(cache, "scan_wheel")
    assert verify_wheel(path, SPARK, cache_dir=tmp_path / "cache") == first


def test_the_cache_vouches_for_no_other_bytes(tmp_path):
    path = pack(tmp_path, wheel_files({**GOOD, "tail": bytes(100_000)}), compression=zipfile.ZIP_STORED)
    assert verify_wheel(path, SPARK, cache_dir=tmp_path).accepted
    path.write_bytes(path.read_bytes().replace(b"compressed code!", b"compressed code?"))
    assert verify_wheel(path, SPARK, cache_dir=tmp_path).verdict == "corrupt"


def test_a_broken_cache_only_costs_time(tmp_path):
    path = make_wheel(tmp_path, GOOD)
    first = verify_wheel(path, SPARK, cache_dir=tmp_path)
    (entry,) = tmp_path.glob("*.json")
    entry.write_text('{"schema": 1, "binaries": [3]}')
    assert verify_wheel(path, SPARK, cache_dir=tmp_path) == first == verify_wheel(path, SPARK, cache_dir=entry)
