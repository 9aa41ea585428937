"""How much of the box a build may take. A GB10 that runs out of memory hangs, so the build gives way first."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..box import hardware
from ..files import GIB, free_bytes


@dataclass(frozen=True)
class Limits:
    memory_per_job_gb: float
    memory_reserve_gb: float
    disk_reserve_gb: float
    max_jobs: int
    cache_gb: float

    def spare_memory(self) -> int:
        return hardware.memory()["available"] - int(self.memory_reserve_gb * GIB)

    def most_memory(self) -> int:
        """What a build could get on an idle box."""
        return max(hardware.memory()["total"] - int(self.memory_reserve_gb * GIB), int(self.memory_per_job_gb * GIB))

    def jobs_for(self, memory: int) -> int:
        by_memory = int(memory / (self.memory_per_job_gb * GIB))
        return max(1, min(by_memory, self.max_jobs or hardware.cores()))

    def can_start(self) -> bool:
        return self.spare_memory() >= self.memory_per_job_gb * GIB

    def memory_is_short(self) -> bool:
        """GPU memory escapes the unit's cap, so free memory is watched too."""
        return self.spare_memory() < -self.memory_reserve_gb * GIB / 2

    def disk_is_short(self, path: Path) -> bool:
        return free_bytes(path) < self.disk_reserve_gb * GIB


def trim(cache: Path, size: int) -> None:
    """Drop the least recently used files until the folder fits. Bazel touches an entry when it uses it."""
    files = [(path.lstat(), path) for parent, _, names in os.walk(cache) for path in map(Path(parent).joinpath, names)]
    excess = sum(status.st_size for status, _ in files) - size
    for status, path in sorted(files, key=lambda file: file[0].st_mtime):
        if excess <= 0:
            return
        path.unlink()
        excess -= status.st_size
