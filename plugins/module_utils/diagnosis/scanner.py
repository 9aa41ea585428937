"""One pass over a log, which keeps only the first line of each kind."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from .lines import ECHOES, ERRORS, FAILED_BUILDS, PASSING_ERRORS, POINTS_OF_NO_RETURN, RECOVERIES
from .model import Cause, Diagnosis
from .pattern import line_pattern
from .signature import Rank, Signature
from .table import SIGNATURES
from .window import Hit, Window, windows


class Sighting(NamedTuple):
    position: int
    hit: Hit
    context: list[str]


def _matches(patterns: Iterable[str], line: str) -> bool:
    return any(line_pattern(pattern).search(line) for pattern in patterns)


def _signature_of(line: str) -> Signature | None:
    """A line has one cause: the table lists narrow signatures before wide ones."""
    return next((signature for signature in SIGNATURES if _matches(signature.patterns, line)), None)


def _is_passing(line: str) -> bool:
    signature = _signature_of(line)
    return signature.passing if signature else _matches(PASSING_ERRORS, line)


class Watch:
    """Waits for the first line that one of its patterns matches and that it accepts."""

    def __init__(
        self, patterns: Iterable[str], accepts: Callable[[str], bool], *, passing: bool = False, warns: bool = False
    ) -> None:
        self._patterns = [line_pattern(pattern) for pattern in patterns]
        self._accepts = accepts
        self._passing = passing
        self._warns = warns
        self.seen: Sighting | None = None

    def look(self, window: Window, recovered_at: int | None) -> None:
        start = window.start
        if self._passing and recovered_at is not None:
            self.seen, start = None, recovered_at
        if self.seen:
            return
        for pattern in self._patterns:
            hits = window.find(pattern, start, in_warnings=self._warns)
            hit = next((hit for hit in hits if self._accepts(hit.line)), None)
            if hit and (self.seen is None or hit.start < self.seen.hit.start):
                self.seen = Sighting(window.origin + hit.start, hit, window.context(hit))


def _watch_for(signature: Signature) -> Watch:
    return Watch(
        signature.patterns,
        lambda line: _signature_of(line) is signature,
        passing=signature.passing,
        warns=signature.warns,
    )


def _last_recovery(window: Window, no_return: Sighting | None) -> int | None:
    hits = (hit for pattern in RECOVERIES for hit in window.find(line_pattern(pattern), window.start, in_warnings=True))
    in_time = (hit.start for hit in hits if no_return is None or window.origin + hit.start < no_return.position)
    return max(in_time, default=None)


def _earliest(sightings: Iterable[Sighting | None]) -> Sighting | None:
    return min(filter(None, sightings), key=lambda sighting: sighting.position, default=None)


def scan(blocks: Iterable[str]) -> Diagnosis:
    known = {signature: _watch_for(signature) for signature in SIGNATURES}
    error = Watch(ERRORS, lambda line: not _matches(ECHOES, line) and not _is_passing(line))
    passing_error = Watch(PASSING_ERRORS, lambda line: True, passing=True)
    echo = Watch(ECHOES, lambda line: True, passing=True)
    no_return = Watch(POINTS_OF_NO_RETURN, lambda line: True)
    failed_build = Watch(FAILED_BUILDS, lambda line: True)
    tail: list[str] = []
    for window in windows(blocks):
        no_return.look(window, None)
        recovered_at = _last_recovery(window, no_return.seen)
        for watch in (*known.values(), error, passing_error, echo, failed_build):
            watch.look(window, recovered_at)
        tail = window.tail()

    found = [(signature, watch.seen) for signature, watch in known.items() if watch.seen]
    if failed_build.seen:
        found = [(kind, seen) for kind, seen in found if not (kind.warns and kind.rank == Rank.SYMPTOM)]
    found.sort(key=lambda pair: (pair[0].rank, pair[1].position))
    known_errors = [seen for signature, seen in found if not signature.warns]
    first = _earliest([error.seen, passing_error.seen, *known_errors]) or echo.seen
    causes = [
        Cause(signature.id, seen.hit.shown, *signature.explain(seen.hit.match.groupdict())) for signature, seen in found
    ]
    return Diagnosis(causes, first.hit.shown if first else None, first.context if first else [], tail)
