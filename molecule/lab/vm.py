"""A box that is a QEMU guest: its own kernel, memory and systemd, in software emulation."""

import os
import select
import signal
import tarfile
from collections.abc import Mapping
from pathlib import Path

from . import host, images, software
from .box import Box

PID_FILE = "qemu.pid"
DEFAULT_MEMORY_MB = 2048
BOARD, CONSOLE = {
    "x86_64": (["-cpu", "Nehalem"], "ttyS0"),
    "aarch64": (["-machine", "virt", "-cpu", "cortex-a72"], "ttyAMA0"),
}[host.MACHINE]


def base() -> Path:
    """The folder with the kernel, the initrd and the disk that every guest starts from."""
    script = host.HERE / "vm-disk.sh"
    system = f"linux-image-cloud-{images.NATIVE} initramfs-tools zstd systemd-sysv udev dbus libpam-systemd"
    packages = f"{images.STOCK} {images.PROVISIONED} {system}".split()

    def build(folder: Path) -> None:
        folder.mkdir()
        purpose = "building the virtual machine's disk"
        host.run_as_root(purpose, "sh", script, images.NATIVE, folder, software.toolkit(), *packages)

    return host.cached("vm", host.digest(script, images.BOOTSTRAP, packages, software.CUDA_WHEELS), build)


def _running_pid(folder: Path) -> int | None:
    """The QEMU of that box, and not a process that has since been given its id."""
    try:
        pid = int((folder / PID_FILE).read_text())
        command = Path(f"/proc/{pid}/cmdline").read_bytes()
    except (FileNotFoundError, ProcessLookupError):
        return None
    return pid if bytes(folder / PID_FILE) in command else None


def destroy(folder: Path) -> None:
    if pid := _running_pid(folder):
        process = os.pidfd_open(pid)
        try:
            signal.pidfd_send_signal(process, signal.SIGKILL)
            select.select([process], [], [])  # Until it has let go of its disk and port.
        finally:
            os.close(process)


class VirtualMachine(Box):
    boot_seconds = 600

    def create(self, mounts: Mapping[str, Path]) -> None:
        hosts = self.folder / "hosts"
        copies = {"/lab": self.write_furnishings(), "/etc/hosts": hosts, **mounts}
        hosts.write_text(f"127.0.0.1 localhost {self.name}\n")
        hosts.chmod(0o644)
        with tarfile.open(self.folder / "files.tar", "w") as tar:
            for target, source in copies.items():
                tar.add(source, target)
        host.run("qemu-img", "create", "-fqcow2", "-Fraw", "-b", base() / "disk.raw", self.folder / "disk.qcow2")
        self._switch_on()

    def power_cut(self) -> None:
        """Pull the plug: what the guest has not written to its disk is lost."""
        destroy(self.folder)

    def boot(self) -> None:
        self._switch_on()
        self.wait_for_ssh()

    stop = power_cut
    start = boot

    def is_on(self) -> bool:
        return _running_pid(self.folder) is not None

    def console(self) -> str:
        return (self.folder / "console.log").read_text(errors="replace")

    def _switch_on(self) -> None:
        files = base()
        kernel_line = f"root=/dev/vda rw console={CONSOLE} quiet panic=-1 mitigations=off systemd.hostname={self.name}"
        host.run(
            f"qemu-system-{host.MACHINE}",
            *BOARD,
            # With a thread for each CPU, the guest's kernel can panic while it patches its own code at boot.
            *(
                "-accel",
                "tcg,thread=single,tb-size=512",
                "-smp",
                "2",
                "-m",
                str(self.spec.memory_mb or DEFAULT_MEMORY_MB),
            ),
            *("-kernel", files / "kernel", "-initrd", files / "initrd", "-append", kernel_line),
            *("-drive", f"file={self.folder}/disk.qcow2,format=qcow2,if=virtio"),
            *("-drive", f"file={self.folder}/files.tar,format=raw,if=virtio,readonly=on"),
            *("-nic", f"user,model=virtio-net-pci,ipv6=off,hostfwd=tcp:127.0.0.1:{self.port}-:22"),
            *("-device", "virtio-rng-pci", "-display", "none", "-serial", f"file:{self.folder}/console.log"),
            *("-no-reboot", "-daemonize", "-pidfile", self.folder / PID_FILE),
        )
