"""A regular expression for one line, with the plain text that lets a scan skip most of a log."""

import re
from functools import cache

TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|\{[\d,]+\}|.")
ONLY_LETTERS = bytes(byte if chr(byte).isalpha() and byte < 128 else ord(" ") for byte in range(256))


def words_of(text: str) -> set[bytes]:
    return set(text.encode().translate(ONLY_LETTERS).split())


def required_literals(source: str) -> list[str]:
    """The runs of plain text outside any group. Every match holds all of them."""
    runs = [""]
    depth = 0
    for token in TOKEN.findall(source):
        depth += (token == "(") - (token == ")")
        if token == "|" and not depth:
            raise ValueError(f"Make each alternative a pattern of its own: {source}")
        if token[0] in "?*{":
            runs[-1] = runs[-1][:-1]
        if depth or token[0] in ").^$[+?*{" or (token[0] == "\\" and token[1].isalnum()):
            runs.append("")
        else:
            runs[-1] += token[-1]
    return [run for run in runs if run]


class LinePattern:
    def __init__(self, source: str) -> None:
        self.source = source
        self.needle = max(required_literals(source), key=len)
        self._words = sorted(words_of(" ".join(required_literals(source))), key=len, reverse=True)

    def is_possible(self, vocabulary: bytes) -> bool:
        return all(word in vocabulary for word in self._words)

    def search(self, line: str) -> re.Match[str] | None:
        return re.search(self.source, line) if self.needle in line else None


@cache
def line_pattern(source: str) -> LinePattern:
    return LinePattern(source)
