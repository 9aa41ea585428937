"""A box that is a podman container."""

import secrets
import shlex
from collections.abc import Mapping
from pathlib import Path

from . import host, software
from .box import Box
from .images import image
from .podman import COMMAND, RUN_OPTIONS, podman, remove

ID_FILE = "container-id"


def volumes(flavour: str, toolkit: bool = True) -> dict[str, Path]:
    machine = "aarch64" if flavour == "arm64" else host.MACHINE
    found = {software.CUDA_HOME: software.toolkit(machine)} if toolkit else {}
    if flavour != "arm64":
        found[software.BAZEL_HOME] = software.bazel()
    return found


def destroy(folder: Path) -> None:
    if (folder / ID_FILE).exists():
        remove((folder / ID_FILE).read_text())


class Container(Box):
    @property
    def id(self) -> str:
        return (self.folder / ID_FILE).read_text()

    def create(self, mounts: Mapping[str, Path]) -> None:
        spec = self.spec
        mounted = {"/lab": self.write_furnishings(), **volumes(spec.flavour, spec.toolkit), **mounts}
        options = [
            *RUN_OPTIONS,
            f"--cidfile={self.folder / ID_FILE}",
            f"--name=gb10-{secrets.token_hex(3)}-{self.name}",
            f"--hostname={self.name}",
            f"--add-host={self.name}:127.0.0.1",
            # sshd needs these two, which some versions of podman drop.
            "--cap-add=AUDIT_WRITE,SYS_CHROOT",
            *(f"--volume={source}:{target}:ro" for target, source in mounted.items()),
        ]
        if spec.isolated:
            options[options.index("--network=host")] = "--network=none"
        if spec.memory_mb:
            options.append(f"--memory={spec.memory_mb}m")
        if spec.flavour == "arm64":
            # Python runs about a third faster on this CPU model than on qemu's default.
            options += ["--arch=arm64", "--env=QEMU_CPU=cortex-a72"]
        podman("run", "--detach", *options, image(spec.flavour), "sh", "/lab/entry.sh", str(self.port))

    def ssh_options(self) -> list[str]:
        """A box with no network is reached through the standard streams of an sshd that podman starts in it."""
        sshd = [*COMMAND, "exec", "-i", self.id, "sh", "-c", "test -s /run/sshd.pid && exec /usr/sbin/sshd -i"]
        return [*super().ssh_options(), *([f"-oProxyCommand={shlex.join(sshd)}"] if self.spec.isolated else [])]

    def stop(self) -> None:
        podman("stop", "--time=0", self.id)

    def start(self) -> None:
        podman("start", self.id)
        self.wait_for_ssh()

    def is_on(self) -> bool:
        return podman("inspect", "--format={{.State.Running}}", self.id) == "true"

    def console(self) -> str:
        logs = host.run(*COMMAND, "logs", self.id)
        return logs.stdout + logs.stderr
