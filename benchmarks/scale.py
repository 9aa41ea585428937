"""A run's time and memory with 2,000 locked packages, or with 30 environments, beside a tenth of that."""

import argparse
import tempfile
from pathlib import Path

from lab import Lab, Spec

from tests.support.playbooks import Controller, tiny_recipe, with_recipes
from tests.support.servers import Index
from tests.support.tiny.pack import pack

from . import _measure
from ._measure import ROUNDS, Cost, heading, show_pairs

PACKAGES = [f"p{number}" for number in range(2000)]
GROWTH = 10


def one_environment(size: int) -> dict[str, object]:
    return {"gb10_environments": {"app": {"packages": PACKAGES[:size]}}}


def many_environments(size: int) -> dict[str, object]:
    """Of ten packages each. They are recipes, which can say that they are small, so that 60 GiB need not be free."""
    recipes = {}
    for number, name in enumerate(PACKAGES[:size]):
        run = {"packages": PACKAGES[number + 1 : number + 10], "disk_gb": 0.1}
        recipes[name] = tiny_recipe(name, origin="index", index={"requirements": [name]}, run=run)
    return with_recipes(**recipes)


SHAPES = {"packages": (2000, one_environment), "environments": (30, many_environments)}


def runs(variables: dict[str, object], index: Index) -> tuple[Cost, Cost]:
    """On a new box, and again."""
    with tempfile.TemporaryDirectory() as folder, Lab(Spec("s1", "warm")) as lab:
        controller = Controller(lab.inventory, folder, gb10_index_url=index.url, **variables)
        first, again = (_measure.playbook(controller, list(lab), memory="both")[0] for _ in range(2))
    return first, again


def compare(name: str, index: Index, count: int) -> None:
    size, shape = SHAPES[name]
    rounds = [(runs(shape(size), index), runs(shape(size // GROWTH), index)) for _ in range(count)]
    heading(f"{size} {name}; {size // GROWTH}")
    for run, label in enumerate(("a first site.yml", "a rerun")):
        show_pairs(f"{label}, seconds", ((large[run].seconds, small[run].seconds) for large, small in rounds), GROWTH)
        show_pairs(f"{label}, MB", ((large[run].memory_mb, small[run].memory_mb) for large, small in rounds), GROWTH)


def main(names: list[str], count: int) -> None:
    with tempfile.TemporaryDirectory() as folder, Index(Path(folder, "index")) as index:
        for package in PACKAGES:
            index.add(pack(package, "", Path(folder)))
        for name in names:
            compare(name, index, count)
    _measure.show_load()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=SHAPES)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    arguments = parser.parse_args()
    main([arguments.only] if arguments.only else list(SHAPES), arguments.rounds)
