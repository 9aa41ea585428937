"""Installing a generation from a lock."""

import inspect
import os
import shutil
import stat
from collections.abc import Container
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from ..model.environments import Blueprint
from ..model.records import dump
from ..system import hardware
from ..system.files import files_below, for_each_file, remove, sync_disk, write_json
from ..system.layout import Layout
from ..system.network import Network
from ..system.processes import CommandFailure, as_account, run
from ..verify.inventory import is_library_name
from ..wheels.uv import install_shelved, pinned, root_uv
from . import cudnn_fence, seal, startup
from .generations import MARKER

STARTUP, STARTUP_HOOK = "_gb10_startup.py", "00_gb10.pth"
PLAIN, PROGRAM = 0o644, 0o755


def site_packages(generation: Path) -> Path:
    return next(generation.glob("lib/python*/site-packages"))


def install(layout: Layout, network: Network, environment: Blueprint, generation: Path, *, bytecode: bool) -> None:
    """Make a whole generation, or none."""
    try:
        accepted = _fill(layout, network, environment, generation)
        if not seal.are_as_recorded(files := _settle(environment, generation, bytecode), accepted):
            # uv trusts its cache, which an edit in an older generation may have reached.
            root_uv(layout, network).clear_cache()
            remove(generation)
            _fill(layout, network, environment, generation)
            files = _settle(environment, generation, bytecode)
        seal.write(generation, files)
        sync_disk(generation)
        write_json(generation / MARKER, dump(environment))
    except BaseException:
        remove(generation)
        raise


def _fill(layout: Layout, network: Network, environment: Blueprint, generation: Path) -> dict[str, set[str]]:
    """Return the hashes that its wheels state."""
    python, uv = environment.python, replace(root_uv(layout, network), link_mode="hardlink")
    wheels, locked = environment.lock.wheels, environment.lock.packages
    # What the hub or the store supplies needs no address.
    locked = tuple(replace(each, url="") for each in locked) if environment.dependencies else locked
    requirements = pinned(layout, wheels, locked)
    with_logins = pinned(layout, wheels, (replace(each, url=each.url and network.whole(each.url)) for each in locked))
    uv = replace(uv, folders=[layout.wheel(file.sha256, file.file).parent for file in environment.dependencies])
    uv.create_venv(python, generation)
    if install_shelved(uv, layout, generation / "bin" / "python", locked):
        as_account(lambda: remove(layout.shelf))
    uv.install(generation / "bin" / "python", with_logins, cwd=layout.root)
    _unshare(generation, accepted := seal.recorded(generation))

    packages = site_packages(generation)
    _add(generation / "requirements.txt", requirements)
    settings = f"\n\nstart({dict(environment.env)!r}, {list(environment.preload)}, {list(environment.gpu_modules)})\n"
    _add(packages / STARTUP, inspect.getsource(startup) + settings)
    _add(packages / STARTUP_HOOK, "import _gb10_startup\n")
    cudnn_fence.put_up(packages)
    (generation / seal.FORK).symlink_to(seal.FORK_TARGET)
    return accepted


def _unshare(generation: Path, recorded: Container[str]) -> None:
    """Copy each file that is a link into uv's cache, so that no edit reaches another generation.

    The first to take a file is spared the copy, if the next can tell that it was changed: by RECORD, owner and mode.
    """

    def is_shared(file: os.DirEntry[str]) -> bool:
        status = file.stat(follow_symlinks=False)
        # Nothing would tell that a program has lost its mode. A library does without.
        modes = (PLAIN, PROGRAM) if is_library_name(file.name) else (PLAIN,)
        is_as_unpacked = status.st_uid == os.geteuid() and stat.S_IMODE(status.st_mode) in modes
        may_keep_link = is_as_unpacked and file.path[len(str(generation)) + 1 :] in recorded
        return stat.S_ISREG(status.st_mode) and status.st_nlink > 1 + may_keep_link

    def copy(file: os.DirEntry[str]) -> None:
        shutil.copyfile(file, own := Path(f"{file.path}.gb10-copy"))
        own.chmod(PROGRAM if file.stat().st_mode & stat.S_IXUSR else PLAIN)
        own.replace(file)

    for_each_file(copy, list(filter(is_shared, files_below(generation))))


def _add(path: Path, text: str) -> None:
    """The whole generation is flushed later. A flush here would wait for all that uv wrote."""
    path.write_text(text, encoding="utf-8")
    path.chmod(PLAIN)


def _settle(environment: Blueprint, generation: Path, bytecode: bool) -> dict[str, str]:
    """Hash what was installed, while it is flushed to disk and its bytecode is compiled."""
    sources = _sources(site_packages(generation)) if bytecode else []
    with ThreadPoolExecutor((cores := hardware.cores()) + 1) as pool:
        # compileall's own workers ask for four files at a time, which takes a third longer.
        shares = filter(None, (sources[first::cores] for first in range(cores)))
        meanwhile = [
            pool.submit(sync_disk, generation),
            *(pool.submit(_compile, environment.python, each) for each in shares),
        ]
        files = seal.contents(generation)
    for work in meanwhile:
        work.result()
    return files


def _sources(packages: Path) -> list[str]:
    return [
        file.path
        for file in files_below(packages, but="tests")
        if file.name.endswith(".py") and file.path.isprintable()
    ]


def _compile(python: str, sources: list[str]) -> None:
    """Users cannot write bytecode here. The base Python compiles it, so that root runs no package's .pth file."""
    try:
        run([python, "-I", "-S", "-m", "compileall", "-qq", "-i", "-"], stdin="\n".join(sources))
    except CommandFailure as error:
        # Status 1 is a file that is not valid Python, such as a template, which many wheels hold.
        if error.status != 1:
            raise
