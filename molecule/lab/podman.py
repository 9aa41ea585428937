"""podman with a store of its own, apart from the user's containers. It is rootless unless root runs it."""

import os
from pathlib import Path

from . import host

COMMAND = [
    "podman",
    f"--root={host.CACHE}/containers",
    # podman wants a short path here, and the same one each time.
    f"--runroot=/tmp/gb10-lab-{os.geteuid()}-{host.digest(str(host.CACHE))}",
    "--storage-driver=overlay",
    "--cgroup-manager=cgroupfs",
    "--events-backend=file",
    "--runtime=runc",
]
RUN_OPTIONS = [
    "--pull=never",
    "--network=host",
    "--ulimit=nofile=4096:4096",
    "--ulimit=nproc=4096:4096",
    # Only root can make the cgroup that caps a box's memory.
    *(["--cgroups=no-conmon", "--cgroup-parent=gb10-lab", "--memory=6g"] if host.IS_ROOT else []),
]


def podman(*arguments: str | Path) -> str:
    return host.run(*COMMAND, *arguments).stdout.strip()


def remove(container_id: str) -> None:
    podman("rm", "--force", "--ignore", "--time=0", container_id)
