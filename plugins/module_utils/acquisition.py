"""Bringing an artifact's wheels into a box's cache, and judging them there, whatever their origin."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename

from . import wheel_cache
from .build import spec
from .build.job_state import JobFiles
from .errors import Failure
from .files import Json, read_json, remove, sha256_of
from .foreign import best_file
from .layout import Layout, Workspace
from .network import Network, file_name_of
from .processes import CommandFailure, as_account, run
from .uv import Unsatisfiable, Uv
from .verify.api import Target, local_target, parse_expectations, verify_wheel


class Unsuitable(Failure):
    """There is no such wheel, or it cannot run here. For `origin: auto` that means a build."""


class Damaged(Unsuitable):
    """The file is not a whole wheel."""


def distribution_of(file: str) -> str:
    try:
        return parse_wheel_filename(file)[0]
    except InvalidWheelFilename as error:
        raise Failure(f"{file} is not the name of a wheel.", "Keep the name that its maker gave it.") from error


@dataclass(frozen=True)
class Acquisition:
    layout: Layout
    network: Network
    platform: Json
    python: str
    cuda_home: str
    expectations: Json
    uv_options: Sequence[str] = ()

    def target(self, python: str) -> Target:
        libraries = [f"{self.cuda_home}/lib64"] if self.cuda_home else []
        return local_target(self.platform["archs"], python, self.platform["cuda"], libraries)

    def confined(self, work: Callable[[], Json]) -> Json:
        """Root does not parse a stranger's wheel."""
        return as_account(work)

    def from_index(self, index: Json) -> list[Json]:
        uv = Uv(self.layout.uv, self.layout.cache / "uv", self.network)
        options = [
            "--no-deps",
            "--refresh",
            *self.uv_options,
            *(["--prerelease=allow"] if index["prereleases"] else []),
        ]
        try:
            packages = uv.resolve(self.python, index["requirements"], *options, index=index["url"])
        except Unsatisfiable as error:
            raise Unsuitable(
                f"The index has no wheels of {', '.join(index['requirements'])} for this box.",
                "Build them with origin: build, or name another index.",
                detail=error.detail,
            ) from error
        return self.from_urls([best_file(package["files"], self.platform) for package in packages])

    def from_urls(self, urls: Sequence[Json]) -> list[Json]:
        wheels = []
        for item in urls:
            file, sha256 = item.get("file") or file_name_of(item["url"]), item["sha256"]
            distribution_of(file)
            self.network.download(item["url"], self.layout.wheel(sha256 or "unknown", file), [sha256] if sha256 else [])
            wheels.append(self._judge(file, sha256, self.platform["python"]))
        return wheels

    def from_job(self, recipe: str, artifact: str) -> tuple[list[Json], Json]:
        """Return the wheels, and the record of how they were made."""
        workspace = self.layout.workspace(recipe)
        try:
            found = as_account(lambda: _built_wheels(workspace, artifact))
            for wheel in found:
                wheel_cache.add_built(self.layout, Path(wheel["path"]), wheel["sha256"])
            wheels = [self._judge(Path(wheel["path"]).name, wheel["sha256"], wheel["python"]) for wheel in found]
        except Unsuitable as refusal:
            as_account(partial(_reject, workspace, refusal))
            refusal.log = str(JobFiles(workspace).log)
            raise
        except Failure as failure:
            failure.log = str(JobFiles(workspace).log)
            raise
        return wheels, as_account(lambda: _record(workspace, self.cuda_home))

    def _judge(self, file: str, sha256: str, python: str) -> Json:
        path, name = self.layout.wheel(sha256, file), distribution_of(file)
        expected = {canonicalize_name(key): value for key, value in self.expectations.items()}

        def verify() -> Json:
            expectations = parse_expectations(expected.get(canonicalize_name(name), {}))
            report = verify_wheel(path, self.target(python), expectations)
            return {"report": report.to_dict(), "refusal": None if report.accepted else report.refusal().to_dict()}

        answer = self.confined(verify)
        if answer["refusal"]:
            remove(path.parent)
            refusal = answer["refusal"]
            kind = Damaged if answer["report"]["verdict"] == "corrupt" else Unsuitable
            raise kind(f"{file} is refused as {answer['report']['verdict']}. {refusal['cause']}", refusal["fix"])
        size = path.stat().st_size
        return {"file": file, "name": name, "sha256": sha256, "size": size, "python": python, **answer["report"]}


def _built_wheels(workspace: Workspace, artifact: str) -> list[Json]:
    files = JobFiles(workspace)
    state = files.read()
    if (state.get("artifact"), state.get("state")) != (artifact, "succeeded"):
        raise Failure("The workspace no longer holds this build.", "Run again.")
    found = []
    for wheel in read_json(files.spec)["wheels"]:
        paths = spec.wheels_matching(wheel["pattern"], workspace.path)
        if len(paths) != 1:
            failure = Damaged(
                f"The build ended well, but {len(paths)} files match {wheel['pattern']}.",
                "Each pattern of the recipe's build.wheels must match exactly one.",
            )
            _reject(workspace, failure)
            raise failure
        found.append({"path": str(paths[0].resolve()), "sha256": sha256_of(paths[0]), "python": wheel["python"]})
    return found


def _reject(workspace: Workspace, refusal: Unsuitable) -> None:
    """Fail the job. The next run judges a whole wheel again without building it, and makes a damaged one anew."""
    files = JobFiles(workspace)
    files.record_failure(refusal, {"steps_done": 0} if isinstance(refusal, Damaged) else {})
    for wheel in read_json(files.spec)["wheels"] if isinstance(refusal, Damaged) else []:
        for path in spec.wheels_matching(wheel["pattern"], workspace.path):
            remove(path)


def _record(workspace: Workspace, cuda_home: str) -> Json:
    state, stamp = JobFiles(workspace).read(), read_json(workspace.stamp)
    programs = ["gcc", "cmake", "ninja", *(["nvcc"] if cuda_home else [])]
    path = read_json(JobFiles(workspace).spec)["env"]["PATH"]
    return {
        **{key: stamp[key] for key in ("revision", "patches", "downloads")},
        **{key: state[key] for key in ("jobs", "peak_memory", "memory_cap")},
        "seconds": round(state["seconds"]),
        "toolchain": {name: version for name in programs if (version := _version(name, path))},
        "packages": read_json(workspace.venv / "gb10.json").get("packages", {}),
    }


def _version(program: str, path: str) -> str:
    try:
        lines = run([program, "--version"], {"PATH": path}).splitlines()
    except CommandFailure:
        return ""
    return next((line for line in lines if "release" in line), lines[0] if lines else "")
