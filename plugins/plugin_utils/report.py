"""A run's result as data: the document of docs/reports.md."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from operator import itemgetter

from ..module_utils.errors import Failure
from ..module_utils.files import SCHEMA, Json, digest
from . import text
from .box import Box
from .documents import redacted
from .planner import Work

BAD = ("failed", "unreachable")
SSH_FIXES = {
    "Host key verification failed": "Log in once with ssh, to check its key.",
    "Permission denied": "Check ansible_user, and give the box your key with ssh-copy-id.",
    ".local: ": "A .local name works only on the box's own network, and needs mDNS here. Or give its address.",
    "Could not resolve hostname": "Check the name, or give the box's address.",
}


def compose(operation: str, boxes: Mapping[str, Box], works: Sequence[Work]) -> Json:
    results = [_result(box, name) for box in boxes.values() for name in box.settings["recipes"]]
    summaries = [_summary(box) for box in boxes.values()]
    document = {
        "schema": SCHEMA,
        "operation": operation,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "ok": all(box.is_live for box in boxes.values()) and not any(row["status"] in BAD for row in results),
        "boxes": summaries,
        "plan": [asdict(work) for work in works],
        "results": results,
        "differences": list(differences(summaries, results)),
    }
    return dict(redacted(document))


def _summary(box: Box) -> Json:
    return {
        "host": box.host,
        "platform": box.platform,
        "gpu": box.gpu.get("name", ""),
        "driver": box.gpu.get("driver", ""),
        "kernel": box.facts.get("kernel", ""),
        "toolkit": box.platform["toolkit"] if box.cuda_home else "",
        "unreachable": box.unreachable,
        "problems": box.problems,
        "warnings": box.warnings,
    }


def _result(box: Box, name: str) -> Json:
    environment = box.facts.get("environments", {}).get(name, {})
    result = {
        "host": box.host,
        "recipe": name,
        **{key: environment.get(key, "") for key in ("path", "generation", "lock")},
        "wheels": environment.get("wheels", []),
        "versions": dict(file.split("-")[:2] for file in environment.get("wheels", [])),
        "note": "",
        "artifact": None,
        "smoke": None,
        "job": box.facts.get("jobs", {}).get(name),
        "failure": None,
        **(box.results.get(name) or _unfinished(box)),
    }
    notes = [result["note"], result["failure"]["cause"] if result["failure"] else ""]
    if result["status"] == "unproven":
        notes.insert(0, text.NOT_PROVEN)
    return result | {"note": "; ".join(filter(None, notes))}


def artifact_summary(manifest: Json) -> Json:
    return {
        "id": manifest["artifact"],
        "origin": manifest["origin"],
        "build_seconds": manifest.get("build", {}).get("seconds"),
        "verdicts": {wheel["file"]: wheel["verdict"] for wheel in manifest["wheels"]},
        "architectures": sorted(
            {
                arch
                for wheel in manifest["wheels"]
                for library in wheel["libraries"]
                for arch in library["architectures"]
            }
        ),
    }


def silence_of(box: Box) -> Json:
    fixes = (fix for sign, fix in SSH_FIXES.items() if sign in box.unreachable)
    return Failure(box.unreachable, next(fixes, "Check that the box is on, and that ssh reaches it.")).to_dict()


def _unfinished(box: Box) -> Json:
    if box.unreachable:
        return {"status": "unreachable", "failure": silence_of(box)}
    return {"status": "failed", "failure": box.problems[0] if box.problems else Failure("It was not done.").to_dict()}


def remarks(document: Json) -> list[str]:
    """The lines that follow the table."""
    return [f"{box['host']}: {warning}" for box in document["boxes"] for warning in box["warnings"]] + [
        f"{odd['host']} differs: its {odd['what']} is {odd['value'] or 'missing'}, not {odd['usual'] or 'missing'}."
        for odd in document["differences"]
    ]


def differences(summaries: Sequence[Json], results: Sequence[Json]) -> Iterator[Json]:
    """Each box that departs from the most common driver, kernel, toolkit or lock."""
    seen = [box for box in summaries if box["kernel"]]
    for what in ("driver", "kernel", "toolkit"):
        yield from _outliers(what, seen, itemgetter(what))
    # Boxes of different platforms have different locks by design.
    platforms = {box["host"]: digest(box["platform"]) for box in summaries}
    alike = defaultdict(list)
    for row in (row for row in results if row["lock"]):
        alike[row["recipe"], platforms[row["host"]]].append(row)
    for (recipe, _), installed in alike.items():
        yield from _outliers(f"{recipe} lock", installed, lambda row: row["lock"][:12])


def _outliers(what: str, items: Sequence[Json], value_of: Callable[[Json], str]) -> Iterator[Json]:
    for usual, _ in Counter(map(value_of, items)).most_common(1):
        for item in (item for item in items if value_of(item) != usual):
            yield {"host": item["host"], "what": what, "value": value_of(item), "usual": usual}
