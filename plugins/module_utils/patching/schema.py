"""Turns the patches of a recipe or a task into checked objects."""

import difflib
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Any

from ..errors import Failure
from .diff_parser import parse_diff
from .model import Condition, Edit, Patch

PATCH_FIELDS = ("name", "reason", "edits", "diff", "strip", "only_if", "unless")
EDIT_FIELDS = ("file", "find", "regex", "replace", "count", "after", "before", "optional")
CONDITION_FIELDS = ("file", "contains", "matches")
SEE_MANUAL = "`ansible-doc gb10.wheels.source_patch` describes the format."


def _is_list(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


class Fields:
    """One mapping of the input. Its errors say where it stands."""

    def __init__(self, raw: object, known: Sequence[str], where: str) -> None:
        self.where = where
        if not isinstance(raw, Mapping):
            raise self.error(f"must be a mapping, not {raw!r}")
        self.values: dict[str, Any] = {str(key): value for key, value in raw.items() if value is not None}
        for key in map(str, raw):
            if key not in known:
                close = difflib.get_close_matches(key, known, n=1)
                fix = f"Did you mean `{close[0]}`?" if close else f"The fields are {', '.join(known)}."
                raise self.error(f"`{key}` is not a field", fix)

    def error(self, problem: str, fix: str = SEE_MANUAL) -> Failure:
        return Failure(f"{self.where}: {problem}.", fix)

    def text(self, key: str, *, may_be_empty: bool = False) -> str | None:
        if key not in self.values:
            return None
        value = self.values[key]
        if not isinstance(value, str):
            raise self.error(f"`{key}` must be text, not {value!r}", "Put it in quotes.")
        if not value and not may_be_empty:
            raise self.error(f"`{key}` is empty")
        return "".join(value).replace("\r\n", "\n")  # join: a plain str, not one of Ansible's tagged kinds

    def required_text(self, key: str, *, may_be_empty: bool = False) -> str:
        value = self.text(key, may_be_empty=may_be_empty)
        if value is None:
            raise self.error(f"`{key}` is missing")
        return value

    def regex(self, key: str) -> str | None:
        value = self.text(key)
        try:
            re.compile(value or "")
        except re.error as error:
            raise self.error(f"`{key}` is not a regular expression: {error}") from error
        return value

    def number(self, key: str, least: int) -> int:
        # Older versions of Ansible turn every templated number into text.
        value = str(self.values.get(key, 1))
        if not value.isdecimal() or int(value) < least:
            raise self.error(f"`{key}` must be a whole number from {least}, not {value!r}")
        return int(value)

    def flag(self, key: str) -> bool:
        value = str(self.values.get(key, False))
        if value.lower() not in ("true", "false"):
            raise self.error(f"`{key}` must be true or false, not {value!r}")
        return value.lower() == "true"

    def children(self, key: str, known: Sequence[str]) -> list["Fields"]:
        items = self.values.get(key, [])
        if not _is_list(items):
            raise self.error(f"`{key}` must be a list")
        return [Fields(item, known, f"{self.where}, {key}[{index}]") for index, item in enumerate(items)]

    def path(self, key: str, value: object) -> str:
        if not isinstance(value, str) or not value or "\0" in value:
            raise self.error(f"`{key}` must name a file, not {value!r}")
        path = PurePosixPath("".join(value))
        if path.is_absolute() or ".." in path.parts:
            raise self.error(f"`{key}` leaves the tree: {value}", "Give a path below the root, with no `..`.")
        return str(path)

    def exactly_one(self, first: str, second: str) -> None:
        if (first in self.values) == (second in self.values):
            raise self.error(f"needs exactly one of `{first}` and `{second}`")


def _condition(fields: Fields) -> Condition:
    file = fields.path("file", fields.required_text("file"))
    return Condition(file, fields.text("contains"), fields.regex("matches"))


def _edit(fields: Fields) -> Edit:
    fields.exactly_one("find", "regex")
    files = fields.values.get("file")
    if not files:
        raise fields.error("`file` is missing")
    regex = fields.regex("regex")
    edit = Edit(
        files=tuple(fields.path("file", file) for file in (files if _is_list(files) else [files])),
        anchor=regex or fields.required_text("find"),
        is_regex=regex is not None,
        replace=fields.required_text("replace", may_be_empty=True),
        count=None if fields.values.get("count") == "any" else fields.number("count", least=1),
        after=fields.text("after"),
        before=fields.text("before"),
        optional=fields.flag("optional"),
    )
    if (edit.after or edit.before) and edit.count != 1:
        raise fields.error("`after` and `before` pick one match, so `count` must be 1")
    if edit.is_regex:
        try:
            edit.pattern.sub(edit.replace, "")
        except (re.error, IndexError) as error:
            raise fields.error(f"`replace` does not suit `regex`: {error}", r"Write a backslash as \\.") from error
    return edit


def _patch(raw: object, position: int) -> Patch:
    name = raw.get("name") if isinstance(raw, Mapping) else None
    fields = Fields(raw, PATCH_FIELDS, f"Patch '{name}'" if name else f"Patch {position}")
    fields.exactly_one("edits", "diff")
    diff = fields.text("diff")
    try:
        file_diffs = parse_diff(diff, fields.number("strip", least=0)) if diff else ()
    except ValueError as error:
        raise fields.error(f"`diff` {error}", "Give the text that `git diff` or `diff -u` prints.") from error
    patch = Patch(
        name=fields.required_text("name"),
        reason=fields.text("reason", may_be_empty=True) or "",
        edits=tuple(map(_edit, fields.children("edits", EDIT_FIELDS))),
        file_diffs=file_diffs,
        only_if=tuple(map(_condition, fields.children("only_if", CONDITION_FIELDS))),
        unless=tuple(map(_condition, fields.children("unless", CONDITION_FIELDS))),
    )
    if not patch.edits and not patch.file_diffs:
        raise fields.error("`edits` is empty")
    for path in patch.paths:
        fields.path("diff", path)
    return patch


def parse_patches(raw: Sequence[Mapping[str, Any]]) -> list[Patch]:
    """Check patches without looking at any tree. A Failure names the patch and the field."""
    if not _is_list(raw):
        raise Failure("The patches must be a list.", SEE_MANUAL)
    patches = [_patch(item, position) for position, item in enumerate(raw, start=1)]
    names = [patch.name for patch in patches]
    for name in names:
        if names.count(name) > 1:
            raise Failure(f"Two patches have the `name` '{name}'.", "Give each its own.")
    return patches
