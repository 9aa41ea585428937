"""The copy of a built wheel that an index gets. Its name is no other build's, and only its metadata differs."""

import copy
import csv
import hashlib
import io
import re
import struct
import zipfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import InvalidVersion, Version

from ...module_utils.model.wheels import Release, Wheel, record_hash
from ...module_utils.system.files import CHUNK
from ..planning.orders import label_of
from ..store.records import Manifest

# A member's own header: all before the lengths of its name and of its extra field.
LOCAL_HEADER = struct.Struct("<26xHH")
SIZES_FOLLOW = 0x8
EXACT_PIN = re.compile(r"(?mi)^(Requires-Dist:\s*([\w.-]+)[^;\n]*?)(===?)\s*([\w.!+-]+)")


@dataclass(frozen=True)
class Labelled:
    artifact: str
    stored: Wheel
    was: Version
    version: Version
    # The build tag. Of two wheels with one version, installers take the one whose tag starts with the higher number.
    build: str

    @property
    def stem(self) -> str:
        return f"{canonicalize_name(self.stored.name).replace('-', '_')}-{self.version}"

    @property
    def file(self) -> str:
        return "-".join([self.stem, self.build, *self.stored.file.split("-")[-3:]])


def labelled(manifest: Manifest, wheel: Wheel, bases: Collection[str], against: Sequence[Wheel] = ()) -> Labelled:
    """`bases` are the packages that others are compiled against, and `against` the stored wheels that its build had."""
    was = version = parse_wheel_filename(wheel.file)[1]
    if f".{label_of(manifest.platform, {})}." not in f".{was.local}.":
        beside = {each.name: Release.of(each).version for each in against}
        beside |= manifest.build.packages if manifest.build else {}
        label = label_of(
            manifest.platform, {name: beside[name].partition("+")[0] for name in sorted(beside) if name in bases}
        )
        version = Version(f"{was}{'.' if was.local else '+'}{label}")
    moment = re.sub(r"\D", "", manifest.created)[:14] or "0"
    return Labelled(manifest.artifact, wheel, was, version, f"{moment}_{wheel.sha256[:8]}")


def write(wheel: Labelled, source: Path, folder: Path, fellows: Sequence[Labelled]) -> Path:
    """The same bytes on any machine, since nothing is compressed anew. Its pins of `fellows` follow their labels."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target := folder / wheel.file, "w") as new:
        (info,) = {top for name in old.namelist() if (top := name.partition("/")[0]).endswith(".dist-info")}

        def moved(path: str) -> str:
            return re.sub(r"^[^/]+(?=\.(dist-info|data)/)", wheel.stem, path)

        def text(name: str) -> str:
            return old.read(f"{info}/{name}").decode(errors="surrogateescape").replace("\r\n", "\n")

        fields = re.sub(r"(?mi)^Build:.*\n?", "", text("WHEEL")).strip()
        texts = {"METADATA": _metadata(text("METADATA"), wheel, fellows), "WHEEL": f"{fields}\nBuild: {wheel.build}\n"}
        written = {f"{info}/{name}": each.encode(errors="surrogateescape") for name, each in texts.items()}
        # A signature of the old RECORD would be false.
        left_out = {*written, *(f"{info}/RECORD{suffix}" for suffix in ("", ".jws", ".p7s"))}
        listed = ([",".join(row[:-2]), *row[-2:]] for row in csv.reader(io.StringIO(text("RECORD"))) if row)
        rows = [row for row in listed if row[0] not in left_out]
        rows += [[path, _hash(data), str(len(data))] for path, data in written.items()] + [[f"{info}/RECORD", "", ""]]
        csv.writer(record := io.StringIO(), lineterminator="\n").writerows([moved(row[0]), *row[1:]] for row in rows)
        written[f"{info}/RECORD"] = record.getvalue().encode(errors="surrogateescape")
        for member in (member for member in old.infolist() if member.filename not in left_out):
            _copy(old, member, new, moved(member.filename))
        for path, data in written.items():
            (entry := zipfile.ZipInfo(moved(path))).external_attr = 0o100644 << 16
            new.writestr(entry, data)
    return target


def _metadata(text: str, wheel: Labelled, fellows: Sequence[Labelled]) -> str:
    def follow(pin: re.Match[str]) -> str:
        """`==1.0` admits any label. `==1.0+ours` and `===1.0` do not."""
        try:
            pinned = canonicalize_name(pin[2]), Version(pin[4])
        except InvalidVersion:
            return pin[0]
        now = next((each.version for each in fellows if (canonicalize_name(each.stored.name), each.was) == pinned), "")
        return f"{pin[1]}{pin[3]}{now}" if now and (pinned[1].local or pin[3] == "===") else pin[0]

    headers, gap, description = text.partition("\n\n")
    headers = re.sub(r"(?mi)^Version:.*", f"Version: {wheel.version}", headers, count=1)
    return EXACT_PIN.sub(follow, headers) + gap + description


def _hash(data: bytes) -> str:
    return record_hash(hashlib.sha256(data).digest())


def _copy(old: zipfile.ZipFile, member: zipfile.ZipInfo, new: zipfile.ZipFile, name: str) -> None:
    """zipfile has no call that copies a member as it is compressed."""
    source, target, entry = cast(IO[bytes], old.fp), cast(IO[bytes], new.fp), copy.copy(member)
    source.seek(member.header_offset)
    source.seek(sum(LOCAL_HEADER.unpack(source.read(LOCAL_HEADER.size))), io.SEEK_CUR)
    entry.filename, entry.extra, entry.header_offset = name, b"", target.tell()
    entry.flag_bits &= ~SIZES_FOLLOW
    target.write(entry.FileHeader())
    for done in range(0, member.compress_size, CHUNK):
        target.write(source.read(min(CHUNK, member.compress_size - done)))
    new.filelist.append(entry)
    new.start_dir = target.tell()
