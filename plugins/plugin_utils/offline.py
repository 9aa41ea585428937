"""What the store holds for boxes that reach no index, and what to say when it falls short."""

import json
from collections.abc import Iterator
from pathlib import Path

from ..module_utils.errors import Failure
from ..module_utils.files import Json, sha256_of
from ..module_utils.layout import check_file_name
from .box import Box, base_apt


def path_in(store: str, sha256: str, file: str) -> Path:
    return Path(store, "dependencies", check_file_name(sha256[:16]), check_file_name(file))


def stored(box: Box, file: Json) -> Path:
    """The path of a third-party wheel, checked. A damaged one is deleted, so that the next fill gets it anew."""
    path = path_in(box.settings["store"], file["sha256"], file["file"])
    if path.is_file() and sha256_of(path) != file["sha256"]:
        path.unlink()
        raise unfilled(box, f"a sound {file['file']}")
    if not path.is_file():
        raise unfilled(box, file["file"])
    return path


def unfilled(box: Box, what: str) -> Failure:
    platform = {key: box.platform[key] for key in ("machine", "python", "cuda", "toolkit", "glibc", "distribution")}
    described = json.dumps(platform | {"gpu": box.gpu.get("arch", box.platform["archs"][0])})
    return Failure(
        f"gb10_offline is set, and the store lacks {what}.",
        "On a connected machine, run the playbook gb10.wheels.fill with the same variables and "
        f"gb10_fill_platform: {described}",
    )


def problems(box: Box) -> Iterator[Failure]:
    if not box.settings["offline"]:
        return
    wanted = [name for recipe in box.recipes.values() for name in recipe["run"]["apt"]]
    if missing := box.lacks([*base_apt(box.settings["apt_packages"], offline=True), *wanted]):
        yield Failure(
            f"gb10_offline is set, and this box lacks the apt packages {' '.join(missing)}.",
            "Install them, or list in gb10_apt_skip one that you supply in another way.",
        )
