"""Asking uv for a set of versions. It gets a Python that dies if it is used to build, so no package's code runs."""

import json
import re
import sys
import tomllib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from packaging.specifiers import InvalidSpecifier

from ..model.errors import Failure
from ..model.platform import LAST_MICRO, WheelTarget
from ..model.records import Json
from ..wheels.foreign import uv_options
from ..wheels.uv import Offer, Unsatisfiable, offer_of, write_preferences
from . import sources, wishes
from .desk import Desk
from .model import Request
from .projects import Project

# uv asks a Python about itself in isolated mode, and builds outside it.
TRAP = "import os, sys; sys.flags.isolated or os._exit(97)\n"
PROJECT = "gb10-environment"
UNREAD = re.compile(r"Failed to (?:download and )?build `([\w.-]+)==([^`\s]+)`")
LISTED = re.compile(r"(?m)^([\w.-]+)(?:==(\S+)| @ )")
MOST_SOURCE_PACKAGES = 60
# From uv's log. Without these lines, notes and problems name less, and the result is the same.
EDGE = re.compile(r"Adding transitive dependency for ([\w.-]+)\S*?==(\S+): ([\w.-]+)(?:\[\S*?\])?(?:\{.*?\})?(.*)")
TRIED = re.compile(r"Selecting: ([\w.-]+)==(\S+)")
PASSED_OVER = re.compile(r"compatible version of ([\w.-]+) .*\n.*compatible version of \1 ")
NO_EXTRA = re.compile(r"The package `([\w.-]+)[^`]*` does not have an extra named `(.*)`")


@dataclass(frozen=True)
class Question:
    requirements: tuple[str, ...]
    constraints: tuple[str, ...] = ()
    overrides: tuple[str, ...] = ()
    # Whether a later index is asked for what an earlier one has only in other versions.
    tries_every_index: bool = False
    # Names and versions, besides the request's preferences.
    preferred: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Candidate:
    """A stub has neither wheels nor a source package."""

    name: str
    version: str
    wheels: tuple[Offer, ...] = ()
    sdist: Offer | None = None


@dataclass(frozen=True)
class Solution:
    candidates: Mapping[str, Candidate]
    log: str

    def holders(self, name: str, wanted: str) -> Iterator[str]:
        """The packages that keep this one from the version `wanted`, each with its bound."""
        for parent, version, child, bounds in dict.fromkeys(EDGE.findall(self.log)):
            is_chosen = parent in self.candidates and self.candidates[parent].version == version
            if child == name != parent and is_chosen and not _admits(_as_written(bounds), wanted):
                yield f"{parent} {version} ({name}{_as_written(bounds)})"

    @cached_property
    def needed_by(self) -> dict[str, tuple[str, ...]]:
        parents = defaultdict(set)
        for parent, version, child, _ in EDGE.findall(self.log):
            if child != parent and parent in self.candidates and self.candidates[parent].version == version:
                parents[child].add(parent)
        return {name: tuple(sorted(found)) for name, found in parents.items()}

    @property
    def first_tried(self) -> dict[str, str]:
        return dict(reversed(TRIED.findall(self.log)))

    @property
    def passed_over(self) -> set[str]:
        """Those with a newer release that has no file for the target."""
        return set(PASSED_OVER.findall(self.log))

    @property
    def lacking_extras(self) -> list[tuple[str, str]]:
        return list(dict.fromkeys(NO_EXTRA.findall(self.log)))


def _admits(bounds: str, version: str) -> bool:
    try:
        return bounds == "*" or any(wishes.admits(each, version) for each in bounds.split("|"))
    except InvalidSpecifier:
        return not re.search("<|==", bounds)


def _as_written(bounds: str) -> str:
    """uv spells ==1.0 as a range that takes in its local versions."""
    bounds = re.sub(r">=(\S+), <\1\+", r"==\1", bounds.strip()).replace(".dev0", "").replace(" ", "")
    bounds = re.sub(r">=([\w.]+)\+(?!\w)", r">\1", bounds)
    return re.sub(r"<([\w.]+)\+(?!\w)", r"<=\1", bounds)


@dataclass(frozen=True)
class Read:
    """The source packages whose requirements uv could only have learnt by running them."""

    projects: tuple[Project, ...] = ()


@dataclass
class Solver:
    desk: Desk
    request: Request
    _answers: dict[Question, Solution | Unsatisfiable] = field(default_factory=dict)

    def __post_init__(self) -> None:
        network, demand = self.desk.uv.network, self.request.demand
        default = next((index.url for index in demand.indexes if index.kind == "default"), network.index_url)
        self._uv = replace(self.desk.uv, network=replace(network, index_url=default))
        self._key = ("read", self.request.target, default, network.wheelhouse, demand.indexes)
        self._read = self.desk.recall(Read, self._key) or Read()
        self._is_fresh = False
        self._uv.create_venv(sys.executable, venv := self.desk.scratch / "trap")
        (next(venv.glob("lib/*/site-packages")) / "trap.pth").write_text(TRAP)

    def solve(self, question: Question) -> Solution:
        if question not in self._answers:
            self._answers[question] = self._answer(question)
        if isinstance(answer := self._answers[question], Unsatisfiable):
            raise answer
        return answer

    def _answer(self, question: Question) -> Solution | Unsatisfiable:
        for _ in range(MOST_SOURCE_PACKAGES):
            try:
                return self._ask(question)
            except Unsatisfiable as error:
                return error
            except Failure as failure:
                self._blame_a_named_index(failure)
                unread = UNREAD.search(failure.detail)
                if not unread or any((each.name, each.version) == unread.groups() for each in self._read.projects):
                    raise
                self._learn(*unread.groups())
        raise Failure(f"More than {MOST_SOURCE_PACKAGES} source packages had to be read.", "Pin the oldest of them.")

    def _blame_a_named_index(self, failure: Failure) -> None:
        for index in self.request.demand.indexes:
            if re.search(rf"Failed to fetch: `?{re.escape(index.url.rstrip('/'))}", failure.detail):
                fix = "Check the address and the network, or take that index out."
                cause = f"The requirements name the index {index.url}, which cannot be read."
                raise Failure(cause, fix, detail=failure.detail) from failure

    def _learn(self, name: str, version: str) -> None:
        """What cannot be read is resolved once it has been built."""
        sdist = self._ask(Question((f"{name}=={version}",)), "--no-deps").candidates[name].sdist
        project = replace(sources.of_sdist(self.desk, sdist) if sdist else Project(), name=name, version=version)
        self._read = self.desk.remember(self._key, Read((*self._read.projects, project)))

    def next_with_a_wheel(self, name: str, version: str) -> str:
        """The oldest later release that has a wheel for the target, if any has."""
        only_wheels = ("--no-deps", "--no-build", "--resolution=lowest")
        with suppress(Unsatisfiable):
            return self._ask(Question((f"{name}>{version}",)), *only_wheels, preferring=False).candidates[name].version
        return ""

    def has(self, *requirements: str) -> bool:
        """Whether the index has such a release, whatever that requires."""
        with suppress(Unsatisfiable):
            return bool(self._ask(Question(requirements), "--no-deps"))
        return False

    def micros(self, question: Question, solution: Solution) -> tuple[int, int]:
        """The patch releases of Python that the solution holds for. The two ends mostly settle it."""
        target, demand = self.request.target, self.request.demand
        versions = {
            name: each.version if each.wheels or each.sdist else "" for name, each in solution.candidates.items()
        }
        lines = (*demand.wishes, *demand.constraints, *demand.overrides)

        def differs(micro: int) -> bool:
            other = replace(target, micro=micro)
            with suppress(Failure):
                return any(wishes.applies(each, other) != wishes.applies(each, target) for each in lines) or (
                    versions != dict(LISTED.findall(self._listing(question, solution, target=other)))
                )
            return True

        def last_of(micros: range) -> int:
            if len(micros) == 1 or not differs(micros[-1]):
                return micros[-1]
            return micros[bisect_left(micros, True, 1, len(micros) - 1, key=differs) - 1]

        own = target.known_micro
        return last_of(range(own, -1, -1)), last_of(range(own, max(own, LAST_MICRO) + 1))

    def _ask(self, question: Question, *options: str, preferring: bool = True) -> Solution:
        preferences = {**self.request.preferences, **dict(question.preferred)} if preferring else {}
        write_preferences(output := self.desk.scratch / "pylock.toml", preferences)
        log = self._compile(question, f"--output-file={output}", *options)
        found = map(_candidate, tomllib.loads(output.read_text()).get("packages", []))
        return Solution({each.name: each for each in found}, log)

    def indexes_of(self, question: Question, solution: Solution) -> dict[str, str]:
        """By package, the index that it is from, if the requirements name that index."""
        if not (named := [index.url for index in self.request.demand.indexes if index.kind != "links"]):
            return {}
        listing = self._listing(question, solution, "--emit-index-annotation")
        by_url = {url.rstrip("/"): url for url in named}
        found = re.findall(r"(?m)^([\w.-]+)==.*\n\s+# from (\S+?)/?$", listing)
        return {name: by_url[url] for name, url in found if url in by_url}

    def _listing(self, question: Question, solution: Solution, *options: str, target: WheelTarget | None = None) -> str:
        """Ask again, preferring the solution. For a list, unlike a lock, uv hashes no wheel of a wheelhouse."""
        output = self.desk.scratch / "solution.txt"
        chosen = (each for each in solution.candidates.values() if each.version)
        output.write_text("".join(f"{each.name}=={each.version}\n" for each in chosen))
        self._compile(question, f"--output-file={output}", "--no-annotate", *options, target=target)
        return output.read_text()

    def _compile(self, question: Question, *options: str, target: WheelTarget | None = None) -> str:
        demand, scratch = self.request.demand, self.desk.scratch
        (scratch / "pyproject.toml").write_text(self._project(question), encoding="utf-8")
        if not self._uv.sources():
            self._uv.network.check_online("the index")
        switches = {
            "--refresh": not self._is_fresh,
            "--no-index": demand.no_index and not self._uv.sources(),
            "--prerelease=allow": demand.prereleases,
            "--index-strategy=unsafe-first-match": question.tries_every_index,
        }
        self._is_fresh = True
        return self._uv.explained(
            *("pip", "compile", "pyproject.toml", "--python=trap/bin/python", "--no-build-isolation"),
            *(
                *uv_options(target or self.request.target),
                *self._uv.sources(),
                *filter(switches.get, switches),
                *options,
            ),
            cwd=scratch,
        )

    def _project(self, question: Question) -> str:
        """Only a project's file can bind a package to an index."""
        whole, indexes = self._uv.network.whole, self.request.demand.indexes
        stubs = {line.partition(" @ ")[0] for line in (*question.constraints, *question.overrides)}
        extra = {f"named-{number}": each for number, each in enumerate(indexes) if each.kind == "extra"}
        bound = {
            wish.name: {"index": name}
            for name, index in extra.items()
            for wish in index.only_for
            if wishes.applies(wish, self.request.target) and wish.name not in stubs
        }
        settings = {
            # Or uv would look for one in the folders above.
            "workspace": {"members": []},
            "constraint-dependencies": question.constraints,
            "override-dependencies": question.overrides,
            "find-links": [whole(index.url) for index in indexes if index.kind == "links"],
            "index": [{"name": name, "url": whole(i.url), "explicit": bool(i.only_for)} for name, i in extra.items()],
            "sources": bound,
            "dependency-metadata": [_metadata(each) for each in self._read.projects if each.name not in stubs],
        }
        project = {"name": PROJECT, "version": "0", "dependencies": question.requirements}
        return f"project = {_toml(project)}\ntool = {_toml({'uv': settings})}\n"


def _metadata(project: Project) -> Json:
    listed = {"requires-dist": project.requires or (), "provides-extra": project.extras}
    return {"name": project.name, "version": project.version, **listed}


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    return (
        f"[{', '.join(map(_toml, value))}]"
        if isinstance(value, list | tuple)
        else json.dumps(value, ensure_ascii=False)
    )


def _candidate(entry: Json) -> Candidate:
    wheels = tuple(map(offer_of, entry.get("wheels", [])))
    sdist = offer_of(entry["sdist"]) if "sdist" in entry else None
    return Candidate(entry["name"], entry.get("version", ""), wheels, sdist)
