"""What every kind of box has: its settings, and a shell over SSH."""

import re
import shutil
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from . import gpus, host

FLAVOURS = ("native", "warm", "arm64", "vm")
CA_BUNDLE = Path("/etc/ssl/certs/ca-certificates.crt")
SSH_OPTIONS = [
    f"-o{option}"
    for option in ("IdentitiesOnly=yes", "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "LogLevel=ERROR")
]


@dataclass(frozen=True)
class Spec:
    """One box. docs/contributing.md describes the fields."""

    name: str
    flavour: str = "native"
    gpus: str = "gb10"
    toolkit: bool = True
    sudo_password: str = ""
    memory_mb: int | None = None
    isolated: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9-]*", self.name):
            raise ValueError(f"{self.name!r} is not a host name: use lower-case letters, digits and -")
        if self.flavour not in FLAVOURS:
            raise ValueError(f"unknown flavour {self.flavour!r}: choose from {', '.join(FLAVOURS)}")
        if self.flavour == "vm" and not self.toolkit:
            raise ValueError("a vm always has the toolkit")
        if self.flavour == "vm" and self.isolated:
            raise ValueError("only a container can be isolated")
        gpus.text(self.gpus)


class Box(ABC):
    boot_seconds = 120

    def __init__(self, spec: Spec, folder: Path, key: Path) -> None:
        self.spec = spec
        self.name = spec.name
        self.folder = folder
        self.key = key
        self.port = host.free_port()

    @abstractmethod
    def create(self, mounts: Mapping[str, Path]) -> None:
        """Make the box and switch it on, without waiting for it."""

    @abstractmethod
    def stop(self) -> None:
        """Kill everything on the box at once. Its disk is kept."""

    @abstractmethod
    def start(self) -> None:
        """Switch a stopped box on, and wait for its sshd."""

    @abstractmethod
    def is_on(self) -> bool: ...

    @abstractmethod
    def console(self) -> str: ...

    def ssh_options(self) -> list[str]:
        return SSH_OPTIONS

    def ssh_command(self, user: str = "spark") -> list[str]:
        return ["ssh", "-F/dev/null", *self.ssh_options(), f"-i{self.key}", f"-p{self.port}", f"{user}@127.0.0.1"]

    def run(
        self, command: str, *, root: bool = False, stdin: str = "", check: bool = True
    ) -> subprocess.CompletedProcess[str]:
        """Run a shell command over SSH. With `check`, a failure raises and shows the output."""
        ssh, *arguments = self.ssh_command("root" if root else "spark")
        return host.run(ssh, "-oBatchMode=yes", "-oConnectTimeout=30", *arguments, command, stdin=stdin, check=check)

    def set_gpus(self, value: str) -> None:
        self.run(f"cat > {gpus.FILE}", root=True, stdin=gpus.text(value))

    def wait_for_ssh(self) -> None:
        deadline = time.monotonic() + self.boot_seconds
        while self.run("true", check=False).returncode:
            if not self.is_on() or time.monotonic() > deadline:
                raise host.LabError(f"{self.name} did not come up. Its console:\n{self.console()[-4000:]}")
            time.sleep(0.2)

    def write_furnishings(self) -> Path:
        """The folder in which the box runs furnish.sh."""
        folder = self.folder / "guest"
        shutil.copytree(host.HERE / "guest", folder)
        shutil.copy(CA_BUNDLE, folder)
        shutil.copy(self.key.with_suffix(".pub"), folder)
        (folder / "gpus").write_text(gpus.text(self.spec.gpus))
        (folder / "sudo_password").write_text(self.spec.sudo_password)
        return folder
