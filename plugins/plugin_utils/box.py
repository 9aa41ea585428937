"""What a run knows of one box."""

from dataclasses import dataclass, field

from ..module_utils.errors import Failure
from ..module_utils.files import Json
from . import nvidia_pins

BUILDER_APT = ["build-essential", "ccache", "git", "patch", "patchelf", "python3-dev"]


def base_apt(more: list[str], offline: bool) -> list[str]:
    return ["python3-packaging", *([] if offline else ["ca-certificates", "python3-pip"]), *more]


@dataclass
class Box:
    host: str
    settings: Json
    may_build: bool = True
    facts: Json = field(default_factory=dict)
    platform: Json = field(default_factory=dict)
    gpu: Json = field(default_factory=dict)
    cuda_home: str = ""
    recipes: dict[str, Json] = field(default_factory=dict)
    unreachable: str = ""
    hub_lost: bool = False
    # Each of these stops all work on the box.
    problems: list[Json] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # By recipe: how it ended here.
    results: dict[str, Json] = field(default_factory=dict)
    # The keys of the fleet's work that this box has set about.
    begun: list[str] = field(default_factory=list)
    # By key: why work that this box did for the fleet failed.
    failed_work: dict[str, Json] = field(default_factory=dict)

    @property
    def is_live(self) -> bool:
        return not self.unreachable and not self.problems

    @property
    def is_prepared(self) -> bool:
        packages = base_apt(self.settings["apt_packages"], self.settings["offline"])
        return bool(self.facts["prepared"]) and not self.lacks(packages)

    def open_recipes(self) -> list[str]:
        wanted = self.settings["recipes"] if self.is_live else []
        return [name for name in wanted if name in self.recipes and name not in self.results]

    def fail(self, recipe: str, failure: Failure) -> None:
        self.results[recipe] = {"status": "failed", "failure": failure.to_dict()}

    def lacks(self, packages: list[str]) -> list[str]:
        return sorted(set(packages) - set(self.facts["packages"].split()) - set(self.settings["apt_skip"]))

    def constraints(self, recipe: str) -> list[str]:
        bounds = self.recipes[recipe]["run"]["constraints"]
        return nvidia_pins.constraints(self.settings["cudnn_version"], bounds, self.settings["nvidia_pins"])

    def gpu_option(self) -> Json:
        """How a smoke test is to use this box's GPU."""
        arch = self.gpu.get("arch", 0)
        # CUDA numbers GPUs by speed unless told to follow nvidia-smi.
        chosen = {"CUDA_DEVICE_ORDER": "PCI_BUS_ID", "CUDA_VISIBLE_DEVICES": str(self.gpu["index"])} if self.gpu else {}
        return {
            "required": self.settings["require_gpu"],
            "capability": f"{arch // 10}.{arch % 10}",
            "env": chosen | self.settings["smoke_env"],
        }

    def verify_target(self) -> Json:
        own = [self.gpu["arch"]] if self.gpu and self.settings["require_gpu"] else []
        keys = ("machine", "python", "cuda", "glibc")
        return {"archs": sorted({*self.platform["archs"], *own}), **{key: self.platform[key] for key in keys}}
