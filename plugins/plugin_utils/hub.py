"""The controller's side of the hub: its address, its passwords, and the indexes that it should have."""

import secrets
from collections.abc import Collection, Iterator
from pathlib import Path

from ..module_utils.box.base import uv_wheel
from ..module_utils.errors import Failure
from ..module_utils.files import Json, locked, read_json, write_json
from ..module_utils.foreign import best_file
from ..module_utils.hub.client import BUILDER, READER
from . import fields

PLATFORM = ("machine", "python", "glibc")


def problems(settings: Json, hosts: Collection[str]) -> Iterator[Failure]:
    if (name := settings["hub"]) and name not in hosts:
        yield Failure(f"gb10_hub names {name}, which is no box.", fields.nearest(name, hosts))
    if name and not settings["hub_address"]:
        yield Failure("gb10_hub_address is not set.", f"Give the address at which the other boxes reach {name}.")


def url(settings: Json) -> str:
    return f"http://{settings['hub_address']}:{settings['hub_port']}/"


def passwords(store: str) -> dict[str, str]:
    """Nothing, until a run has set up a hub with this store."""
    return dict(read_json(Path(store, "hub.json")).get("passwords", {}))


def ensure_passwords(store: str) -> dict[str, str]:
    Path(store).mkdir(parents=True, exist_ok=True)
    with locked(Path(store, "lock")):
        if not passwords(store):
            made = {user: secrets.token_hex(24) for user in (READER, BUILDER)}
            write_json(Path(store, "hub.json"), {"passwords": made}, 0o600)
    return passwords(store)


def dependencies(lock: Json, platform: Json) -> list[Json]:
    """One file for each of the lock's third-party packages."""
    return [
        {"name": package["name"], "version": package["version"], **best_file(package["files"], platform)}
        for package in lock["packages"]
    ]


def index_name(recipe: str, platform: Json) -> str:
    archs = "-".join(f"sm{arch}" for arch in platform["archs"])
    return f"{recipe}-{platform['machine']}-cp{platform['python'].replace('.', '')}-{archs}"


def index(name: str, platform: Json, wheels: list[Json], third_party: list[Json]) -> Json:
    return {
        "name": name,
        "platform": {key: platform[key] for key in PLATFORM},
        "wheels": wheels,
        "dependencies": third_party,
    }


def uv_index(platform: Json) -> Json:
    return index(f"uv-{platform['machine']}", platform, [], [uv_wheel(platform["machine"])])
