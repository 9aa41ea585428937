"""NVIDIA's pip packages as one set. Unpinned, they resolve to releases whose PTX the box's driver cannot read."""

from collections.abc import Iterable

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

# Driver 580 is the oldest that runs CUDA 13, and every newer one runs this set too.
OLDEST_DRIVER = 580
CUDA = "13.0"
CUDA_13_0 = (
    "nvidia-cublas==13.1.0.3",
    "nvidia-cuda-cccl==13.0.85",
    "nvidia-cuda-crt==13.0.88",
    "nvidia-cuda-cupti==13.0.85",
    "nvidia-cuda-nvcc==13.0.88",
    "nvidia-cuda-nvrtc==13.0.88",
    "nvidia-cuda-runtime==13.0.96",
    "nvidia-cufft==12.0.0.61",
    "nvidia-curand==10.4.0.35",
    "nvidia-cusolver==12.0.4.66",
    "nvidia-cusparse==12.6.3.3",
    "nvidia-nccl-cu13==2.30.7",
    "nvidia-nvjitlink==13.0.88",
    "nvidia-nvshmem-cu13==3.4.5",
    "nvidia-nvvm==13.0.88",
)


def constraints(cudnn_version: str, *overrides: Iterable[str]) -> list[str]:
    """The set, in which each later bound on a package replaces the earlier one."""
    bounds = [*CUDA_13_0, f"nvidia-cudnn-cu13=={cudnn_version}", *(bound for group in overrides for bound in group)]
    return sorted({canonicalize_name(Requirement(bound).name): bound for bound in bounds}.values())
