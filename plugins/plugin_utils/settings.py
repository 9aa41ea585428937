"""The `gb10_` variables. The roles' argument specs say which exist, and give their defaults."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from ..module_utils.errors import Failure
from ..module_utils.files import Json
from ..module_utils.layout import check_recipe_name, check_root
from . import fields

ROLES = Path(__file__).resolve().parents[2] / "roles"
PREFIX = re.compile(r"gb10[-_]", re.IGNORECASE)
RECIPE_SETTINGS = (
    *("origin", "wheels", "index_url", "repo", "ref", "source", "mirrors"),
    *("patches", "flags", "packages", "disk_gb"),
)
SET_BY_US = ("gb10_platform",)


def _store(value: Any, where: str) -> str:
    data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share")
    return str(Path(fields.text(value, where) or data / "gb10-wheels" / "store").expanduser().resolve())


def _output_file(value: Any, where: str) -> str:
    path = Path(name := fields.text(value, where)).expanduser()
    if name and (path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK)):
        fields.refuse(value, where, "a file in a folder of the controller that you can write")
    return name


def _python(value: Any, where: str) -> str:
    return str(value) if value == "" or str(value).startswith("/") else fields.python_version(value, where)


def _recipe_name(value: Any, where: str) -> str:
    return check_recipe_name(fields.text(value, where).lower())


def _port(value: Any, where: str) -> int:
    port = fields.whole(value, where)
    return port if 1024 <= port <= 65535 else fields.refuse(value, where, "a port from 1024 to 65535")


def _address_with(*schemes: str) -> fields.Reader:
    check = fields.matching(
        rf"(({'|'.join(schemes)})://[^\s/]\S*)?", f"an address that starts with {' or '.join(schemes)}"
    )
    return lambda value, where: check(fields.address(value, where), where)


_release = fields.matching(r"(\d+\.\d)?", "a version such as 13.0")
_fill_platform = fields.record(
    gpu=(fields.arch, 121),
    machine=(fields.choice("aarch64", "x86_64"), "aarch64"),
    python=(lambda value, where: value and fields.python_version(value, where), ""),
    cuda=(lambda value, where: _release(str(value), where), "13.0"),
    toolkit=(lambda value, where: _release(str(value), where), ""),
    glibc=(fields.matching(r"2\.(2[89]|[3-9]\d)", "2.28 or newer"), "2.39"),
    distribution=(fields.text, "ubuntu-24.04"),
)

READERS: dict[str, fields.Reader] = {
    "recipes": fields.words(_recipe_name),
    "root": lambda value, where: str(check_root(fields.text(value, where))),
    "store": _store,
    "python": _python,
    "cuda_home": fields.matching(r"(/[^:]*)?", "an absolute path"),
    "cuda_archs": fields.words(fields.arch, r"[,;\s]+"),
    "gpu": fields.matching(r"\d*", "a GPU's index in nvidia-smi"),
    "require_gpu": fields.flag,
    "builders": fields.words(fields.text),
    "wait": fields.flag,
    "poll_seconds": fields.positive,
    "relock": fields.flag,
    "reinstall": fields.flag,
    "release_hold": fields.flag,
    "bytecode": fields.flag,
    "max_jobs": fields.whole,
    "memory_reserve_gb": fields.number,
    "disk_reserve_gb": fields.number,
    "cache_gb": fields.positive,
    "smoke_env": fields.variables,
    "smoke_timeout": fields.whole,
    "index_url": fields.address,
    "wheelhouse": fields.matching(r"(/.*)?", "an absolute path"),
    "network_env": fields.mapping_of(fields.address),
    "hub": fields.text,
    "hub_address": fields.matching(r"(?!0+(\.0+)*$)[\w.-]*", "one IPv4 address or host name of the hub, with no port"),
    "hub_port": _port,
    "bazel_remote_cache": _address_with("grpc", "grpcs", "http", "https"),
    "bazel_remote_executor": _address_with("grpc", "grpcs"),
    "bazel_remote_options": fields.words(fields.matching(r"--.+", "an option such as --remote_timeout=60"), r",?\s+"),
    "offline": fields.flag,
    "fill_platform": _fill_platform,
    "publish_url": _address_with("http", "https"),
    "publish_index_url": _address_with("http", "https"),
    "publish_unproven": fields.flag,
    "nvidia_pins": fields.requirements,
    "cudnn_version": fields.matching(r"\d+(\.\d+)+", "a version such as 9.20.0.48"),
    "venv_packages": fields.requirements,
    "apt_packages": fields.apt_names,
    "apt_skip": fields.apt_names,
    "apt_allow_upgrades": fields.flag,
    "apt_lock_timeout": fields.whole,
    "clean": fields.words(fields.choice("workspaces", "caches", "generations", "everything")),
    "event_log": _output_file,
    "report_html": _output_file,
    "bundle": _output_file,
}


@cache
def documented() -> dict[str, Json]:
    """Every option of every role's argument spec, by variable name."""
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return {
        name: option
        for path in sorted(ROLES.glob("*/meta/argument_specs.yml"))
        for entry in yaml.load(path.read_bytes(), loader)["argument_specs"].values()
        for name, option in entry.get("options", {}).items()
    }


def bundled_recipes() -> list[str]:
    return sorted(path.parents[1].name for path in ROLES.glob("*/tasks/recipe.yml"))


def read_one(name: str, given: Mapping[str, Any]) -> Any:
    variable = f"gb10_{name}"
    value = given.get(variable)
    if isinstance(value, str) and re.search(r"\s[#;]", value):
        fields.refuse(value, variable, "without a comment: in an INI file, put that on a line of its own")
    return READERS[name](documented()[variable]["default"] if value is None else value, variable)


def read(given: Mapping[str, Any]) -> tuple[Json, list[Failure]]:
    """Return all settings, with the default in place of each bad one, and what was wrong."""
    settings, problems = {}, []
    for name in READERS:
        try:
            settings[name] = read_one(name, given)
        except Failure as failure:
            problems.append(failure)
            settings[name] = read_one(name, {})
    return settings, problems


def unknown_variables(names: Iterable[str], custom_recipes: Iterable[str]) -> list[Failure]:
    recipes = (*bundled_recipes(), *custom_recipes)
    known = {*documented(), *SET_BY_US, *(f"gb10_{recipe}_{name}" for recipe in recipes for name in RECIPE_SETTINGS)}
    return [
        Failure(f"{name} is not a variable of gb10.wheels.", fields.nearest(name, known))
        for name in sorted(names)
        if PREFIX.match(name) and name not in known
    ]
