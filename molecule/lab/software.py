"""What boxes have besides Debian's packages: a CUDA toolkit and Bazel."""

import hashlib
import shutil
import sys
import urllib.request
from pathlib import Path

from . import host

CUDA_HOME = "/usr/local/cuda-13.0"
CUDA_WHEELS = [
    "nvidia-cuda-cccl==13.0.85",
    "nvidia-cuda-crt==13.0.88",
    "nvidia-cuda-nvcc==13.0.88",
    "nvidia-cuda-runtime==13.0.96",
    "nvidia-nvvm==13.0.88",
]

BAZEL_HOME = "/opt/bazel"
BAZEL_RELEASE = "https://github.com/bazelbuild/bazel/releases/download/7.4.1/bazel-7.4.1-linux-"
BAZEL_BINARIES = {
    "x86_64": ("x86_64", "c97f02133adce63f0c28678ac1f21d65fa8255c80429b588aeeba8a1fac6202b"),
    "aarch64": ("arm64", "d7aedc8565ed47b6231badb80b09f034e389c5f2b1c2ac2c55406f7c661d8b88"),
}


def toolkit(machine: str = host.MACHINE) -> Path:
    """A CUDA 13.0 toolkit for that CPU, put together from NVIDIA's wheels."""
    home = "nvidia/cu13"

    def install(folder: Path) -> None:
        host.say(f"downloading nvcc for {machine}")
        options = [f"--platform={policy}_{machine}" for policy in ("manylinux2014", "manylinux2010", "manylinux_2_28")]
        options += ["--no-deps", "--only-binary=:all:", "--no-cache-dir", f"--target={folder}"]
        host.run(sys.executable, "-m", "pip", "install", *options, *CUDA_WHEELS)
        # Wheels hold no links, but nvcc and CMake look for these two.
        (folder / home / "lib64").symlink_to("lib")
        (folder / home / "lib/libcudart.so").symlink_to("libcudart.so.13")
        _open_to_all(folder)

    return host.cached(f"cuda-{machine}", host.digest(CUDA_WHEELS), install) / home


def bazel() -> Path:
    """Bazel 7 for this machine, to be mounted at BAZEL_HOME. The program is `bin/bazel-real`."""
    # conda-forge has no Bazel 7 for arm64.
    if shutil.which("micromamba") and host.MACHINE == "x86_64":
        return host.cached("bazel", "conda-7", _bazel_from_conda)
    return host.cached("bazel", host.digest(BAZEL_BINARIES), _bazel_from_release)


def _bazel_from_conda(folder: Path) -> None:
    host.say("installing Bazel from conda-forge")
    options = ["--yes", "--always-copy", f"--prefix={folder}", f"--relocate-prefix={BAZEL_HOME}"]
    host.run("micromamba", "create", *options, "--channel=conda-forge", "bazel=7")
    # Bazel unpacks its helper programs into each user's cache, where their run path no longer finds these.
    helpers = folder / "helper-libraries"
    helpers.mkdir()
    for pattern in ("libabsl_*.so.*", "libprotobuf.so.*", "libutf8_*.so.*"):
        for library in (folder / "lib").glob(pattern):
            (helpers / library.name).symlink_to(f"../lib/{library.name}")
    _open_to_all(folder)


def _bazel_from_release(folder: Path) -> None:
    suffix, sha256 = BAZEL_BINARIES[host.MACHINE]
    url = BAZEL_RELEASE + suffix
    host.say(f"downloading {url}")
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            program = response.read()
    except OSError as error:
        raise host.LabError(f"cannot download {url}: {error}") from error
    if hashlib.sha256(program).hexdigest() != sha256:
        raise host.LabError(f"{url} does not have the sha256 {sha256}")
    path = folder / "bin/bazel-real"
    path.parent.mkdir(parents=True)
    path.write_bytes(program)
    path.chmod(0o755)
    _open_to_all(folder)


def _open_to_all(folder: Path) -> None:
    """Every account of a box must be able to read a mount, whatever the umask here."""
    host.run("chmod", "-R", "a+rX", folder)
