"""Reads what `diff -u`, `git diff` and `git format-patch` print. A ValueError says what is wrong with it."""

import codecs
import re
from collections import deque

from .model import FileDiff, Hunk

HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
GIT_HEADER = re.compile(
    r"(old mode|new mode|new file mode|deleted file mode|rename from|rename to|copy from|copy to"
    r"|index|similarity index|dissimilarity index) (.*)"
)
# `diff -N` marks an absent file by the epoch, in local time.
EPOCH = re.compile(r"\t(1970-01-01|1969-12-31) ")
MAIL_SIGNATURE = "--"


def parse_diff(text: str, strip: int) -> tuple[FileDiff, ...]:
    lines = deque(text.removeprefix("\ufeff").removesuffix("\n").split("\n"))
    diffs = []
    while lines:
        if lines[0].startswith("diff --git ") or _at_file_names(lines):
            diffs.append(_file_diff(lines, strip))
        elif HUNK_HEADER.match(lines[0]):
            raise ValueError(f"has a hunk that follows no file names: {lines[0]}")
        elif re.match(r"GIT binary patch|Binary files .* differ", lines.popleft()):
            raise ValueError("changes a binary file, which is not supported")
    if not diffs:
        raise ValueError("holds no unified diff")
    return tuple(diffs)


def _at_file_names(lines: deque[str]) -> bool:
    return len(lines) > 1 and lines[0].startswith("--- ") and lines[1].startswith("+++ ")


def _path(field: str, strip: int) -> str | None:
    name = field.split("\t")[0].rstrip()
    if name == "/dev/null":
        return None
    if name.startswith('"'):
        name = codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode()
    parts = re.split("/+", name)[strip:]
    if not parts:
        raise ValueError(f"names {name}, of which `strip: {strip}` leaves nothing")
    return "/".join(parts)


def _file_diff(lines: deque[str], strip: int) -> FileDiff:
    git_names = lines.popleft().removeprefix("diff --git ") if lines[0].startswith("diff --git ") else ""
    headers = {}
    while lines and (header := GIT_HEADER.match(lines[0])):
        headers[header[1]] = header[2]
        lines.popleft()
    mode = headers.get("new mode") or headers.get("new file mode")
    if "copy from" in headers or any(re.search(r"\b1[26]0000$", value) for value in headers.values()):
        raise ValueError("copies a file, or changes a link or a submodule, which is not supported")

    hunks: tuple[Hunk, ...] = ()
    if _at_file_names(lines):
        old, new = lines.popleft()[4:], lines.popleft()[4:]
        hunks = _hunks(lines, new)
        source = None if EPOCH.search(old) and hunks[0].old_start == 0 else _path(old, strip)
        target = None if EPOCH.search(new) and hunks[0].new_start == 0 else _path(new, strip)
        if source and target:
            source = target  # as in `diff -u file.orig file`
    elif "rename from" not in headers:
        # Both names are the same here, so the second starts in the middle, whatever spaces they hold.
        name = _path(git_names[len(git_names) // 2 + 1 :], strip)
        source = None if "new file mode" in headers else name
        target = None if "deleted file mode" in headers else name
    if "rename from" in headers:
        source, target = (_path(headers.get(key, ""), max(strip - 1, 0)) for key in ("rename from", "rename to"))
    if not source and not target:
        raise ValueError("names no file")
    return FileDiff(source, target, hunks, mode.endswith("755") if mode else None)


def _hunks(lines: deque[str], file: str) -> tuple[Hunk, ...]:
    hunks = []
    while lines and (header := HUNK_HEADER.match(lines[0])):
        lines.popleft()
        hunks.append(_hunk(lines, header))
        while lines and not lines[0]:
            lines.popleft()
    if not hunks:
        raise ValueError(f"has no hunk for {file}")
    return tuple(hunks)


def _hunk(lines: deque[str], header: re.Match[str]) -> Hunk:
    sizes = int(header[2] or 1), int(header[4] or 1)
    miscounted = ValueError(f"has a hunk whose lines do not add up to its header, {header[0]}")
    old: list[str] = []
    new: list[str] = []
    sides = {" ": (old, new), "-": (old,), "+": (new,)}
    while len(old) < sizes[0] or len(new) < sizes[1]:
        # Editors trim the space of an empty context line, and YAML drops such lines at the end.
        if not lines and sizes[0] - len(old) == sizes[1] - len(new) <= 3 and old != new:
            return Hunk(int(header[1]), int(header[3]), tuple(old), tuple(new))
        line = (lines.popleft() or " ") if lines else "?"
        if line[0] not in sides:
            raise miscounted
        ending = "\n"
        if lines and lines[0].startswith("\\"):
            lines.popleft()
            ending = ""
        for side in sides[line[0]]:
            side.append(line[1:].removeprefix("\ufeff") + ending)
    following = next((line for line in lines if not line.startswith(" ")), "")
    goes_on = following.startswith(("+", "-")) and following.rstrip() != MAIL_SIGNATURE
    if (len(old), len(new)) != sizes or (goes_on and not _at_file_names(lines)):
        raise miscounted
    return Hunk(int(header[1]), int(header[3]), tuple(old), tuple(new))
