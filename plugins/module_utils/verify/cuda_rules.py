"""Which CUDA a wheel was built for."""

import re
from collections.abc import Iterator

from .inventory import Binary, Inventory
from .report import Finding
from .target import Target

# Only these follow CUDA's major: libcufft.so.12 belongs to CUDA 13. auditwheel adds a hash to a name.
_VERSIONED_LIBRARY = re.compile(r"lib(?:cudart|cublas|cublasLt|nvrtc)(?:[-.][0-9a-f]{8})?\.so\.(\d\d)\b")
_NAME_SUFFIX = re.compile(r"[-_+.]cu(?:da)?(1\d)(?:\d|x)?(?![a-z0-9])")


def built_for(binary: Binary) -> int | None:
    """The CUDA major that a binary links, or else the one that wrote its PTX."""
    names = [binary.name, *(binary.linkage.needed if binary.linkage else [])]
    linked = [int(match[1]) for name in names if (match := _VERSIONED_LIBRARY.match(name))]
    return max(linked or [image.isa[0] + 4 for image in binary.images if image.isa[0]], default=None)


def cuda_majors(inventory: Inventory) -> list[int]:
    majors = {major for binary, _ in inventory.elves if (major := built_for(binary))}
    if not majors and inventory.elves:
        majors = set(map(int, _NAME_SUFFIX.findall(f"{inventory.metadata.name} {inventory.metadata.version}")))
    return sorted(majors)


def check_cuda(majors: list[int], target: Target) -> Iterator[Finding]:
    if not majors or target.cuda_major in majors:
        return
    if majors[0] > target.cuda_major:
        yield Finding(
            "cuda_too_new",
            "error",
            f"It was built for CUDA {majors[0]}, and the driver stops at CUDA {target.cuda}.",
            f"Use a wheel for CUDA {target.cuda_major}, or a newer driver.",
        )
    else:
        older = max(major for major in majors if major < target.cuda_major)
        yield Finding(
            "cuda_older",
            "warning",
            f"It was built for CUDA {older}, so a CUDA {target.cuda_major} toolkit cannot supply its libraries.",
            f"Install its CUDA {older} packages with it, or use a wheel for CUDA {target.cuda_major}.",
        )
