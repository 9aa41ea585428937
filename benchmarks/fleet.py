"""Provisions fleets of three tiny recipes through a hub, then times a rerun beside 12 pings."""

import argparse
import json
import tempfile
from pathlib import Path

import yaml
from lab import Box, Lab, Spec, host

from tests.support import servers
from tests.support.playbooks import Controller, tiny_recipe, with_recipes
from tests.support.tiny.pack import pack

from . import _measure
from ._measure import Cost, show

RECIPES = ("one", "two", "three")
PINGS = [{"hosts": "all", "gather_facts": False, "tasks": [{"ansible.builtin.ping": None}] * 12}]


def mitogen() -> dict[str, str]:
    plugins = servers.installed("mitogen==0.3.54") / "ansible_mitogen" / "plugins" / "strategy"
    return {
        "ANSIBLE_STRATEGY_PLUGINS": str(plugins),
        "ANSIBLE_STRATEGY": "mitogen_linear",
        # Lab boxes have new keys each time, and Mitogen overrides the inventory's options for that.
        "ANSIBLE_HOST_KEY_CHECKING": "false",
    }


def rerun_under_more_names(controller: Controller, boxes: list[Box], names: int) -> Cost:
    """Stands in for the rerun of a larger fleet, without its first run."""
    inventory = yaml.safe_load(controller.inventory.read_text())
    hosts = inventory["sparks"]["hosts"]
    hosts |= {f"{name}-{turn}": dict(values) for turn in range(1, names) for name, values in hosts.items()}
    (path := controller.folder / "more-names.yml").write_text(yaml.safe_dump(inventory, sort_keys=False))
    return _measure.playbook(Controller(path, controller.folder, **controller.variables), boxes)[0]


def measure(lab: Lab, index: servers.Index, folder: Path, names: int) -> Cost:
    boxes = list(lab)
    index.add(pack("needed", "", folder))
    (folder / "pings.yml").write_text(json.dumps(PINGS))
    recipes = {name: tiny_recipe(name, before=[index.counting_step(name)]) for name in RECIPES}
    hub = {"gb10_hub": boxes[0].name, "gb10_hub_address": "127.0.0.1", "gb10_hub_port": host.free_port()}
    controller = Controller(
        lab.inventory, folder, gb10_index_url=index.url, gb10_one_packages=["needed"], **hub, **with_recipes(**recipes)
    )

    show(f"\nA fleet of {len(boxes)}".ljust(53), "seconds", "CPU seconds", "MB")
    first, run = _measure.playbook(controller, boxes)
    show("first run", *first)
    pings, _ = _measure.playbook(controller, boxes, folder / "pings.yml")
    show("12 pings", *pings)
    rerun, _ = _measure.playbook(controller, boxes)
    show("rerun", *rerun)
    show("rerun / 12 pings", rerun.seconds / pings.seconds, rerun.cpu_seconds / pings.cpu_seconds)
    show("most compiles of one artifact", max(index.requests[f"/{name}"] for name in RECIPES))
    show("most downloads of one wheel", max(map(index.downloads, ("uv", "needed"))))
    show("different locks of one recipe", len({run.result(box.name, "one")["lock"] for box in boxes}))
    show("rerun with Mitogen", *_measure.playbook(controller, boxes, env=mitogen())[0])
    if names > 1:
        show(f"rerun, each box under {names} names", *rerun_under_more_names(controller, boxes, names))
    return rerun


def main(sizes: list[int], names: int) -> None:
    each = {}
    for size in sizes:
        with (
            tempfile.TemporaryDirectory() as folder,
            servers.Index(Path(folder, "index")) as index,
            Lab(*(Spec(f"s{number:02}", "warm") for number in range(size))) as lab,
        ):
            each[size] = [value / size for value in measure(lab, index, Path(folder), names)]
            show("rerun, for each box", *each[size])
    if len(sizes) > 1:
        small, large = sizes[-2:]
        print()
        show(f"rerun, for each box, {large} / {small}", *(b / a for a, b in zip(each[small], each[large], strict=True)))
    _measure.show_load()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1, 10, 50])
    parser.add_argument("--names", type=int, default=1, help="also rerun with each box listed this many times")
    main(**vars(parser.parse_args()))
