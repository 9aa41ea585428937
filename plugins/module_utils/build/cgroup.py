"""The memory cap of a job's steps.

A job may queue for hours, so its unit's own cap is only an outer bound. systemd delegates the unit's cgroup, and the
supervisor caps each step from what is free then. It stays outside that cap, where reclaim cannot stall its watch.
"""

from dataclasses import dataclass
from pathlib import Path

CGROUPS = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class StepGroup:
    path: Path

    def cap(self, size: int) -> None:
        (self.path / "memory.max").write_text(str(size))

    def enter(self) -> None:
        (self.path / "cgroup.procs").write_text("0")

    def kills(self) -> int:
        """Count the kernel's kills, since a compiler's wrapper can hide its child's exit status."""
        events = (self.path / "memory.events").read_text().split()
        return int(events[events.index("oom_kill") + 1])


def split_unit() -> StepGroup | None:
    """Give the supervisor and the steps a cgroup each. Without cgroup v2 and its memory controller, there is none."""
    unit = CGROUPS / Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip()
    controllers = unit / "cgroup.controllers"
    if not controllers.exists() or "memory" not in controllers.read_text().split():
        return None
    for name in ("supervisor", "steps"):
        (unit / name).mkdir()
    (unit / "supervisor" / "cgroup.procs").write_text("0")
    (unit / "cgroup.subtree_control").write_text("+memory")
    return StepGroup(unit / "steps")
