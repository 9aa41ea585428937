"""The controller's memory while a wheel goes from one box into the store and on to another: 1 MB beside 2 GB."""

import base64
import hashlib
import os
import tempfile
import zipfile
from pathlib import Path

from lab import Lab, Spec

from tests.support import servers
from tests.support.playbooks import Controller, tiny_recipe, with_recipes
from tests.support.tiny.pack import pack

from . import _measure
from ._measure import show


def padded(name: str, megabytes: int, folder: Path) -> Path:
    path, block, hasher = folder / "padded" / f"{name}-1.0-py3-none-any.whl", os.urandom(10**6), hashlib.sha256()
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(pack(name, "", folder)) as small, zipfile.ZipFile(path, "w") as wheel:
        with wheel.open(f"{name}/padding", "w", force_zip64=True) as padding:
            for _ in range(megabytes):
                padding.write(block)
                hasher.update(block)
        hashed = base64.urlsafe_b64encode(hasher.digest()).decode().rstrip("=")
        entry = f"{name}/padding,sha256={hashed},{megabytes * len(block)}\n".encode()
        for member in small.namelist():
            wheel.writestr(member, small.read(member) + (entry if member.endswith("RECORD") else b""))
    return path


def compare(lab: Lab, index: servers.Index, folder: Path) -> None:
    controller, peaks = Controller(lab.inventory, folder, gb10_index_url=index.url), []
    show("", "seconds", "CPU seconds", "MB")
    for name, megabytes in (("small", 1), ("large", 2000)):
        index.add(padded(name, megabytes, folder))
        recipe = tiny_recipe(name, origin="index", index={"requirements": [name]})
        cost, _ = _measure.playbook(controller, list(lab), memory="controller", **with_recipes(**{name: recipe}))
        show(f"a wheel of {megabytes} MB", *cost)
        peaks.append(cost.memory_mb)
    show("more memory", "", "", peaks[1] - peaks[0])


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        servers.Index(Path(folder, "index")) as index,
        Lab(Spec("s1", "warm"), Spec("s2", "warm")) as lab,
    ):
        compare(lab, index, Path(folder))


if __name__ == "__main__":
    main()
