"""Builds LightGBM with CUDA through site.yml on a lab box, then changes one patch and builds it again."""

import resource
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from lab import Box, Lab, Spec

from tests.support.playbooks import PROJECT, Controller

RECIPE = PROJECT / "examples" / "lightgbm" / "recipe.yml"
CCACHE = "runuser -u gb10-build -- ccache --dir /opt/gb10/build/cache/ccache"
# The container's own counter: in nanoseconds under cgroup v1, and in microseconds under v2.
BOX_CPU_SECONDS = """
cd /sys/fs/cgroup
if [ -e cpu.stat ]; then awk '/^usage_usec/ {print $2 / 1e6}' cpu.stat
else awk '{print $1 / 1e9}' cpuacct/cpuacct.usage; fi
"""


class Cost(NamedTuple):
    run_seconds: float
    job_seconds: float
    cpu_seconds: float
    compiled: int


def patch(message: str) -> dict[str, object]:
    edit = {"file": "src/objective/cuda/cuda_regression_objective.cu", "find": "sum of labels is zero"}
    return {"name": "reword", "edits": [{**edit, "replace": message}]}


def cpu_seconds(box: Box) -> float:
    controller = resource.getrusage(resource.RUSAGE_CHILDREN)
    return float(box.run(BOX_CPU_SECONDS).stdout) + controller.ru_utime + controller.ru_stime


def provision(controller: Controller, box: Box, message: str) -> Cost:
    cpu, started = cpu_seconds(box), time.monotonic()
    process, scratch = controller.start("site", "-e", f"@{RECIPE}", gb10_lightgbm_patches=[patch(message)])
    run = controller.finish(process, scratch, timeout=None)
    seconds, cpu = time.monotonic() - started, cpu_seconds(box) - cpu
    if run.status:
        raise SystemExit(run.output)
    counters = dict(map(str.split, box.run(f"{CCACHE} --print-stats", root=True).stdout.splitlines()))
    box.run(f"{CCACHE} --zero-stats", root=True)
    artifact = run.result(box.name, "lightgbm")["artifact"]
    for wheel, verdict in artifact["verdicts"].items():
        print(f"{wheel} is {verdict}: {' '.join(artifact['architectures'])}", flush=True)
    return Cost(seconds, artifact["build_seconds"], cpu, int(counters["cache_miss"]))


def compare(lab: Lab, folder: Path) -> None:
    controller = Controller(lab.inventory, folder, gb10_recipes=["lightgbm"], gb10_poll_seconds=30)
    first, again = (provision(controller, lab["s1"], text) for text in ("labels add up to 0", "all labels are 0"))
    print(f"{'':32}{'first build':>12}{'rebuild':>12}{'share':>8}")
    labels = ("site.yml, seconds", "its job, seconds", "CPU seconds, box and controller", "files compiled")
    for label, before, after in zip(labels, first, again, strict=True):
        print(f"{label:32}{before:12.0f}{after:12.0f}{after / before:8.0%}")


def main() -> None:
    with Lab(Spec("s1", "warm")) as lab, tempfile.TemporaryDirectory() as folder:
        compare(lab, Path(folder))


if __name__ == "__main__":
    main()
