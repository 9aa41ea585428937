"""Resolving and installing with the pinned uv. Only wheels are installed, so no package's code runs."""

import os
import re
import shlex
import shutil
import sys
import tempfile
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from ..diagnosis.api import diagnose_text
from ..model.errors import Failure
from ..model.names import normal_name
from ..model.records import Json
from ..model.text import redact
from ..model.wheels import File, Package
from ..system.layout import Layout
from ..system.network import Network, file_name_of
from ..system.processes import CommandFailure, run

LOG_LINE = re.compile(r"(?m)^(DEBUG|INFO|WARN) .*\n")
LONGEST_ACCOUNT = 20_000
DENIED = re.compile(r"could not be queried|40[13]\s+(Unauthorized|Forbidden)")


class Unsatisfiable(Failure):
    """The index answered, and has nothing that meets the requirements."""


@dataclass(frozen=True)
class Offer(File):
    url: str
    size: int = 0


@dataclass(frozen=True)
class Published(Package):
    """A package as an index has it."""

    files: tuple[Offer, ...]


@dataclass(frozen=True)
class Uv:
    program: Path
    cache: Path
    network: Network
    # Folders of wheels that replace the index.
    folders: Sequence[Path] = ()
    # With hard links, an edit in one environment would reach the cache and all the others.
    link_mode: str = "copy"

    def __call__(self, *arguments: str | Path, cwd: Path = Path("/"), stdin: str = "", index: str = "") -> str:
        return self._run(arguments, {"UV_INDEX": self.network.whole(index)} if index else {}, cwd, stdin)

    def explained(self, *arguments: str | Path, cwd: Path) -> str:
        """Return the output together with the resolver's log."""
        return self._run(arguments, {"RUST_LOG": "uv_resolver=debug"}, cwd, "", with_errors=True)

    def _run(
        self, arguments: Sequence[str | Path], more: Mapping[str, str], cwd: Path, stdin: str, with_errors: bool = False
    ) -> str:
        env = {
            **more,
            **self.network.variables(),
            "UV_CACHE_DIR": str(self.cache),
            "UV_LINK_MODE": self.link_mode,
            "UV_SYSTEM_CERTS": "1",
            "UV_PYTHON_DOWNLOADS": "never",
            "UV_HTTP_TIMEOUT": "120",
            "NO_COLOR": "1",
        }
        if self.network.index_url:
            env["UV_DEFAULT_INDEX"] = self.network.whole(self.network.index_url)
        try:
            return run([self.program, *arguments], env, cwd, stdin, with_errors=with_errors)
        except CommandFailure as error:
            output = redact(LOG_LINE.sub("", error.output)).strip()
            failure = diagnose_text(output).failure(f"`uv {shlex.join(map(str, arguments[:2]))}` failed.")
            # A server that refuses us looks to uv like one that lacks the package, but for a hint.
            lacking = "No solution found" in output and not DENIED.search(output)
            if lacking:
                raise Unsatisfiable(failure.cause, failure.fix, detail=output[:LONGEST_ACCOUNT]) from error
            raise Failure(failure.cause, failure.fix, detail=output[-1500:]) from error

    def resolve(
        self,
        python: str | Path,
        requirements: Sequence[str],
        *options: str | Path,
        constraints: Sequence[str] = (),
        preferences: Mapping[str, str] = {},
        cwd: Path = Path("/"),
        index: str = "",
    ) -> list[Published]:
        """Return the packages, each with the files that suit this box.

        Requirements that name a local wheel are left out of the result; their dependencies are not.
        """
        with tempfile.TemporaryDirectory() as scratch:
            (bounds := Path(scratch, "bounds.txt")).write_text("\n".join(constraints) + "\n")
            write_preferences(output := Path(scratch, "pylock.toml"), preferences)
            options = ("--no-build", f"--constraints={bounds}", f"--output-file={output}", *options)
            packages = self._compile(python, requirements, options, cwd, index)
        # Without `packaging`, which a box may lack in check mode.
        files = (file_name_of(line) for line in requirements if line.startswith("./"))
        ours = {normal_name(file.partition("-")[0]) for file in files}
        for name in (each["name"] for each in packages if "wheels" not in each and each["name"] not in ours):
            raise Failure(f"{name} is required by its address.", "Give it a recipe, and build against that.")
        return [
            Published(package["name"], package["version"], tuple(map(offer_of, package["wheels"])))
            for package in packages
            if "wheels" in package
        ]

    def source_package(self, python: str, requirement: str) -> Offer:
        """Find an sdist. Reading its metadata can run its code, so this is for the build account only."""
        packages = self._compile(python, [requirement], ("--no-deps", "--refresh"), Path("/"), "")
        if not packages or "sdist" not in packages[0]:
            raise Failure(f"The index has no source package for {requirement}.", "Build it from its git repository.")
        return offer_of(packages[0]["sdist"])

    def _compile(
        self, python: str | Path, requirements: Sequence[str], options: Sequence[str | Path], cwd: Path, index: str
    ) -> list[Json]:
        if not self.sources():
            self.network.check_online(", ".join(requirements))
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


def write_preferences(path: Path, versions: Mapping[str, str]) -> None:
    """uv keeps what its output file has, as far as the requirements let it."""
    packages = ", ".join(f'{{name = "{name}", version = "{version}"}}' for name, version in versions.items())
    path.write_text(f'lock-version = "1.0"\ncreated-by = "gb10.wheels"\npackages = [{packages}]\n')


def offer_of(entry: Json) -> Offer:
    url = entry.get("url") or Path(entry["path"]).as_uri()
    if "sha256" not in entry.get("hashes", {}):
        raise Failure(f"The index gives no sha256 for {file_name_of(url)}.", "Use an index that does.")
    return Offer(file_name_of(url), entry["hashes"]["sha256"], url, entry.get("size", 0))


def pinned(layout: Layout, wheels: Iterable[File], packages: Iterable[Package]) -> str:
    """A requirements file with hashes, for uv to read in the root folder."""
    lines = [(by_file(layout, wheel), (wheel,)) for wheel in wheels]
    named = [
        (f"{each.name} @ {each.url}" if each.url else f"{each.name}=={each.version}", each.files) for each in packages
    ]
    return "".join(
        " ".join([line, *(f"--hash=sha256:{file.sha256}" for file in files)]) + "\n" for line, files in (*lines, *named)
    )


def install_shelved(uv: Uv, layout: Layout, python: Path, packages: Iterable[Package]) -> bool:
    """Install what a resolver has just downloaded, and return whether there was any. uv would prefer the index."""
    found = {
        folder: package
        for package in packages
        for file in package.files
        if not package.url and (folder := layout.shelf / file.sha256[:16]).joinpath(file.file).is_file()
    }
    if found:
        # The shelf is not flushed, so a power cut can tear a wheel. Its hash then fails, and the index supplies it.
        with suppress(Failure):
            replace(uv, folders=list(found)).install(python, pinned(layout, (), found.values()))
    return bool(found)


def by_file(layout: Layout, wheel: File) -> str:
    """Name a cached wheel by its path: by name, the resolver would take the index's CPU wheel of the same version."""
    path = layout.wheel(wheel.sha256, wheel.file).relative_to(layout.root)
    return f"./{quote(str(path), safe='/+')}"


def root_uv(layout: Layout, network: Network) -> Uv:
    return Uv(layout.uv, layout.cache / "uv", network)


def controller_uv() -> Path:
    """The one that pip installed with Ansible comes first, since its folder need not be on PATH."""
    folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    if not (program := shutil.which("uv", path=folders)):
        raise Failure("This needs uv on the controller.", "Install it, for example with `pip install uv`.")
    return Path(program).resolve()
