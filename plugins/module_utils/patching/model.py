"""What a patch is, and what applying it can answer."""

import re
from dataclasses import dataclass, field
from typing import Literal

Status = Literal["applied", "already applied", "not needed"]


class Misfit(Exception):
    """A change does not fit a file. The caller adds the patch's name."""

    def __init__(self, problem: str, detail: str = "") -> None:
        super().__init__(problem)
        self.detail = detail


@dataclass(frozen=True)
class Condition:
    file: str
    contains: str | None
    matches: str | None


@dataclass(frozen=True)
class Edit:
    files: tuple[str, ...]
    anchor: str
    is_regex: bool
    replace: str
    count: int | None  # None: one or more
    after: str | None
    before: str | None
    optional: bool

    @property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.anchor if self.is_regex else re.escape(self.anchor), re.MULTILINE)


@dataclass(frozen=True)
class Hunk:
    """Lines keep their newline, so a missing one at the end of a file is compared too."""

    old_start: int
    new_start: int
    old: tuple[str, ...]
    new: tuple[str, ...]


@dataclass(frozen=True)
class FileDiff:
    source: str | None  # None: the file is created
    target: str | None  # None: the file is deleted
    hunks: tuple[Hunk, ...]
    executable: bool | None


@dataclass(frozen=True)
class Patch:
    name: str
    reason: str
    edits: tuple[Edit, ...]
    file_diffs: tuple[FileDiff, ...]
    only_if: tuple[Condition, ...]
    unless: tuple[Condition, ...]

    @property
    def paths(self) -> set[str]:
        """Every file that the patch reads or writes."""
        return (
            {file for edit in self.edits for file in edit.files}
            | {path for diff in self.file_diffs for path in (diff.source, diff.target) if path}
            | {condition.file for condition in self.only_if + self.unless}
        )


@dataclass(frozen=True)
class PatchResult:
    name: str
    status: Status
    reason: str = ""
    diffs: dict[str, str] = field(default_factory=dict)  # a unified diff for each changed file

    def to_dict(self) -> dict[str, str | list[str]]:
        return {"name": self.name, "status": self.status, "reason": self.reason, "files": list(self.diffs)}
