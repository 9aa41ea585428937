"""A recipe's build venv, and pip's cuDNN for builds."""

import sys
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..errors import Failure
from ..files import Json, read_json, remove, sync_disk, write_json
from ..layout import Layout
from ..network import Network
from ..uv import Uv, pinned
from .job_state import ACTIVE, JobFiles

CUDNN = "nvidia-cudnn-cu13"
# What pip assumes of a project that declares no build system.
LEGACY_BUILD_SYSTEM = ["setuptools", "wheel"]


def build_uv(layout: Layout, network: Network) -> Uv:
    return Uv(layout.uv, layout.build_cache / "uv", network)


@dataclass(frozen=True)
class BuildVenv:
    layout: Layout
    name: str
    python: str
    packages: Sequence[str]
    files: Sequence[str]
    constraints: Sequence[str]

    @property
    def path(self) -> Path:
        return self.layout.workspace(self.name).venv

    def _inputs(self) -> Json:
        source = self.layout.workspace(self.name).src
        requirements = ["pip", *self.packages]
        for name in self.files:
            requirements += _requirements_in(source / name)
        return {"python": self.python, "requirements": requirements, "constraints": list(self.constraints)}

    def is_ready(self) -> bool:
        building = JobFiles(self.layout.workspace(self.name)).read().get("state") in ACTIVE
        return building or read_json(self.path / "gb10.json").get("inputs") == self._inputs()

    def ensure(self, network: Network) -> bool:
        if self.is_ready():
            return False
        inputs, uv = self._inputs(), build_uv(self.layout, network)
        packages = uv.resolve(self.python, inputs["requirements"], constraints=self.constraints)
        if self.path.exists() and not (self.path / "gb10.json").exists():
            uv.clear_cache()
        remove(self.path)
        uv.create_venv(self.python, self.path)
        uv.install(self.path / "bin" / "python", pinned(packages))
        sync_disk(self.path)
        versions = {package["name"]: package["version"] for package in packages}
        write_json(self.path / "gb10.json", {"inputs": inputs, "packages": versions})
        return True


def _requirements_in(path: Path) -> list[str]:
    if path.name == "pyproject.toml":
        try:
            project = tomllib.loads(path.read_text()) if path.exists() else {}
        except tomllib.TOMLDecodeError as error:
            raise Failure(f"{path} is not valid TOML: {error}.") from error
        return list(project.get("build-system", {}).get("requires", LEGACY_BUILD_SYSTEM))
    if not path.is_file():
        raise Failure(f"The source has no {path}.", "Correct the recipe's build.pip_files.")
    return path.read_text().splitlines()


def _cudnn_link(layout: Layout, version: str) -> Path:
    return layout.cudnn(version) / "lib" / "libcudnn.so"


def has_cudnn(layout: Layout, version: str) -> bool:
    return _cudnn_link(layout, version).exists()


def ensure_cudnn(layout: Layout, network: Network, version: str) -> bool:
    if has_cudnn(layout, version):
        return False
    uv, target = build_uv(layout, network), layout.cudnn(version).parent.parent
    # Without its dependencies: it asks for cuBLAS with no bound, and a build needs only its headers and libraries.
    packages = uv.resolve(sys.executable, [f"{CUDNN}=={version}"], "--no-deps")
    if target.exists():
        uv.clear_cache()
    remove(target)
    uv.install(sys.executable, pinned(packages), "--target", target)
    sync_disk(target)
    # The wheel lacks the plain name that linkers look for. The link comes last, and so marks a whole install.
    _cudnn_link(layout, version).symlink_to(f"libcudnn.so.{version.partition('.')[0]}")
    return True
