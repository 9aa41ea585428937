"""The ids and keys of the store. A change to what goes into one makes every owner build or lock again."""

from typing import Any

from ..module_utils.build.git import COMMIT_ID
from ..module_utils.files import Json, digest
from .box import Box

EXPLANATIONS = ("name", "reason", "retries")


def _key(kind: str, **inputs: Any) -> str:
    return digest({"kind": kind, **_set_only(inputs)})


def _set_only(fields: Json) -> Json:
    """Unset fields are left out, so that a field added to the format changes no id."""
    return {name: value for name, value in fields.items() if value}


def _effects(items: list[Json]) -> list[Json]:
    """Steps or patches, without the words that only explain them."""
    return [
        _set_only({k: _effects(v) if k == "patches" else v for k, v in item.items() if k not in EXPLANATIONS})
        for item in items
    ]


def download_key(box: Box, recipe: Json) -> str:
    wanted = (
        [item["sha256"] or item["url"] for item in recipe["urls"]] if recipe["origin"] == "url" else recipe["index"]
    )
    return _key("download", wanted=wanted, target=box.verify_target(), verify=recipe["verify"])


def downloaded_artifact(wheels: list[Json]) -> str:
    return _key("downloaded", wheels=sorted((wheel["file"], wheel["sha256"]) for wheel in wheels))


def fixed_revision(source: Json) -> str:
    """The source's commit or hash, if the recipe itself gives it."""
    if source["repo"]:
        return str(source["commit"] or (source["ref"] if COMMIT_ID.fullmatch(source["ref"]) else ""))
    return str(source["tree"] if source["path"] else source["sha256"] if source["url"] else "")


def revision_key(source: Json) -> str:
    return _key("revision", repo=source["repo"], ref=source["ref"], sdist=source["sdist"], url=source["url"])


def built_artifact(box: Box, recipe: Json, revision: str) -> str:
    build, platform, source = recipe["build"], box.platform, recipe["source"]
    return _key(
        "built",
        revision=revision,
        submodules=source["submodules"] and [source["skip_submodules"]],
        patches=_effects(recipe["patches"]),
        steps=_effects(build["steps"]),
        downloads={key: item["sha256"] for key, item in build["downloads"].items()},
        toolkit=build["toolkit"] and platform["toolkit"],
        cudnn=build["cudnn"] and platform["cudnn"],
        nvidia_pins=box.settings["nvidia_pins"] if any("nvidia" in item.lower() for item in build["pip"]) else [],
        **{name: build[name] for name in ("apt", "pip", "pip_files", "files", "env", "wheels", "pythons")},
        **{name: platform[name] for name in ("machine", "archs", "python", "distribution")},
    )


def deployed_wheels(box: Box, manifest: Json) -> list[Json]:
    """An artifact can also hold wheels for other Pythons."""
    wheels = manifest["wheels"]
    if manifest["origin"] == "build":
        wheels = [wheel for wheel in wheels if wheel["python"] == box.platform["python"]]
    return [{key: wheel[key] for key in ("name", "file", "sha256")} for wheel in wheels]


def lock_key(box: Box, name: str, manifest: Json) -> str:
    run = box.recipes[name]["run"]
    return _key(
        "lock",
        wheels=deployed_wheels(box, manifest),
        packages=sorted(run["packages"]),
        extras=run["extras"],
        constraints=box.constraints(name),
        **{key: box.platform[key] for key in ("machine", "python", "glibc")},
    )


def environment(box: Box, name: str, lock: Json) -> Json:
    """What a box needs to make and prove a generation."""
    run, smoke = box.recipes[name]["run"], box.recipes[name]["smoke"]
    made_of = {"python": box.facts["python"]["path"], "env": run["env"], "preload": run["preload"]}
    return {
        **made_of,
        "id": _key("environment", lock=lock["id"], **made_of),
        "lock": lock,
        "disk_gb": run["disk_gb"],
        "smoke": {
            **smoke,
            "timeout": box.settings["smoke_timeout"] or smoke["timeout"],
        },
    }
