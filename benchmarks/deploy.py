"""Installs JAX, and `torch transformers`, on new boxes from a local index: beside `venv` with pip, and uv alone."""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

from lab import Box, Lab, Spec, host

from tests.support import downloads
from tests.support.playbooks import Controller, Run
from tests.support.servers import Index

from . import _measure
from ._measure import ROUNDS, Cost, heading, show_pairs

PLATFORM = {"machine": host.MACHINE, "python": "3.13", "glibc": "2.41", "distribution": "debian-13"}
PIP = "python3 -m venv /opt/peer && /opt/peer/bin/pip install --no-cache-dir --index-url {index} '{wanted}'"
# With its own defaults: hard links, no second look at what it installed, and nothing flushed.
UV = """export UV_CACHE_DIR=/opt/peer/cache PATH=/opt/gb10/bin:$PATH && cd /opt/gb10 && uv venv /opt/peer/venv &&
uv pip sync --python /opt/peer/venv --compile-bytecode --default-index {index} envs/{name}/requirements.txt"""
TIDY = "rm -rf /opt/peer && sync"


@dataclass(frozen=True)
class Workload:
    name: str
    variables: dict[str, object]
    # What pip is asked for.
    requirements: tuple[str, ...]


TORCH = ("torch", "transformers")
WORKLOADS = {
    "jax": Workload("jax", {"gb10_recipes": ["jax"]}, ("jax[cuda13]",)),
    "torch": Workload("app", {"gb10_environments": {"app": {"packages": TORCH}}}, TORCH),
}


@dataclass(frozen=True)
class Round:
    first: Cost
    first_run: Run
    pip: Cost
    deploy_seconds: float
    uv: Cost


def wheels_of(workload: Workload, inventory: Path) -> list[Path]:
    """From the real index, kept for the next run."""

    def fill(folder: Path) -> None:
        Controller(inventory, folder, **workload.variables).converge("fill", gb10_fill_platform=PLATFORM)

    folder = downloads.cached_folder(f"filled/{workload.name}", fill)
    return list({path.name: path for path in folder.rglob("*.whl") if not path.name.startswith("uv-")}.values())


def deploying(run: Run) -> float:
    """Less its smoke test, which the peer has not."""
    (result,) = run.report["results"]
    seconds = _measure.time_of(run, event="result") - _measure.time_of(run, stage="deploy")
    return seconds - float(result["smoke"]["seconds"])


def peer(box: Box, script: str) -> Cost:
    box.run(TIDY, root=True)
    cost = _measure.command(box, script)
    box.run(TIDY, root=True)
    return cost


def one_round(workload: Workload, index: Index) -> Round:
    with tempfile.TemporaryDirectory() as folder, Lab(Spec("s1", "warm"), Spec("s2", "warm")) as lab:
        controller = Controller(lab.inventory, folder, gb10_index_url=index.url, gb10_bytecode=True)

        def site(box: Box) -> tuple[Cost, Run]:
            return _measure.playbook(controller, [box], "site", "--limit", box.name, **workload.variables)

        lab["s1"].run("apt-get -qq update && apt-get -qq install --no-install-recommends python3-venv", root=True)
        pip = peer(lab["s1"], PIP.format(index=index.url, wanted="' '".join(workload.requirements)))
        first, run = site(lab["s1"])
        uv = peer(lab["s1"], UV.format(index=index.url, name=workload.name))
        lab["s1"].run("rm -r /opt/gb10 && sync", root=True)
        deploy = deploying(site(lab["s2"])[1])
    return Round(first, run, pip, deploy, uv)


def compare(name: str, count: int) -> None:
    with Lab(Spec("s1", "warm")) as lab:
        wheels = wheels_of(WORKLOADS[name], lab.inventory)
    with tempfile.TemporaryDirectory() as folder, Index(folder) as index:
        for wheel in wheels:
            index.add(wheel)
        rounds = [one_round(WORKLOADS[name], index) for _ in range(count)]
    heading(f"{name}: {len(wheels)} wheels, {sum(path.stat().st_size for path in wheels) / 1e9:.1f} GB")
    show_pairs("a deploy on a new box; uv pip sync", ((each.deploy_seconds, each.uv.seconds) for each in rounds), 1.1)
    show_pairs("a first site.yml; venv and pip", ((each.first.seconds, each.pip.seconds) for each in rounds), 0.7)
    show_pairs("  in CPU seconds", ((each.first.cpu_seconds, each.pip.cpu_seconds) for each in rounds))
    middle = sorted(rounds, key=lambda each: each.first.seconds)[count // 2]
    _measure.show_stages(middle.first_run, middle.first)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=WORKLOADS)
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    arguments = parser.parse_args()
    for each in [arguments.only] if arguments.only else WORKLOADS:
        compare(each, arguments.rounds)
    _measure.show_load()
