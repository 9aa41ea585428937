"""What people read during a run."""

import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence

from ..module_utils.files import Json
from .planner import Work

NOT_PROVEN = "not proven on a GPU"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in (header, *rows))


def failure(subject: str, found: Json) -> str:
    lines = [f"{subject}: {found['cause']}"]
    if found["detail"]:
        lines.append(textwrap.indent(found["detail"].strip("\n"), "    | ", lambda _: True))
    lines += [f"  {name}: {found[name]}" for name in ("fix", "log") if found[name]]
    return "\n".join(lines)


def hosts(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 4 else f"{', '.join(names[:3])} and {len(names) - 3} more"


def _duration(minutes: float) -> str:
    return f"{minutes / 60:.1f} h" if minutes >= 90 else f"{minutes:.0f} min"


def action(work: Work) -> str:
    worker = work.worker or "no box: see below"
    if work.action in ("pin", "build"):
        return f"build, about {_duration(work.minutes)} and {work.disk_gb:g} GiB, on {worker}"
    if work.action == "download":
        cost = work.fallback
        otherwise = cost and f"; if unfit, build: about {_duration(cost['minutes'])} and {cost['disk_gb']:g} GiB"
        return f"download and verify on {worker}{otherwise or ''}"
    return "reuse the stored wheels" + (" and lock" if work.action == "deploy" else "")


def plan(works: Sequence[Work]) -> str:
    rows = [(work.recipe, hosts(work.hosts), action(work)) for work in works]
    reasons = [f"{work.recipe} is built because: {work.reason}" for work in works if work.reason and work.minutes]
    return "\n".join([table(("RECIPE", "FOR", "PLAN"), rows), *reasons])


def clock(seconds: int) -> str:
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def tally(statuses: Iterable[str]) -> str:
    return ", ".join(f"{count} {status}" for status, count in Counter(statuses).most_common())


def progress(job: Json) -> str:
    elapsed = clock(job["seconds"])
    if job["state"] == "queued":
        return f"queued, waiting for {job['waiting_for']}"
    if job["state"] != "running":
        return f"build {job['state']} after {elapsed}"
    percent = "" if job["percent"] is None else f" {job['percent']}%"
    return f"step {job['steps_done'] + 1}/{job['steps']} {job['step']}{percent}, {elapsed} elapsed, {job['jobs']} jobs"


def report(results: Sequence[Json]) -> str:
    rows = [(row["host"], row["recipe"], row["status"], row["path"] or "-", row["note"]) for row in results]
    return table(("BOX", "RECIPE", "STATUS", "ENVIRONMENT", "NOTE"), rows)
