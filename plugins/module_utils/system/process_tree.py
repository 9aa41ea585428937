"""Finding and stopping all that a job started, daemons such as Bazel's server included."""

import ctypes
import os
import signal
import time
from contextlib import suppress
from pathlib import Path

MARKER = "GB10_JOB"
GRACE_SECONDS = 5
PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """Keep a daemon in our tree even if it drops the marker."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def reap_orphans(spare: set[int]) -> None:
    """A zombie looks alive to one that waits for it, as Bazel's client does for its server."""
    with suppress(ChildProcessError):
        while (ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)) and ended.si_pid not in spare:
            os.waitpid(ended.si_pid, 0)


def is_alive(pid: int) -> bool:
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[0] != b"Z"
    return False


def members(job: Path) -> dict[int, int]:
    """Map to its resident bytes each other process that carries the job's marker or descends from one that does.

    Ask as the job's account: root in a container may not read another's environment.
    """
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


def resident_bytes(job: Path) -> int:
    return sum(members(job).values())


def stop(job: Path, grace: float = GRACE_SECONDS) -> None:
    """Ask first, so that ninja and Bazel can drop their half-written files."""
    # A child that lost both the marker and its parent is known only from the first look.
    if not (asked := set(members(job))):
        return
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
