"""Builds Brotli and LightGBM: cold, by hand, on a second box with the hub's cache warm, and after a patch."""

import argparse
import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ansible_collections.gb10.wheels.plugins.module_utils.model.placeholders import fill
from ansible_collections.gb10.wheels.plugins.plugin_utils.config import catalogue
from lab import Lab, Spec, host

from tests.support.playbooks import Controller, Run, tiny_recipe, with_recipes

from . import _measure
from ._measure import ROUNDS, Cost, heading, show, show_pairs

BROTLI = {
    "source": {"sdist": "brotli==1.1.0"},
    "build": {"toolkit": False, "memory_per_job_gb": 1, "env": {"CC": "ccache gcc"}},
    "verify": {"brotli": {"gpu_code": False}},
    "smoke": {"imports": ["brotli"], "script": "import brotli"},
}
ENTRY = catalogue.load()["lightgbm"]
# As a recipe of one's own, which has a fixed workspace and takes patches.
LIGHTGBM = {
    "source": {"sdist": "lightgbm==4.7.0"},
    "build": fill(ENTRY.build, {"archs": "121"}),
    "run": {"apt": ENTRY.run.apt, "packages": ENTRY.needs},
    "smoke": {"imports": ["lightgbm"], "script": "import lightgbm"},
}
# A shared machine's speed drifts, so the build and its peer run at once, on half of the cores each.
JOBS = max(1, len(os.sched_getaffinity(0)) // 2)
FORGET = """cd /opt/gb10/build && rm -rf cache/ccache && cd work/{name} &&
find build -mindepth 1 -delete && find src -name '*.o' -delete -o -name '*.so' -delete"""
BY_HAND = "runuser -u gb10-build -- env JOBS={jobs} /opt/gb10/build/work/{name}/job/commands.sh"
CCACHE = "runuser -u gb10-build -- ccache --dir /opt/gb10/build/cache/ccache"


@dataclass(frozen=True)
class Workload:
    name: str
    recipe: dict[str, object]
    rounds: int
    # A file, and words in it that a patch changes.
    edit: tuple[str, str] | None = None


WORKLOADS = {
    "brotli": Workload("brotli", BROTLI, ROUNDS),
    "lightgbm": Workload(
        "lightgbm", LIGHTGBM, 1, ("src/objective/cuda/cuda_regression_objective.cu", "sum of labels is zero")
    ),
}


@dataclass(frozen=True)
class Build:
    cost: Cost
    run: Run
    compiled: int

    @property
    def job_seconds(self) -> float:
        (result,) = self.run.report["results"]
        return float(result["artifact"]["build_seconds"])


@dataclass(frozen=True)
class Round:
    cold: Build
    hand: Cost
    warm: Build
    patched: Build | None


def prepare_by_hand(lab: Lab, folder: Path, workload: Workload) -> None:
    """Leave a source, a build venv and the job's commands, with nothing compiled."""
    controller = Controller(lab.inventory, folder, gb10_wait=False, **with_recipes(**{workload.name: workload.recipe}))
    for playbook in ("site", "cancel"):
        controller.converge(playbook, "--limit", "hand")
    lab["hand"].run(FORGET.format(name=workload.name), root=True)


def one_round(lab: Lab, folder: Path, workload: Workload) -> Round:
    hub = {"gb10_hub": "first", "gb10_hub_address": "127.0.0.1", "gb10_hub_port": host.free_port()}
    recipe, ours = with_recipes(**{workload.name: workload.recipe}), [lab["first"], lab["second"]]
    controller = Controller(lab.inventory, folder, gb10_poll_seconds=30, gb10_max_jobs=JOBS, **hub, **recipe)

    def build(box: str, **variables: object) -> Build:
        cost, run = _measure.playbook(controller, ours, "site", "--limit", box, **variables)
        counters = dict(map(str.split, lab[box].run(f"{CCACHE} --print-stats", root=True).stdout.splitlines()))
        lab[box].run(f"{CCACHE} --zero-stats", root=True)
        return Build(cost, run, int(counters["cache_miss"]))

    # Preparing the boxes and the hub is no part of a build.
    controller.converge(**with_recipes(tiny=tiny_recipe()))
    prepare_by_hand(lab, folder / "hand", workload)
    with ThreadPoolExecutor() as pool:
        hand = pool.submit(_measure.command, lab["hand"], BY_HAND.format(name=workload.name, jobs=JOBS))
        cold = build("first")
    shutil.rmtree(controller.store / "artifacts")
    warm, patched = build("second"), None
    if workload.edit:
        edit = {"file": workload.edit[0], "find": workload.edit[1], "replace": "other words"}
        patched = build("first", **{f"gb10_{workload.name}_patches": [{"name": "reword", "edits": [edit]}]})
    return Round(cold, hand.result(), warm, patched)


def compare(workload: Workload) -> None:
    rounds = []
    for _ in range(workload.rounds):
        with (
            Lab(*(Spec(box, "warm") for box in ("first", "second", "hand"))) as lab,
            tempfile.TemporaryDirectory() as folder,
        ):
            rounds.append(one_round(lab, Path(folder), workload))
    heading(workload.name)
    show_pairs("site.yml, cold; by hand", ((each.cold.cost.seconds, each.hand.seconds) for each in rounds))
    show_pairs("a second builder; cold", ((each.warm.cost.seconds, each.cold.cost.seconds) for each in rounds), 0.2)
    show_pairs("  its job alone", ((each.warm.job_seconds, each.cold.job_seconds) for each in rounds))
    middle = sorted(rounds, key=lambda each: each.warm.cost.seconds)[len(rounds) // 2]
    _measure.show_stages(middle.warm.run, middle.warm.cost)
    if middle.patched:
        show_pairs("after a patch; cold", [(middle.patched.cost.seconds, middle.cold.cost.seconds)])
        show("  files compiled", middle.patched.compiled, middle.cold.compiled)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=WORKLOADS)
    only = parser.parse_args().only
    for each in [WORKLOADS[only]] if only else WORKLOADS.values():
        compare(each)
    _measure.show_load()
