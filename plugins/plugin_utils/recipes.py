"""The recipe format of docs/recipes.md: checking one, and laying a user's settings over it."""

import shlex
from collections.abc import Mapping
from typing import Any

from ..module_utils import placeholders
from ..module_utils.errors import Failure
from ..module_utils.files import Json
from ..module_utils.patching.api import parse_patches
from ..module_utils.verify.api import parse_expectations
from . import fields as f
from .box import BUILDER_APT
from .fields import REQUIRED

RUN_PLACEHOLDERS = {"venv", "site_packages"}
BUILD_PLACEHOLDERS = RUN_PLACEHOLDERS | {
    *("src", "build", "out", "work", "cache", "python", "cuda_home", "cudnn", "files", "downloads"),
    *("python_version", "python_tag", "jobs", "memory_mb"),
}
PIP_WHEEL = {
    "name": "pip wheel",
    "run": ["@python@", "-m", "pip", "wheel", "-v", "--no-deps", "--no-build-isolation", "-w", "@out@", "@flags@", "."],
    # scikit-build-core otherwise builds in a new temporary folder, and can neither resume nor use ccache.
    "env": {"SKBUILD_BUILD_DIR": "@build@"},
}


def _checked_by(parse: Any, read: f.Reader) -> f.Reader:
    def check(value: Any, where: str) -> Any:
        clean = read(value, where)
        try:
            parse(clean)
        except Failure as failure:
            raise Failure(f"{where}: {failure.cause}", failure.fix) from failure
        return clean

    return check


def _arguments(value: Any, where: str) -> list[str]:
    try:
        return shlex.split(value) if isinstance(value, str) else list(f.list_of(f.text)(value, where))
    except ValueError:
        f.refuse(value, where, "a list of arguments, or a line whose quotes are closed")


def _url(value: Any, where: str) -> Json:
    read = f.record(url=(f.address, REQUIRED), sha256=(f.sha256, ""))
    return dict(read({"url": value} if isinstance(value, str) else value, where))


_origin = f.choice("auto", "build", "index", "url")
_ref = f.matching(r"(\w[^\s~^:?*\[\\]*)?", "a branch, tag or commit")
_file_name = f.matching(r"(\w[^/]*)?", "a file name with no folder")
_patches = _checked_by(parse_patches, f.list_of(f.as_given))
_mirrors = f.mapping_of(f.address, f.address)
_steps = f.list_of(
    f.record(
        name=(f.text, REQUIRED),
        run=(_arguments, []),
        patches=(_patches, []),
        cwd=(f.text, "@src@"),
        env=(f.variables, {}),
        retries=(f.whole, 0),
        each_python=(f.flag, False),
    )
)
_source = f.record(
    repo=(f.address, ""),
    ref=(_ref, ""),
    commit=(f.matching(r"([0-9a-f]{7,40})?", "a commit id"), ""),
    history=(f.flag, False),
    submodules=(f.flag, True),
    skip_submodules=(f.list_of(f.text), []),
    mirrors=(_mirrors, {}),
    sdist=(lambda value, where: value and f.requirement(value, where), ""),
    url=(f.address, ""),
    sha256=(f.sha256, ""),
    path=(f.text, ""),
)
_download = f.record(
    url=(f.address, REQUIRED), sha256=(f.list_of(f.sha256), REQUIRED), file=(_file_name, ""), executable=(f.flag, False)
)
_recipe = f.record(
    schema=(f.matching("1", "1; a newer format needs a newer gb10.wheels"), 1),
    origin=(_origin, "auto"),
    index=(f.record(requirements=(f.requirements, []), url=(f.address, ""), prereleases=(f.flag, False)), {}),
    urls=(f.list_of(_url), []),
    source=(_source, {}),
    patches=(_patches, []),
    build=(
        f.record(
            apt=(f.apt_names, []),
            pip=(f.requirements, []),
            pip_files=(f.list_of(f.text), []),
            toolkit=(f.flag, True),
            cudnn=(f.flag, False),
            downloads=(f.mapping_of(_download, f.matching(r"[a-z0-9_]+", "lower-case letters, digits and _")), {}),
            files=(f.mapping_of(f.text, _file_name), {}),
            env=(f.variables, {}),
            flags=(_arguments, []),
            checks=(_steps, []),
            steps=(_steps, []),
            wheels=(f.list_of(f.matching(r"@(out|src|build|work|cache)@/.+", "a pattern under @out@")), "@out@/*.whl"),
            pythons=(f.words(f.python_version), []),
            memory_per_job_gb=(f.positive, 2),
            disk_gb=(f.number, 5),
            minutes=(f.number, 15),
        ),
        {},
    ),
    verify=(f.mapping_of(_checked_by(parse_expectations, f.as_given)), {}),
    run=(
        f.record(
            apt=(f.apt_names, []),
            packages=(f.requirements, []),
            extras=(f.mapping_of(f.words(f.matching(r"[\w.-]+", "the name of an extra"))), {}),
            constraints=(f.requirements, []),
            env=(f.variables, {}),
            preload=(f.list_of(f.text), []),
            disk_gb=(f.number, 1),
        ),
        {},
    ),
    smoke=(
        f.record(
            imports=(f.words(f.matching(r"\w+(\.\w+)*", "the name of a module")), []),
            script=(f.text, REQUIRED),
            timeout=(f.positive, 600),
        ),
        REQUIRED,
    ),
)


def load(name: str, raw: Any, given: Mapping[str, Any]) -> Json:
    """Return the recipe with every field filled in, and with the `gb10_<name>_` variables of `given` applied."""
    recipe: Json = _recipe(raw, name)
    _apply_settings(name, recipe, given)
    _check_origin(name, recipe)
    _complete_build(name, recipe["build"])
    _check_placeholders(name, recipe)
    try:
        compile(recipe["smoke"]["script"], "smoke.script", "exec", dont_inherit=True)
    except SyntaxError as error:
        raise Failure(
            f"{name}.smoke.script is not Python: {error}.", "Give the script's text, not its path."
        ) from error
    return recipe


def _apply_settings(name: str, recipe: Json, given: Mapping[str, Any]) -> None:
    def setting(suffix: str, read: f.Reader) -> Any:
        variable = f"gb10_{name}_{suffix}"
        return None if given.get(variable) in (None, "") else read(given[variable], variable)

    source = recipe["source"]
    recipe["origin"] = setting("origin", _origin) or recipe["origin"]
    recipe["urls"] = setting("wheels", f.list_of(_url)) or recipe["urls"]
    recipe["index"]["url"] = setting("index_url", f.address) or recipe["index"]["url"]
    if repo := setting("repo", f.address):
        source |= {"repo": repo, "sdist": "", "url": "", "path": ""}
    if ref := setting("ref", _ref):
        source |= {"ref": ref, "commit": source["commit"] if ref == source["ref"] else ""}
    if path := setting("source", f.text):
        source |= {"repo": "", "ref": "", "commit": "", "sdist": "", "url": "", "path": path}
    source["mirrors"] |= setting("mirrors", _mirrors) or {}
    recipe["patches"] += (patches := setting("patches", _patches) or [])
    recipe["build"]["flags"] += (flags := setting("flags", _arguments) or [])
    recipe["run"]["packages"] += setting("packages", f.requirements) or []
    recipe["build"]["disk_gb"] = setting("disk_gb", f.positive) or recipe["build"]["disk_gb"]
    # The official wheel would silently lack what these ask for.
    if recipe["origin"] == "auto" and not setting("origin", _origin) and (ref or path or patches or flags):
        recipe["origin"] = "build"


def _check_origin(name: str, recipe: Json) -> None:
    source, origin = recipe["source"], recipe["origin"]
    kinds = [kind for kind in ("repo", "sdist", "url", "path") if source[kind]]
    official = bool(recipe["index"]["requirements"])
    if len(kinds) > 1:
        raise Failure(f"{name}.source has both {kinds[0]} and {kinds[1]}.", "Give one.")
    if source["repo"] and not (source["ref"] or source["commit"]):
        raise Failure(f"{name}.source.ref is missing.", "Name a branch, tag or commit.")
    if origin == "auto" and not (kinds and official):
        origin = recipe["origin"] = "build" if kinds else "index" if official or not recipe["urls"] else "url"
    needs = {"build": (kinds, "source"), "index": (official, "index.requirements"), "url": (recipe["urls"], "urls")}
    if origin in needs and not needs[origin][0]:
        fix = f"Set gb10_{name}_wheels." if origin == "url" else "Give it a source, or index.requirements."
        raise Failure(f"{name} has origin {origin}, but no {needs[origin][1]}.", fix)


def _complete_build(name: str, build: Json) -> None:
    if not build["steps"]:
        build["steps"] = _steps(PIP_WHEEL, "")
        build["pip_files"].append("pyproject.toml")
        build["apt"] += ["cmake", "ninja-build"]
    build["apt"] = sorted({*BUILDER_APT, *build["apt"]})
    steps = [*build["checks"], *build["steps"]]
    if build["flags"] and not any("@flags@" in step["run"] for step in steps):
        raise Failure(f"{name} has flags, but none of its steps takes them.", "Put @flags@ in a step's `run`.")
    for step in steps:
        if bool(step["run"]) == bool(step["patches"]):
            raise Failure(f"The step '{step['name']}' of {name} needs either `run` or `patches`.", "Give one.")
        step["run"] = [word for item in step["run"] for word in (build["flags"] if item == "@flags@" else [item])]


def _check_placeholders(name: str, recipe: Json) -> None:
    build = recipe["build"]
    known = BUILD_PLACEHOLDERS | {f"sha256_{key}" for key in build["downloads"]}
    known -= {word for word, field in (("cuda_home", "toolkit"), ("cudnn", "cudnn")) if not build[field]}
    commands = [[step["run"], step["cwd"], step["env"]] for step in (*build["checks"], *build["steps"])]
    places = (
        ("build", [commands, build["env"], build["wheels"]], known),
        ("run", [recipe["run"]["env"], recipe["run"]["preload"]], RUN_PLACEHOLDERS),
    )
    for place, value, allowed in places:
        for word in sorted(set(placeholders.PATTERN.findall(repr(value))) - allowed):
            switch = (
                {"cuda_home": "Set build.toolkit.", "cudnn": "Set build.cudnn."}.get(word) if place == "build" else ""
            )
            raise Failure(
                f"{name}.{place} uses @{word}@, which has no value there.", switch or f.nearest(word, allowed)
            )
