"""Choosing and downloading wheels for a platform that need not be this machine's."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packaging.tags import compatible_tags, cpython_tags
from packaging.utils import parse_wheel_filename

from .errors import Failure
from .files import Json
from .uv import Uv

# The versions of glibc that uv has a name for.
UV_GLIBC_MINORS = (17, 28, *range(31, 41))
OLD_POLICIES = {17: "manylinux2014", 12: "manylinux2010", 5: "manylinux1"}
DOWNLOADS_AT_ONCE = 4


def _glibc_minor(platform: Json) -> int:
    return int(platform["glibc"].split(".")[1])


def uv_options(platform: Json) -> list[str]:
    minor = max(known for known in UV_GLIBC_MINORS if known <= _glibc_minor(platform))
    return [f"--python-version={platform['python']}", f"--python-platform={platform['machine']}-manylinux_2_{minor}"]


def best_file(files: Sequence[Json], platform: Json) -> Json:
    """Of several files that suit the platform, the one that an installer there would take."""
    minors = range(_glibc_minor(platform), 4, -1)
    policies = [name for minor in minors for name in (f"manylinux_2_{minor}", OLD_POLICIES.get(minor)) if name]
    systems = [f"{policy}_{platform['machine']}" for policy in (*policies, "linux")]
    version, abi = tuple(map(int, platform["python"].split("."))), f"cp{platform['python'].replace('.', '')}"
    order = [*cpython_tags(version, [abi], systems), *compatible_tags(version, abi, systems)]
    ranks = {tag: rank for rank, tag in reversed(list(enumerate(order)))}
    return min(files, key=lambda file: min(ranks.get(tag, len(order)) for tag in parse_wheel_filename(file["file"])[3]))


def download_locked(uv: Uv, platform: Json, files: Sequence[Json], path_of: Callable[[str, str], Path]) -> None:
    """A lock keeps no address, so the index is asked where each file is. Only the lock's hash is accepted."""
    pins = [f"{file['name']}=={file['version']}" for file in files]
    packages = uv.resolve(sys.executable, pins, "--no-deps", "--refresh", *uv_options(platform))
    urls = {found["sha256"]: found["url"] for package in packages for found in package["files"]}

    def download(file: Json) -> None:
        if file["sha256"] not in urls:
            raise Failure(
                f"The index no longer has {file['file']} with sha256 {file['sha256']}.",
                "Use the index that the lock was made with, or lock again with gb10_relock: true.",
            )
        uv.network.download(urls[file["sha256"]], path_of(file["sha256"], file["file"]), [file["sha256"]])

    with ThreadPoolExecutor(DOWNLOADS_AT_ONCE) as pool:
        list(pool.map(download, files))
