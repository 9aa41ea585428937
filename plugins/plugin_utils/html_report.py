"""The report as one page that needs no other file."""

import re
from collections import Counter
from pathlib import Path

import jinja2

from ..module_utils.errors import Failure
from ..module_utils.files import Json, write_text
from . import text
from .planner import Work
from .settings import ROLES

TEMPLATE = ROLES / "report" / "templates" / "report.html.j2"


def render(report: Json) -> str:
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters |= {
        "timings": timings,
        "by_number": by_number,
        "action": lambda work: text.action(Work(**work)),
    }
    return environment.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        report=report,
        recipes=list(dict.fromkeys(row["recipe"] for row in report["results"])),
        cells={(row["host"], row["recipe"]): row for row in report["results"]},
        tally=text.tally(row["status"] for row in report["results"]),
        counts=Counter(row["status"] for row in report["results"]).most_common(),
        diagnoses=diagnoses(report),
    )


def timings(result: Json) -> str:
    parts = []
    if artifact := result["artifact"]:
        seconds = artifact["build_seconds"]
        parts.append("downloaded" if seconds is None else f"built in {text.clock(seconds)}")
    if result["smoke"]:
        parts.append(f"tested in {result['smoke']['seconds']} s")
    return ", ".join(parts)


def by_number(architectures: list[str]) -> list[str]:
    """Machine code first, and sm_90 before sm_121."""
    return sorted(architectures, key=lambda name: (not name.startswith("sm_"), int(re.sub(r"\D", "", name) or 0)))


def diagnoses(report: Json) -> list[Json]:
    """Each different failure once, with all whom it struck."""
    problems = {box["host"]: box["problems"] for box in report["boxes"]}
    struck = [(host, "", failure) for host, failures in problems.items() for failure in failures]
    struck += [
        (row["host"], row["recipe"], row["failure"])
        for row in report["results"]
        if row["failure"] and row["failure"] not in problems[row["host"]]
    ]
    found: dict[str, Json] = {}
    for host, recipe, failure in struck:
        entry = found.setdefault(repr(sorted(failure.items())), {**failure, "hosts": [], "recipes": []})
        entry["hosts"].append(host)
        entry["recipes"] += [recipe] if recipe else []
    return list(found.values())


def write(report: Json, path: str) -> None:
    try:
        write_text(Path(path).expanduser(), render(report))
    except OSError as error:
        raise Failure(
            f"The report cannot be written to {path}: {error.strerror}.", "Correct gb10_report_html."
        ) from error
