"""Resolving and installing with the pinned uv. Only wheels are installed, so no package's code runs."""

import shlex
import tempfile
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from .diagnosis.api import diagnose_text
from .errors import Failure
from .files import Json
from .network import Network, file_name_of, redact
from .processes import CommandFailure, run


class Unsatisfiable(Failure):
    """The index answered, and has nothing that meets the requirements."""


@dataclass(frozen=True)
class Uv:
    program: Path
    cache: Path
    network: Network
    # Folders of wheels that replace the index.
    folders: Sequence[Path] = ()

    def __call__(self, *arguments: str | Path, cwd: Path = Path("/"), stdin: str = "", index: str = "") -> str:
        env = {
            **self.network.variables(),
            "UV_CACHE_DIR": str(self.cache),
            "UV_SYSTEM_CERTS": "1",
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_HTTP_TIMEOUT": "120",
            "NO_COLOR": "1",
        }
        if self.network.index_url:
            env["UV_DEFAULT_INDEX"] = self.network.whole(self.network.index_url)
        if index:
            env["UV_INDEX"] = self.network.whole(index)
        try:
            return run([self.program, *arguments], env, cwd, stdin)
        except CommandFailure as error:
            output = redact(error.output).strip()
            failure = diagnose_text(output).failure(f"`uv {shlex.join(map(str, arguments[:2]))}` failed.")
            # A server that refuses us looks to uv like one that lacks the package, but for a hint.
            lacking = "No solution found" in output and "could not be queried" not in output
            raise (Unsatisfiable if lacking else Failure)(failure.cause, failure.fix, detail=output[-1500:]) from error

    def resolve(
        self,
        python: str | Path,
        requirements: Iterable[str],
        *options: str | Path,
        constraints: Sequence[str] = (),
        cwd: Path = Path("/"),
        index: str = "",
    ) -> list[Json]:
        """Return the packages, each with `name`, `version` and the `files` that suit this box.

        Requirements that name a local wheel are left out of the result; their dependencies are not.
        """
        with tempfile.NamedTemporaryFile("w", suffix=".txt") as bounds:
            bounds.write("\n".join(constraints) + "\n")
            bounds.flush()
            options = ("--no-build", "--constraints", bounds.name, *options)
            packages = self._compile(python, requirements, options, cwd, index)
        return [
            {"name": package["name"], "version": package["version"], "files": [_file(w) for w in package["wheels"]]}
            for package in packages
            if "wheels" in package
        ]

    def source_package(self, python: str, requirement: str) -> Json:
        """Find an sdist. Reading its metadata can run its code, so this is for the build account only."""
        packages = self._compile(python, [requirement], ("--no-deps", "--refresh"), Path("/"), "")
        if not packages or "sdist" not in packages[0]:
            raise Failure(f"The index has no source package for {requirement}.", "Build it from its git repository.")
        return _file(packages[0]["sdist"])

    def _compile(
        self, python: str | Path, requirements: Iterable[str], options: Sequence[str | Path], cwd: Path, index: str
    ) -> list[Json]:
        command = ("pip", "compile", "-", "--python", python, "--format", "pylock.toml", *self.sources(), *options)
        output = self(*command, cwd=cwd, stdin="\n".join(requirements) + "\n", index=index)
        return list(tomllib.loads(output).get("packages", []))

    def clear_cache(self) -> None:
        """For use after an install that was cut short. uv trusts its cache, where a power cut can leave empty files."""
        self("cache", "clean")

    def create_venv(self, python: str, path: Path) -> None:
        self("venv", "--no-project", "--python", python, path)

    def install(self, python: Path | str, requirements: str, *options: str | Path, cwd: Path = Path("/")) -> None:
        """Install exactly `requirements`, each checked against its hash."""
        self(
            *("pip", "sync", "-", "--python", python, "--require-hashes", "--no-build", *self.sources(), *options),
            cwd=cwd,
            stdin=requirements,
        )

    def sources(self) -> list[str]:
        folders = self.folders or ([Path(self.network.wheelhouse)] if self.network.wheelhouse else [])
        return ["--no-index", *(f"--find-links={folder}" for folder in folders)] if folders else []


def _file(entry: Json) -> Json:
    url = entry.get("url") or Path(entry["path"]).as_uri()
    if "sha256" not in entry.get("hashes", {}):
        raise Failure(f"The index gives no sha256 for {file_name_of(url)}.", "Use an index that does.")
    return {"file": file_name_of(url), "sha256": entry["hashes"]["sha256"], "url": url}


def pinned(packages: Iterable[Json]) -> str:
    """Write resolved packages as a requirements file with hashes."""
    return "".join(
        f"{package['name']}=={package['version']}"
        + "".join(f" --hash=sha256:{file['sha256']}" for file in package["files"])
        + "\n"
        for package in packages
    )


def by_file(wheel: Path, root: Path, extras: Sequence[str] = ()) -> str:
    """Name a wheel by its path: by name, the resolver would take the index's CPU wheel of the same version."""
    return f"./{quote(str(wheel.relative_to(root)), safe='/+')}" + (f"[{','.join(extras)}]" if extras else "")
