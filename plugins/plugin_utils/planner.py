"""The plan: a pure function of the boxes and their needs, which gives each piece of shared work to one box."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ..module_utils.build.job_state import ACTIVE
from ..module_utils.errors import Failure
from ..module_utils.files import GIB, Json
from . import offline
from .box import Box
from .needs import Need

# A box that has begun a build keeps it; a failed one has the least to offer.
HEAD_START = {"running": 4, "queued": 4, "succeeded": 3, "interrupted": 2, "failed": 1}


@dataclass
class Work:
    action: str
    key: str
    recipe: str
    hosts: list[str] = field(default_factory=list)
    worker: str = ""
    reason: str = ""
    minutes: float = 0
    disk_gb: float = 0
    # What a build would cost, if `auto` finds no suitable wheel.
    fallback: Json = field(default_factory=dict)
    failure: Json = field(default_factory=dict)


def plan(needs: Iterable[tuple[Box, str, Need]], boxes: Mapping[str, Box], earlier: Iterable[Work] = ()) -> list[Work]:
    """Work that `earlier` gave to a box stays with that box, so nothing is tried twice in one run."""
    works: dict[tuple[str, str, str], Work] = {}
    for box, name, need in needs:
        work = works.setdefault((need.action, need.key, name), _new_work(box, name, need))
        work.hosts.append(box.host)
    given = {(work.action, work.key, work.recipe): work.worker for work in earlier}
    schedule = Schedule()
    for identity, work in sorted(works.items(), key=lambda item: -item[1].minutes):
        connected = [boxes[host] for host in work.hosts if not boxes[host].settings["offline"]]
        worker = given.get(identity)
        # Builds are placed before any starts, so one whose box has dropped out by then can still go elsewhere.
        if worker and (boxes[worker].is_live or work.key in boxes[worker].begun):
            work.worker, work.failure = worker, outcome(work, boxes[worker])
            schedule.book(work)
        elif work.action == "deploy":
            continue
        elif not connected:
            lacking = f"the {'lock' if work.action == 'lock' else 'wheels'} of {work.recipe}"
            work.failure = offline.unfilled(boxes[work.hosts[0]], lacking).to_dict()
        elif work.action in ("pin", "build"):
            schedule.place(work, connected)
        else:
            work.worker = _cheapest(work, connected).host
    return sorted(works.values(), key=lambda work: -work.minutes)


def outcome(work: Work, worker: Box) -> Json:
    """Why work that was given to a box will not be done, if it will not."""
    if failure := worker.failed_work.get(work.key):
        return failure
    if not worker.is_live:
        cause = f"{worker.host} was to {work.action} {work.recipe}, and dropped out of the run."
        return Failure(cause, "Run again: it resumes there if the box is back, and else goes to another.").to_dict()
    return {}


def _new_work(box: Box, name: str, need: Need) -> Work:
    recipe = box.recipes[name]
    cost = {"minutes": recipe["build"]["minutes"], "disk_gb": recipe["build"]["disk_gb"]}
    work = Work(need.action, need.key, name, reason=need.reason, disk_gb=recipe["run"]["disk_gb"])
    if need.action in ("pin", "build"):
        work.minutes, work.disk_gb = cost["minutes"], cost["disk_gb"]
    elif need.action == "download" and recipe["origin"] == "auto":
        work.fallback = cost
    return work


def _cheapest(work: Work, wanting: list[Box]) -> Box:
    """The box that built the wheels has them already."""
    return min(wanting, key=lambda box: (work.recipe not in box.facts["jobs"], box.host))


class Schedule:
    """Longest builds first, each on the box that will be free soonest, and then on the one with most memory."""

    def __init__(self) -> None:
        self.minutes: dict[str, float] = defaultdict(float)
        self.disk_gb: dict[str, float] = defaultdict(float)

    def book(self, work: Work) -> None:
        if work.action in ("pin", "build"):
            self.minutes[work.worker] += work.minutes
            self.disk_gb[work.worker] += work.disk_gb

    def place(self, work: Work, wanting: list[Box]) -> None:
        obstacles = {box.host: list(self._obstacles(work, box)) for box in wanting if box.may_build}
        if able := [box for box in wanting if obstacles.get(box.host) == []]:
            work.worker = max(able, key=lambda box: self._merit(work, box)).host
            self.book(work)
        elif obstacles:
            found = [(host, failure) for host, failures in obstacles.items() for failure in failures]
            work.failure = Failure(
                f"No box can build {work.recipe}.",
                " ".join(dict.fromkeys(failure.fix for _, failure in found)),
                detail="\n".join(f"{host}: {failure.cause}" for host, failure in found),
            ).to_dict()
        else:
            work.failure = Failure(
                f"{work.recipe} must be built, and no box of gb10_builders in this run needs the same wheel.",
                "Add a box of the same platform to gb10_builders, or widen --limit.",
            ).to_dict()

    def _merit(self, work: Work, box: Box) -> tuple[int, bool, float, int]:
        busy = any(job["state"] in ACTIVE for job in box.facts["jobs"].values())
        return _head_start(work, box), not busy, -self.minutes[box.host], box.facts["memory"]["available"] // GIB

    def _obstacles(self, work: Work, box: Box) -> Iterable[Failure]:
        if _head_start(work, box) >= HEAD_START["succeeded"]:
            return
        build, settings, jobs = box.recipes[work.recipe]["build"], box.settings, box.facts["jobs"]
        if work.action == "build" and jobs.get(work.recipe, {}).get("state") in ACTIVE:
            yield Failure("it is building this recipe with other settings", "Let that end, or run the cancel playbook.")
        if build["toolkit"] and not box.cuda_home:
            yield Failure("no CUDA 13 toolkit is in /usr/local", "Install the toolkit, or set gb10_cuda_home.")
        # A workspace that is there already holds much of what the build needs.
        needed = (0 if work.recipe in jobs else work.disk_gb) + self.disk_gb[box.host] + settings["disk_reserve_gb"]
        if (free := box.facts["disk_free"] / GIB) < needed:
            yield Failure(
                f"{free:.0f} GiB of disk is free, and about {needed:.0f} GiB is needed",
                "Free some space, or put gb10_root on a larger disk.",
            )
        needed = build["memory_per_job_gb"] + settings["memory_reserve_gb"]
        building = any(job["state"] == "running" for job in jobs.values())
        if not building and (free := box.facts["memory"]["available"] / GIB) < needed:
            yield Failure(
                f"{free:.1f} GiB of memory is available, and one job with the reserve needs {needed:g} GiB",
                "Stop what uses memory, such as a loaded model, or lower gb10_memory_reserve_gb.",
            )


def _head_start(work: Work, box: Box) -> int:
    job = box.facts["jobs"].get(work.recipe, {})
    return HEAD_START[job["state"]] if job.get("artifact") == work.key else 0
