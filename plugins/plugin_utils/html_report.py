"""The report as one page that needs no other file."""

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
    environment.filters |= {"clock": text.clock, "action": lambda work: text.action(Work(**work))}
    return environment.from_string(TEMPLATE.read_text(encoding="utf-8")).render(
        report=report,
        recipes=list(dict.fromkeys(row["recipe"] for row in report["results"])),
        cells={(row["host"], row["recipe"]): row for row in report["results"]},
        tally=text.tally(row["status"] for row in report["results"]),
        diagnoses=diagnoses(report),
    )


def diagnoses(report: Json) -> list[Json]:
    """Each different failure once, with all whom it struck."""
    problems = {box["host"]: box["problems"] for box in report["boxes"]}
    struck = [(host, failure) for host, failures in problems.items() for failure in failures]
    struck += [
        (f"{row['host']} {row['recipe']}", row["failure"])
        for row in report["results"]
        if row["failure"] and row["failure"] not in problems[row["host"]]
    ]
    found: dict[str, Json] = {}
    for subject, failure in struck:
        found.setdefault(repr(sorted(failure.items())), {**failure, "subjects": []})["subjects"].append(subject)
    return list(found.values())


def write(report: Json, path: str) -> None:
    try:
        write_text(Path(path).expanduser(), render(report))
    except OSError as error:
        raise Failure(
            f"The report cannot be written to {path}: {error.strerror}.", "Correct gb10_report_html."
        ) from error
