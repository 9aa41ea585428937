"""One kind of failure."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum


class Rank(IntEnum):
    """Causes are listed by rank, then by their place in the log."""

    ROOT = 0  # makes other errors happen, even ones that are printed before it
    PLAIN = 1
    SYMPTOM = 2  # true, but another cause in the same log explains it
    LAST = 3  # closing words, where any earlier line says more


@dataclass(frozen=True)
class Signature:
    id: str
    # Regular expressions for one line. Each needs plain text outside its groups. A quote is `.`, since GCC's vary.
    patterns: tuple[str, ...]
    cause: str  # `{name}` stands for the patterns' group of that name, here and in `fix`
    fix: str
    rank: Rank = Rank.PLAIN
    passing: bool = False  # forgotten if the log goes on to a success, as it does after a retry
    warns: bool = False  # the tool prints it as a warning

    def explain(self, values: Mapping[str, str]) -> tuple[str, str]:
        return self.cause.format_map(values), self.fix.format_map(values)
