"""Which hosts of an inventory are the boxes."""

import codecs
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..module_utils.errors import Failure
from . import fields

DEFAULT_GROUP = "sparks"
MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


def select(wanted: Any, groups: Mapping[str, Sequence[str]], limited: Sequence[str], sources: Sequence[str]) -> str:
    """Return the host pattern. `limited` is the hosts that --limit leaves."""
    for file in _misread_files(sources):
        raise Failure(
            f"The inventory {file} starts with a byte-order mark, which Ansible misreads.",
            "Save it as UTF-8 without one, or give it to the gb10-wheels command, which reads it.",
        )
    if not groups["all"]:
        raise _no_hosts(sources)
    named = sorted(set(groups) - {"all", "ungrouped"})
    names = fields.words(fields.text)(wanted or (DEFAULT_GROUP if named else "all"), "gb10_hosts")
    for name in (name for name in names if name not in groups and name not in groups["all"]):
        raise Failure(
            f"The inventory has no group or host {name}. Its groups are: {', '.join(named) or 'none'}.",
            "Name the group of your boxes with gb10_hosts.",
        )
    if not {host for name in names for host in groups.get(name, [name])} & set(limited):
        raise Failure(f"No host of {', '.join(names)} is in this run.", "Check the inventory and --limit.")
    return ",".join(names)


def marked_encoding(path: Path) -> str:
    """The encoding of a file that starts with a byte-order mark, as Notepad and PowerShell write."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as stream:
                start = stream.read(3)
            return next((encoding for mark, encoding in MARKS.items() if start.startswith(mark)), "")
    return ""


def _misread_files(sources: Sequence[str]) -> Iterator[Path]:
    for source in (Path(source) for source in sources if "," not in source):
        for file in sorted(source.iterdir()) if source.is_dir() else [source]:
            # YAML's own reader passes over UTF-8's mark.
            harmless = ("", "utf-8-sig") if file.suffix in (".yml", ".yaml", ".json") else ("",)
            if marked_encoding(file) not in harmless:
                yield file


def _no_hosts(sources: Sequence[str]) -> Failure:
    fix = "Give one with -i, as docs/fleets.md shows."
    for source in sources:
        if not Path(source).exists():
            return Failure(f"The inventory {source} does not exist.", fix)
    return Failure(f"No host was found in the inventory {', '.join(sources)}.", f"See any warning above. {fix}")
