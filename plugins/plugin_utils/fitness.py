"""Judging a box's facts: its platform, and every reason why it cannot be provisioned."""

from collections.abc import Iterator

from packaging.version import Version

from ..module_utils.box.hardware import no_such_python
from ..module_utils.errors import Failure
from ..module_utils.files import GIB, Json
from . import nvidia_pins
from .box import Box

MACHINES = ("aarch64", "x86_64")
SMOKE_MEMORY_GB = 2
DRIVER_FIXES = {
    "version mismatch": "The driver was updated under the running kernel. Reboot the box.",
    "communicate with": "Install the linux-modules-nvidia-*-open package that matches the running kernel, and reboot.",
    "No devices were found": "Restore the box's open driver: the proprietary one does not start a GB10.",
}


def describe(box: Box) -> None:
    """Fill in the box's GPU, toolkit and platform, as far as its facts allow."""
    facts, settings = box.facts, box.settings
    gpus = [gpu for gpu in facts["nvidia"]["gpus"] if settings["gpu"] in ("", str(gpu["index"]))]
    box.gpu = gpus[0] if gpus else {}
    cuda = facts["nvidia"]["cuda"] or nvidia_pins.CUDA
    toolkit = _best_toolkit(facts["toolkits"], cuda)
    box.cuda_home = toolkit.get("home", "")
    box.platform = {
        **{key: facts[key] for key in ("machine", "glibc", "distribution")},
        "python": (facts["python"] or {}).get("version", ""),
        "archs": sorted(settings["cuda_archs"]) or [gpu["arch"] for gpu in gpus[:1]],
        "cuda": cuda,
        # A box with no toolkit takes what is built with the one that its driver was made for.
        "toolkit": toolkit.get("release", cuda),
        "cudnn": settings["cudnn_version"],
    }


def _best_toolkit(toolkits: list[Json], cuda: str) -> Json:
    def merit(toolkit: Json) -> tuple[bool, bool, Version]:
        return Version(toolkit["release"]) <= Version(cuda), toolkit["default"], Version(toolkit["version"])

    usable = [toolkit for toolkit in toolkits if Version(toolkit["release"]) >= Version(nvidia_pins.CUDA)]
    return max(usable, key=merit, default={})


def problems(box: Box) -> Iterator[Failure]:
    facts, settings = box.facts, box.settings
    if facts["machine"] not in MACHINES or not facts["has_apt"]:
        yield Failure(f"This box runs {facts['distribution']} on {facts['machine']}.", "Use Ubuntu or Debian, 64-bit.")
    if not facts["python"]:
        yield no_such_python(settings["python"])
    if settings["cuda_home"] and not box.cuda_home:
        yield Failure(f"{settings['cuda_home']} has no working bin/nvcc of CUDA 13.", "Correct gb10_cuda_home.")
    yield from gpu_problems(box)
    if settings["require_gpu"] and (available := facts["memory"]["available"] / GIB) < SMOKE_MEMORY_GB:
        yield Failure(
            f"Only {available:.1f} GiB of memory is available, and a smoke test could freeze the box.",
            "Stop what uses it, such as a loaded model.",
        )


def gpu_problems(box: Box) -> Iterator[Failure]:
    nvidia, settings = box.facts["nvidia"], box.settings
    if not nvidia["gpus"]:
        if settings["require_gpu"] or not box.platform["archs"]:
            yield _no_gpu(nvidia)
        return
    listing = ", ".join(f"{gpu['index']}: {gpu['name']} (sm_{gpu['arch']})" for gpu in nvidia["gpus"])
    if not box.gpu:
        yield Failure(f"gb10_gpu is {settings['gpu']}, and the GPUs are {listing}.", "Give one of these indexes.")
        return
    if not settings["gpu"] and len({gpu["arch"] for gpu in nvidia["gpus"]}) > 1:
        yield Failure(f"This box has different GPUs: {listing}.", "Choose one by its index with gb10_gpu.")
    if int(box.gpu["driver"].partition(".")[0]) < nvidia_pins.OLDEST_DRIVER:
        yield Failure(
            f"Driver {box.gpu['driver']} is too old for CUDA 13.",
            f"Update the box to driver {nvidia_pins.OLDEST_DRIVER} or newer, and reboot.",
        )
    if settings["require_gpu"] and min(box.platform["archs"]) > box.gpu["arch"]:
        yield Failure(
            f"No code for gb10_cuda_archs {box.platform['archs']} runs on this sm_{box.gpu['arch']} GPU.",
            f"Add {box.gpu['arch']} to gb10_cuda_archs, or leave it unset.",
        )


def _no_gpu(nvidia: Json) -> Failure:
    what = "The GB10 is on the PCI bus, but its driver does not work" if nvidia["gb10_on_pci"] else "No GPU answers"
    fix = next((fix for sign, fix in DRIVER_FIXES.items() if sign in nvidia["error"]), "Install NVIDIA's open driver.")
    return Failure(
        f"{what}: {nvidia['error'].rstrip('.')}.",
        f"{fix} For a box that only builds, set gb10_require_gpu: false and gb10_cuda_archs.",
    )


def warnings(box: Box) -> Iterator[str]:
    toolkits, platform = box.facts["toolkits"], box.platform
    if box.cuda_home and len(toolkits) > 1:
        releases = ", ".join(toolkit["release"] for toolkit in toolkits)
        yield f"CUDA {releases} are installed. Builds use {box.cuda_home}; gb10_cuda_home chooses another."
    if Version(platform["toolkit"]) > Version(platform["cuda"]):
        yield f"PTX from the CUDA {platform['toolkit']} toolkit will not load on this CUDA {platform['cuda']} driver."
