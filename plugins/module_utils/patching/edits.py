"""Anchored replacements: where one is still to be made, and where it has been made."""

import re
from bisect import bisect_right

from .document import Splice
from .model import Edit, Misfit, Status
from .nearest import lines_at, nearest_text

GROUP_REFERENCE = re.compile(r"(?<!\\)(?:\\\\)*\\(?:g<|[1-9])")
Span = tuple[int, int]


class AnchorMissing(Misfit):
    """The one misfit that `optional` forgives."""


def plan_edit(edit: Edit, text: str) -> tuple[Status, list[Splice]]:
    try:
        pending = _pending(edit, text)
    except AnchorMissing:
        if edit.optional:
            return "not needed", []
        raise
    return ("applied" if pending else "already applied"), pending


def _pending(edit: Edit, text: str) -> list[Splice]:
    start, end = _window(edit, text)
    pending, satisfied = _matches(edit, text, start, end)
    done = satisfied + _replacements_elsewhere(edit, text, (start, end), pending, satisfied)
    if not pending and not satisfied and not _vanished_by_replacement(edit, text[start:end], len(done)):
        place = "".join(f" {word} {mark!r}" for word, mark in (("after", edit.after), ("before", edit.before)) if mark)
        raise AnchorMissing(f"does not hold {edit.anchor!r}{place}", nearest_text(text, _as_text(edit)))

    if edit.after or edit.before:
        # A finished replacement counts as a match, or each run would move on to the next one.
        starts = [splice.start for splice in pending] + [span[0] for span in done]
        chosen = (min if edit.after else max)(starts, default=None)
        return [splice for splice in pending if splice.start == chosen]
    if edit.count is None or edit.count in (len(pending), len(pending) + len(satisfied)):
        return pending
    if not pending and (len(done) >= edit.count or not edit.replace):
        return []
    offsets = [splice.start for splice in pending] + [span[0] for span in satisfied]
    raise Misfit(
        f"holds {edit.anchor!r} {len(offsets)} time{'s' * (len(offsets) != 1)}, but `count` is {edit.count}",
        "Matches:\n" + lines_at(text, offsets),
    )


def _window(edit: Edit, text: str) -> Span:
    def locate(field: str, mark: str, start: int) -> int:
        offset = text.find(mark, start)
        if offset < 0:
            raise AnchorMissing(f"does not hold the `{field}` text {mark!r}", nearest_text(text, mark))
        return offset

    start = locate("after", edit.after, 0) + len(edit.after) if edit.after else 0
    return start, locate("before", edit.before, start) if edit.before else len(text)


def _matches(edit: Edit, text: str, start: int, end: int) -> tuple[list[Splice], list[Span]]:
    """The matches to replace, and the replacements that already stand round a match."""
    unsatisfied = []
    satisfied = set()
    for match in edit.pattern.finditer(text, start):
        if match.end() > end:
            break
        new = match.expand(edit.replace) if edit.is_regex else edit.replace
        # An empty match is an insertion point, and its text lies on one side of it.
        inside = _occurrences(match[0], new) if match[0] else [0, len(new)]
        around = (match.start() - offset for offset in inside if offset <= match.start())
        found = next((begin for begin in around if text.startswith(new, begin)), None)
        if found is None:
            unsatisfied.append(Splice(match.start(), match.end(), new))
        else:
            satisfied.add((found, found + len(new)))
    spans = sorted(satisfied)
    return [splice for splice in unsatisfied if not _within((splice.start, splice.end), spans)], spans


def _occurrences(part: str, whole: str) -> list[int]:
    return [offset for offset in range(len(whole) - len(part) + 1) if whole.startswith(part, offset)]


def _within(span: Span, spans: list[Span]) -> bool:
    index = bisect_right(spans, span[0], key=lambda other: other[0])
    return index > 0 and span[0] < spans[index - 1][1] and span[1] <= spans[index - 1][1]


def _fixed_replacement(edit: Edit) -> str | None:
    """What every match becomes, unless that depends on the match."""
    if not edit.is_regex:
        return edit.replace
    return None if GROUP_REFERENCE.search(edit.replace) else re.sub("", edit.replace, "")


def _replacements_elsewhere(
    edit: Edit, text: str, window: Span, pending: list[Splice], satisfied: list[Span]
) -> list[Span]:
    replacement = _fixed_replacement(edit)
    if not replacement:
        return []
    taken = sorted([(splice.start, splice.end) for splice in pending] + satisfied)
    found = re.compile(re.escape(replacement)).finditer(text, *window)
    return [match.span() for match in found if not _within(match.span(), taken)]


def _vanished_by_replacement(edit: Edit, text: str, replacements: int) -> bool:
    """Whether an absent anchor is explained by this edit having been made."""
    anchor, replacement, rest = ("".join(part.split()) for part in (edit.anchor, edit.replace, text))
    if not edit.is_regex and anchor not in replacement and anchor in rest:
        return False  # it is still there, spaced differently
    return replacements >= (edit.count or 1) if edit.replace else not edit.optional


def _as_text(edit: Edit) -> str:
    """Roughly the text that the anchor stands for."""
    if not edit.is_regex:
        return edit.anchor
    syntax = r"\\([^A-Za-z0-9])|\\.|\[[^\]]*\]|\{[\d,]*\}|[()^$*+?]"
    return re.sub(syntax, lambda match: match[1] or "", edit.anchor.replace(r"\n", "\n"))
