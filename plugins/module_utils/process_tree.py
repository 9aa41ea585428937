"""Finding and stopping all that a job started, daemons such as Bazel's server included."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

MARKER = "GB10_JOB"
GRACE_SECONDS = 5


def members(job: Path) -> dict[int, int]:
    """Map to its resident bytes each other process that carries the job's marker or descends from one that does."""
    marker = os.fsencode(f"{MARKER}={job}")
    parents: dict[int, int] = {}
    resident: dict[int, int] = {}
    found: set[int] = set()
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            pid = int(entry.name)
            fields = (entry / "stat").read_bytes().rpartition(b")")[2].split()
            if fields[0] == b"Z":
                continue
            parents[pid], resident[pid] = int(fields[1]), int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
            if marker in (entry / "environ").read_bytes().split(b"\0"):
                found.add(pid)
    while children := {pid for pid, parent in parents.items() if parent in found} - found:
        found |= children
    return {pid: resident[pid] for pid in found - {os.getpid()}}


def stop(job: Path, grace: float = GRACE_SECONDS) -> None:
    """Ask first, so that ninja and Bazel can drop their half-written files."""
    # A child that lost both the marker and its parent is known only from the first look.
    asked = set(members(job))
    _signal(asked, signal.SIGTERM)
    deadline = time.monotonic() + grace
    while members(job) and time.monotonic() < deadline:
        time.sleep(0.1)
    _signal(asked, signal.SIGKILL)
    for _ in range(100):
        if not (left := members(job)):
            return
        _signal(set(left), signal.SIGKILL)
        time.sleep(0.1)


def _signal(pids: set[int], number: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)
