"""Judging the wheels of a solution, each once for a target."""

import io
import os
import re
import zipfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import BoundedSemaphore

from ..model.errors import Failure
from ..system.files import remove
from ..system.layout import check_file_name
from ..verify.api import Expectations, Target, judge_scanned
from ..verify.inventory import Corrupt
from ..verify.report import RULES
from ..verify.scan import scan_published, scan_wheel
from ..verify.strangers import of_a_stranger
from ..wheels.uv import Offer
from .desk import Desk

# How much of a wheel's end is asked for, until that holds its listing.
TAILS = (1 << 15, 1 << 19, 1 << 23)
BINARY = re.compile(r"\.(so|a|o|cubin|fatbin|ptx|bin|elf|node)$|\.so\.\d|(^|/)(bin|libexec|scripts)/[^/.]+$")
# Each has several threads and takes memory.
SCANS = BoundedSemaphore(max(2, min(6, (os.cpu_count() or 1) // 3)))


@dataclass(frozen=True)
class Judgement:
    verdict: str = "cpu_only"
    # Why it is refused, whether or not it should hold GPU code. That it holds none is told by the verdict.
    fault: str = ""
    # What is accepted all the same.
    remark: str = ""
    requires: tuple[str, ...] = ()
    # What it was judged by.
    expectations: Expectations = Expectations(gpu_code=False)  # noqa: RUF009 - it is frozen


def of_offer(desk: Desk, target: Target, offer: Offer, expected: Expectations | None) -> Judgement:
    key = ("verdict", offer.sha256, RULES, repr(replace(target, libraries=frozenset())), expected)
    if known := desk.recall(Judgement, key):
        return known
    if not desk.opens_wheels:
        return Judgement(verdict="")
    try:
        desk.tell(offer.file, "listing")
        if offer.file.endswith("-any.whl") and _lists_no_binary(desk, offer):
            return desk.remember(key, Judgement())
        desk.tell(offer.file, "downloading")
        path = (desk.shelf or desk.scratch) / check_file_name(offer.sha256[:16]) / check_file_name(offer.file)
        desk.uv.network.download(offer.url, path, [offer.sha256], lasting=False)
        desk.tell(offer.file, "judging")
        if (found := of_file(path, target, expected, offer.sha256)).fault or not desk.shelf:
            remove(path.parent)
        return desk.remember(key, found)
    finally:
        desk.tell(offer.file, "")


def _lists_no_binary(desk: Desk, offer: Offer) -> bool:
    for size in TAILS:
        with suppress(zipfile.BadZipFile, ValueError):
            try:
                tail = desk.uv.network.tail(offer.url, size)
            except Failure:
                return False
            return not any(map(_may_be_binary, zipfile.ZipFile(io.BytesIO(tail)).infolist()))
    return False


def _may_be_binary(member: zipfile.ZipInfo) -> bool:
    is_program = member.external_attr >> 16 & 0o100 and "." not in member.filename.rpartition("/")[2]
    return bool(member.file_size and (is_program or BINARY.search(member.filename)))


def of_file(path: Path, target: Target, expected: Expectations | None, published_as: str = "") -> Judgement:
    with SCANS:
        try:
            inventory = scan_published(path, published_as) if published_as else scan_wheel(path)
            expectations = replace(expected, gpu_code=False) if expected else of_a_stranger(inventory, target)
            if not any(binary.fatbins for binary in inventory.binaries):
                expectations = replace(expectations, native={})
            report = judge_scanned(path.name, inventory, target, expectations)
        except Corrupt as corrupt:
            return Judgement("corrupt", corrupt.cause)
    allowed = [each.message for each in report.findings if each.code == "dead_library_allowed" and not expected]
    fault = " ".join(error.message for error in report.errors[:3])
    remark = f"Some of its GPU code is dead: {allowed[0].partition(' (allowed')[0]}." if allowed else ""
    return Judgement(report.verdict, fault, remark, tuple(inventory.metadata.requires), expectations)
