"""Provisions fleets of three tiny recipes through a hub, then times their reruns beside 12 pings."""

import argparse
import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lab import Box, Lab, Spec, host

from tests.support import servers
from tests.support.playbooks import Controller, tiny_recipe, with_recipes
from tests.support.tiny.pack import pack

from . import _measure
from ._measure import ROUNDS, Cost, Watched, heading, show, show_pairs

RECIPES = ("one", "two", "three")
PINGS = [{"hosts": "all", "gather_facts": False, "tasks": [{"ansible.builtin.ping": None}] * 12}]
GOALS = {1: 0.7, 10: 0.5, 50: 0.5}


@dataclass
class Fleet:
    controller: Controller
    boxes: list[Box]

    def run(
        self, playbook: str | Path = "site", env: Mapping[str, str] | None = None, memory: Watched = "none"
    ) -> Cost:
        # No run inherits the SSH connections of the one before.
        with tempfile.TemporaryDirectory() as sockets:
            env = {"ANSIBLE_SSH_CONTROL_PATH_DIR": sockets, **(env or {})}
            return _measure.playbook(self.controller, self.boxes, playbook, env=env, memory=memory)[0]

    def ping(self) -> Cost:
        (path := self.controller.folder / "pings.yml").write_text(json.dumps(PINGS))
        return self.run(path)


def mitogen() -> dict[str, str]:
    plugins = servers.installed("mitogen==0.3.54") / "ansible_mitogen" / "plugins" / "strategy"
    return {
        "ANSIBLE_STRATEGY_PLUGINS": str(plugins),
        "ANSIBLE_STRATEGY": "mitogen_linear",
        # Lab boxes have new keys each time, and Mitogen overrides the inventory's options for that.
        "ANSIBLE_HOST_KEY_CHECKING": "false",
    }


def provision(boxes: list[Box], inventory: Path, index: servers.Index, folder: Path) -> Fleet:
    index.add(pack("needed", "", folder))
    recipes = {name: tiny_recipe(name, before=[index.counting_step(name)]) for name in RECIPES}
    hub = {"gb10_hub": boxes[0].name, "gb10_hub_address": "127.0.0.1", "gb10_hub_port": host.free_port()}
    controller = Controller(
        inventory, folder, gb10_index_url=index.url, gb10_one_packages=["needed"], **hub, **with_recipes(**recipes)
    )
    first, run = _measure.playbook(controller, boxes, memory="controller")
    print()
    show(f"The first run, a fleet of {len(boxes)}", "seconds", "CPU seconds", "MB")
    show("site.yml", *first)
    show("most compiles of one artifact", max(index.requests[f"/{name}"] for name in RECIPES))
    show("most downloads of one wheel", max(map(index.downloads, ("uv", "needed"))))
    show("different locks of one recipe", len({run.result(box.name, "one")["lock"] for box in boxes}))
    return Fleet(controller, boxes)


@contextmanager
def provisioned(size: int) -> Iterator[Fleet]:
    with (
        tempfile.TemporaryDirectory() as folder,
        servers.Index(Path(folder, "index")) as index,
        Lab(*(Spec(f"s{number:02}", "warm") for number in range(size))) as lab,
    ):
        yield provision(list(lab), lab.inventory, index, Path(folder))


def compare(fleet: Fleet) -> None:
    pairs = [(fleet.run(), fleet.ping()) for _ in range(ROUNDS)]
    heading(f"Converged, a fleet of {len(fleet.boxes)}")
    show_pairs("a rerun; 12 pings", ((ours.seconds, peer.seconds) for ours, peer in pairs), GOALS.get(len(fleet.boxes)))
    show_pairs("  in CPU seconds", ((ours.cpu_seconds, peer.cpu_seconds) for ours, peer in pairs))
    plain, other = fleet.run(memory="controller"), fleet.run(env=mitogen(), memory="controller")
    show_pairs("a rerun with Mitogen; without", [(other.seconds, plain.seconds)])
    show_pairs("  the controller's MB", [(other.memory_mb, plain.memory_mb)])


def main(sizes: list[int]) -> None:
    for size in sizes:
        with provisioned(size) as fleet:
            compare(fleet)
    _measure.show_load()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=list(GOALS))
    main(parser.parse_args().sizes)
