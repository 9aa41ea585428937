"""Finds a diff's hunks in a file. They may have moved, but their text must match exactly."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from .document import Splice, split_lines
from .model import Hunk, Misfit
from .nearest import nearest_text


class Place(NamedTuple):
    start: int
    end: int
    moved: int

    def covers(self, other: "Place") -> bool:
        return self.start <= other.start and other.end <= self.end


def plan_hunks(hunks: Sequence[Hunk], text: str) -> list[Splice]:
    """The changes to make; none if the file has them all."""
    lines = split_lines(text)
    old = _locate([(hunk.old_start, hunk.old) for hunk in hunks], lines)
    new = _locate([(hunk.new_start, hunk.new) for hunk in hunks], lines)
    done = len(new) == len(hunks) and all(_proves(*pair, len(lines)) for pair in zip(hunks, new, strict=True))
    if done and (len(old) < len(hunks) or _new_fits_better(old, new)):
        return []
    if len(old) < len(hunks):
        hunk = hunks[len(old)]
        raise Misfit(
            f"does not match hunk {len(old) + 1} of {len(hunks)}, for line {hunk.old_start}",
            nearest_text(text, "".join(hunk.old)),
        )
    offsets = [0, *accumulate(map(len, lines))]
    return [
        Splice(offsets[place.start], offsets[place.end], "".join(hunk.new))
        for hunk, place in zip(hunks, old, strict=True)
    ]


def _locate(blocks: Sequence[tuple[int, tuple[str, ...]]], lines: list[str]) -> list[Place]:
    """Each block's nearest place, in order, up to the first block that has none."""
    places = []
    floor = drift = 0
    for number, block in blocks:
        # The header of an empty block names the line before it.
        stated = number - 1 if block else number
        wanted = list(block)
        starts = range(floor, len(lines) - len(block) + 1)
        fitting = [(abs(at - stated - drift), at) for at in starts if lines[at : at + len(block)] == wanted]
        if not fitting:
            break
        moved, start = min(fitting)
        floor, drift = start + len(block), start - stated
        places.append(Place(start, floor, moved))
    return places


def _proves(hunk: Hunk, place: Place, line_count: int) -> bool:
    """Context on one side alone shows a deletion only at the edge of the file: elsewhere the lines may have changed."""
    if not hunk.new:
        return True
    cut_end = hunk.old[: len(hunk.new)] == hunk.new
    cut_start = hunk.old[-len(hunk.new) :] == hunk.new
    return (cut_end and place.end == line_count) or (cut_start and place.start == 0) or not (cut_end or cut_start)


def _new_fits_better(old: list[Place], new: list[Place]) -> bool:
    """Both sides are in the file when one is part of the other, or when the file repeats itself."""
    pairs = list(zip(old, new, strict=True))
    if all(after.covers(before) for before, after in pairs):
        return True
    if all(before.covers(after) or after.start == after.end for before, after in pairs):
        return False
    return sum(place.moved for place in new) < sum(place.moved for place in old)
