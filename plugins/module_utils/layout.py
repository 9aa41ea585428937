"""Where things lie under `gb10_root`. Root owns all of it but `build/` and `hub/state/`."""

import re
from dataclasses import dataclass
from pathlib import Path

from .errors import Failure
from .files import digest

ACCOUNT = "gb10-build"
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"
RECIPE_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")


def check_recipe_name(name: str) -> str:
    if not RECIPE_NAME.fullmatch(name):
        raise Failure(f"{name!r} cannot name a recipe.", "Use up to 40 lower-case letters, digits and _.")
    return name


def check_file_name(name: str) -> str:
    if name in ("", ".", "..") or "/" in name or "\0" in name:
        raise Failure(f"{name!r} is not a plain file name.", "Give a name with no folder in it.")
    return name


def check_root(root: str) -> Path:
    path = Path(root)
    if not path.is_absolute() or ".." in path.parts or len(path.parts) < 2 or re.search(r"[:\x00-\x1f]", root):
        raise Failure(f"gb10_root is {root!r}.", "Give an absolute path without '..' or ':', such as /opt/gb10.")
    return path


@dataclass(frozen=True)
class Workspace:
    """One recipe's build folders. Their paths never change, since ccache and Bazel miss when paths move."""

    path: Path

    @property
    def src(self) -> Path:
        return self.path / "src"

    @property
    def build(self) -> Path:
        return self.path / "build"

    @property
    def out(self) -> Path:
        return self.path / "out"

    @property
    def venv(self) -> Path:
        return self.path / "venv"

    @property
    def job(self) -> Path:
        return self.path / "job"

    @property
    def home(self) -> Path:
        return self.path / "home"

    @property
    def tmp(self) -> Path:
        return self.path / "tmp"

    @property
    def cache(self) -> Path:
        return self.path / "cache"

    @property
    def files(self) -> Path:
        return self.path / "files"

    @property
    def downloads(self) -> Path:
        return self.path / "downloads"

    @property
    def stamp(self) -> Path:
        """Names the artifact whose fetched and patched source is in `src`."""
        return self.path / "source.json"


class Layout:
    def __init__(self, root: str) -> None:
        self.root = check_root(root)
        # In the names of what lies outside the root, such as units, so that two roots on a box do not collide.
        self.tag = digest(str(self.root))[:6]
        # No other folder, a user's or ours, holds a file of this name.
        self.marker = self.root / "gb10-wheels-root.json"
        self.uv = self.root / "bin" / "uv"
        self.runtimes = self.root / "lib"
        self.envs = self.root / "envs"
        self.generations = self.root / "generations"
        self.wheels = self.root / "wheels"
        self.cache = self.root / "cache"
        self.logs = self.root / "logs"
        self.locks = self.root / "locks"
        self.build_lock = self.locks / "build"
        self.deploy_lock = self.locks / "deploy"
        self.hub_lock = self.locks / "hub"
        self.hub = self.root / "hub"
        self.build = self.root / "build"
        self.workspaces = self.build / "work"
        self.build_cache = self.build / "cache"

    def workspace(self, recipe: str) -> Workspace:
        return Workspace(self.workspaces / check_recipe_name(recipe))

    def workspace_lock(self, recipe: str) -> Path:
        return self.locks / f"work-{check_recipe_name(recipe)}"

    def cudnn(self, version: str) -> Path:
        """The version is in the path so that a build's caches notice a change."""
        return self.build / "cudnn" / check_file_name(version) / "nvidia" / "cudnn"

    def wheel(self, sha256: str, file: str) -> Path:
        return self.wheels / check_file_name(sha256[:16]) / check_file_name(file)
