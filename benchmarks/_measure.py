"""What a playbook run or a command costs: seconds, CPU on all sides, and memory."""

import os
import re
import resource
import statistics
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lab import Box
from lab.podman import podman

from tests.support.playbooks import Controller, Run

# A shared machine's speed drifts by a third within minutes, so ours and its peer take turns, and the median counts.
ROUNDS = 3
# A container's own counter: in nanoseconds under cgroup v1, and in microseconds under v2.
BOX_CPU_SECONDS = """
cd /sys/fs/cgroup
if [ -e cpu.stat ] && grep -q usage_usec cpu.stat; then awk '/^usage_usec/ {print $2 / 1e6}' cpu.stat
else awk '{print $1 / 1e9}' cpuacct/cpuacct.usage; fi
"""

# Whose memory counts: `both` is the controller's and the boxes'.
Watched = Literal["none", "controller", "both"]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory_mb: float = 0


def _boxes_cpu(boxes: Iterable[Box]) -> float:
    return sum(float(box.run(BOX_CPU_SECONDS).stdout) for box in boxes)


def _own_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _memory_mb(process: int) -> float:
    """That of a process and its descendants. A page that several share counts once."""
    with suppress(OSError):
        own = re.search(r"^Pss: +(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text(), re.MULTILINE)
        children = " ".join(path.read_text() for path in Path(f"/proc/{process}/task").glob("*/children")).split()
        return (int(own[1]) / 1024 if own else 0) + sum(_memory_mb(int(child)) for child in children)
    return 0


def playbook(
    controller: Controller, boxes: Sequence[Box], *arguments: Any, memory: Watched = "none", **options: Any
) -> tuple[Cost, Run]:
    """Watching the `memory` takes about a twentieth of a core, so it is for runs whose peer is watched too."""
    inits = [int(podman("inspect", "--format={{.State.Pid}}", box.id)) for box in boxes if memory == "both"]
    boxes_cpu, own_cpu, started, peak = _boxes_cpu(boxes), _own_cpu(), time.monotonic(), 0.0
    process, scratch = controller.start(*arguments, **options)
    while memory != "none" and process.poll() is None:
        peak = max(peak, sum(map(_memory_mb, (process.pid, *inits))))
        time.sleep(0.25)
    process.wait()
    seconds, own_cpu = time.monotonic() - started, _own_cpu() - own_cpu
    if (run := controller.finish(process, scratch)).status:
        raise SystemExit(run.output)
    return Cost(seconds, own_cpu + _boxes_cpu(boxes) - boxes_cpu, peak), run


def command(box: Box, script: str) -> Cost:
    cpu, started = _boxes_cpu([box]), time.monotonic()
    box.run(script, root=True)
    return Cost(time.monotonic() - started, _boxes_cpu([box]) - cpu)


def time_of(run: Run, **fields: str) -> float:
    """When the run's first event with these fields happened."""
    return float(next(event["time"] for event in run.events if fields.items() <= event.items()))


def show(label: str, *values: object) -> None:
    cells = (f"{value:.2f}" if isinstance(value, float) else str(value) for value in values)
    print(f"{label:52}" + "".join(f"{cell:>12}" for cell in cells), flush=True)


def heading(title: str) -> None:
    print()
    show(title, "ours", "peer", "ratio", "its range", "goal")


def show_pairs(label: str, pairs: Iterable[tuple[float, float]], goal: float | None = None) -> None:
    """Each pair is a figure of ours, and its peer's in the same round."""
    ours, peer = zip(*pairs, strict=True)
    ratios = [a / b for a, b in zip(ours, peer, strict=True)]
    verdict = "" if goal is None else f"{goal:g} {'met' if statistics.median(ratios) <= goal else 'missed'}"
    show(label, *map(statistics.median, (ours, peer, ratios)), f"{min(ratios):.2f}-{max(ratios):.2f}", verdict)


def show_stages(run: Run, cost: Cost) -> None:
    """Where the time of a run with one box and one environment went. A stage lasts until the next is announced."""
    marks = (event for event in run.events if event["event"] in ("stage", "progress", "result"))
    found: Counter[str] = Counter()
    for event, following in pairwise(marks):
        found[event.get("stage", "job")] += following["time"] - event["time"]
    found["smoke test"] = run.report["results"][0]["smoke"]["seconds"]
    found["deploy"] -= found["smoke test"]
    for stage, seconds in {**found, "all before and after these": cost.seconds - found.total()}.items():
        show(f"  {stage}", float(seconds))


def show_load() -> None:
    print(f"{os.cpu_count()} cores; load over the last 5 minutes, this run included: {os.getloadavg()[1]:.1f}")
