"""Installing what is missing and nothing else."""

import re
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import Failure
from ..network import Network
from ..processes import CommandFailure, run

DPKG_STATUS = Path("/var/lib/dpkg/status")
PACKAGE_NAME = re.compile(r"[a-z0-9][a-z0-9+.-]*[a-z0-9+]")
# A change to one of these can leave a Spark without its GPU.
PROTECTED = re.compile(r"(lib)?nvidia-|cuda(-|$)|linux-(?!libc-dev)|dgx-|docker|containerd")
LOCK_HELD = re.compile(r"(Could not get lock|Unable to (acquire the dpkg|lock)).*")
SAFE_INSTALL = ("install", "--yes", "--no-install-recommends", "--no-upgrade", "--no-remove")


def installed() -> set[str]:
    """The installed packages, and the names that they provide."""
    names: set[str] = set()
    text = DPKG_STATUS.read_text(errors="replace") if DPKG_STATUS.exists() else ""
    for stanza in text.split("\n\n"):
        fields = dict(re.findall(r"^(Package|Status|Provides): (.*)", stanza, re.MULTILINE))
        if fields.get("Status", "").endswith(" ok installed"):
            names.add(fields["Package"])
            names.update(item.split()[0] for item in fields.get("Provides", "").split(",") if item.strip())
    return names


def missing(packages: Sequence[str]) -> list[str]:
    for package in packages:
        if not PACKAGE_NAME.fullmatch(package):
            raise Failure(f"{package!r} is not the name of an apt package.", "Give a name alone, with no version.")
    return sorted(set(packages) - installed())


def check_simulation(simulation: str, packages: Sequence[str], allow_upgrades: bool) -> None:
    """Refuse an install whose dependencies would change what the box already has."""
    changes = re.findall(r"^Inst ([^\s:]+)\S* (\[)?", simulation, re.MULTILINE)
    wanted = " ".join(packages)
    if protected := [name for name, _ in changes if PROTECTED.match(name)]:
        raise Failure(
            f"Installing {wanted} would change {', '.join(protected)}.",
            "gb10.wheels never touches the driver, kernel or toolkit. Install it yourself if you mean to.",
        )
    if not allow_upgrades and (upgrades := [name for name, old in changes if old]):
        raise Failure(
            f"Installing {wanted} would upgrade {', '.join(upgrades)}.",
            "To allow just these, add -e gb10_apt_allow_upgrades=true. Driver, kernel and toolkit stay as they are.",
        )


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """On a local connection Ctrl-C reaches this process, which would then kill apt in the middle of an install."""
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


@dataclass(frozen=True)
class Apt:
    network: Network
    lock_timeout: int

    def install(self, packages: Sequence[str], allow_upgrades: bool) -> None:
        stale = ""
        try:
            self._run("update")
        except CommandFailure as error:
            # One broken source of the owner's must not block packages that come from another.
            stale = error.detail
        try:
            check_simulation(self._run("--simulate", *SAFE_INSTALL, *packages), packages, allow_upgrades)
            with _uninterrupted():
                self._run(*SAFE_INSTALL, *packages)
        except CommandFailure as error:
            raise Failure(
                f"apt could not install {' '.join(packages)}.",
                "Mend what apt reports, or list in gb10_apt_skip a package that you supply in another way.",
                detail=f"{stale}\n{error.detail}".strip(),
            ) from error

    def _run(self, *arguments: str) -> str:
        env = {**self.network.variables(), "DEBIAN_FRONTEND": "noninteractive", "NEEDRESTART_SUSPEND": "1"}
        deadline = time.monotonic() + self.lock_timeout
        # apt's own lock timeout does not cover the lock on its lists.
        while True:
            try:
                return run(["apt-get", "--quiet", "-oAcquire::Retries=3", *arguments], env)
            except CommandFailure as error:
                if not (held := LOCK_HELD.search(error.output)):
                    raise
                if time.monotonic() > deadline:
                    raise Failure(
                        f"apt was still locked after {self.lock_timeout} s: {held[0]}",
                        "Let that process end, or raise gb10_apt_lock_timeout. Never delete the lock.",
                    ) from error
                time.sleep(2)
