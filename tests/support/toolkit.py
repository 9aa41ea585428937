"""A CUDA 13.0 toolkit for this machine, put together from NVIDIA's wheels."""

import platform
from pathlib import Path

from tests.support.downloads import cached_folder, pip

PARTS = [
    "nvidia-cuda-nvcc==13.0.88",
    "nvidia-cuda-crt==13.0.88",
    "nvidia-nvvm==13.0.88",
    "nvidia-cuda-runtime==13.0.96",
    "nvidia-cuda-cccl==13.0.85",
]
HOME = "nvidia/cu13"


def _install(folder):
    pip("install", "--no-deps", "--only-binary=:all:", "--no-cache-dir", "--target", folder, *PARTS)
    # Wheels hold no links, but nvcc and CMake look for these two.
    (folder / HOME / "lib64").symlink_to("lib")
    (folder / HOME / "lib/libcudart.so").symlink_to("libcudart.so.13")


def cuda_home() -> Path:
    """The folder with `bin/nvcc`, `include` and `lib64`. nvcc also needs the machine's g++."""
    return cached_folder(f"cuda-13.0-{platform.machine()}", _install) / HOME
