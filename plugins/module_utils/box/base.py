"""What every box gets: the folders, the build account and a pinned uv."""

import grp
import os
import pwd
import shutil
import stat
import sys
import tempfile
import zipfile
from pathlib import Path

from ..errors import Failure
from ..files import locked, read_json, remove, replacing, write_json
from ..layout import ACCOUNT, Layout
from ..network import Network
from ..processes import CommandFailure, run

UV_VERSION = "0.13.15"
UV_HASHES = (
    "7f8d136d62775710dbcf4b00b784ffbee59151d6f6a68e5dc832505290fb4086",  # aarch64, glibc 2.28
    "90cdd39dec3db716a6cfcc3b90747c380c47ec5b5996f3c68df472f58ec34e77",  # aarch64, static
    "58264a947daa2a6da71cd7d63542c0cb3369e70aec905fa13d936d7c67c93b28",  # x86_64
)


def account_exists() -> bool:
    try:
        pwd.getpwnam(ACCOUNT)
    except KeyError:
        return False
    return True


def is_ready(layout: Layout) -> bool:
    return read_json(layout.marker).get("uv") == UV_VERSION and layout.uv.is_file() and _account_owns(layout.build)


def _account_owns(folder: Path) -> bool:
    return account_exists() and folder.exists() and folder.stat().st_uid == pwd.getpwnam(ACCOUNT).pw_uid


def check_root_folder(layout: Layout) -> None:
    """Take only a folder that is empty or ours, so that all in it can later be removed."""
    root = layout.root
    for folder in (folder for folder in (root, *root.resolve().parents) if folder.exists()):
        if not folder.is_dir() or not folder.stat().st_mode & stat.S_IXOTH:
            raise Failure(f"Other accounts cannot enter {folder}.", "Set gb10_root to a folder that all can reach.")
    if root.exists() and root.stat().st_mode & stat.S_IWOTH:
        raise Failure(f"Any account can write in {root}.", "Set gb10_root to a folder that only its owner can change.")
    if root.exists() and not layout.marker.exists():
        theirs = sorted(path.name for path in root.iterdir() if not path.name.startswith(("lost+found", ".partial-")))
        # Another controller may have taken the folder meanwhile.
        if theirs and not layout.marker.exists():
            raise Failure(
                f"{root} holds files that gb10.wheels did not make, such as {theirs[0]}.",
                "Set gb10_root to a new or empty folder.",
            )


def prepare(layout: Layout, network: Network) -> None:
    check_root_folder(layout)
    if not layout.marker.exists():
        write_json(layout.marker, {})
    for folder in (layout.locks, layout.envs, layout.generations, layout.wheels, layout.logs):
        folder.mkdir(exist_ok=True)
    with locked(layout.deploy_lock):
        if not account_exists():
            run(["useradd", "--system", "--user-group", "--home-dir=/nonexistent", "--shell=/sbin/nologin", ACCOUNT])
        account = pwd.getpwnam(ACCOUNT)
        if not _account_owns(layout.build):
            # It may be that of an earlier account, which went when another gb10_root was uninstalled.
            remove(layout.build)
            layout.build.mkdir()
        os.chown(layout.build, account.pw_uid, account.pw_gid, follow_symlinks=False)
        layout.build_lock.touch(0o640)
        os.chown(layout.build_lock, 0, grp.getgrnam(ACCOUNT).gr_gid)
        _install_uv(layout, network)
        write_json(layout.marker, {"uv": UV_VERSION})


def _install_uv(layout: Layout, network: Network) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        requirement = Path(scratch, "uv.txt")
        requirement.write_text(" --hash=sha256:".join((f"uv=={UV_VERSION}", *UV_HASHES)))
        download = ("download", "--no-deps", "--only-binary=:all:", "--no-cache-dir", "--disable-pip-version-check")
        try:
            run([sys.executable, "-m", "pip", *download, "-r", requirement, "-d", scratch], network.pip_variables())
        except CommandFailure as error:
            raise Failure(
                f"Could not download uv {UV_VERSION}.",
                "Check that the box reaches its package index, or set gb10_index_url or gb10_network_env.",
                detail=error.detail,
            ) from error
        with (
            zipfile.ZipFile(next(Path(scratch).glob("*.whl"))) as wheel,
            wheel.open(f"uv-{UV_VERSION}.data/scripts/uv") as source,
            replacing(layout.uv, 0o755) as target,
        ):
            shutil.copyfileobj(source, target)
