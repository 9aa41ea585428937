"""The report and the events of docs/reports.md, as typed values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self, TypeVar

from ansible_collections.gb10.wheels.plugins.module_utils.errors import Failure

Json = dict[str, Any]
Status = Literal[
    "proven",
    "unproven",
    "building",
    "held",
    "failed",
    "unreachable",
    "planned",
    "absent",
    "cancelled",
    "idle",
    "cleaned",
]
T = TypeVar("T", bound="_Record")


class Aborted(Failure):
    """A run had begun, and ended for a reason that no report tells."""


class Stopped(Aborted):
    """The caller stopped a run, or its time ran out."""

    def __init__(self, *, timed_out: bool) -> None:
        cause = "The run reached its time limit." if timed_out else "The run was stopped."
        super().__init__(cause, "Builds that had started go on: run again to attach to them, or cancel them.")
        self.timed_out = timed_out


@dataclass(frozen=True)
class _Record:
    @classmethod
    def _of(cls, data: Mapping[str, Any], **converted: Any) -> Self:
        """Fields that a later version adds are passed over."""
        return cls(**{item.name: data[item.name] for item in fields(cls) if item.name in data} | converted)


def _optional(kind: type[T], data: Json | None) -> T | None:
    return kind._of(data) if data else None


@dataclass(frozen=True)
class Diagnosis(_Record):
    cause: str
    fix: str
    detail: str
    log: str


@dataclass(frozen=True)
class Job(_Record):
    state: Literal["queued", "running", "succeeded", "failed", "interrupted"]
    step: str
    steps_done: int
    steps: int
    percent: int | None
    seconds: int
    jobs: int
    log: str
    log_tail: list[str]


@dataclass(frozen=True)
class Artifact(_Record):
    id: str
    origin: str
    build_seconds: int | None
    verdicts: dict[str, str]
    architectures: list[str]


@dataclass(frozen=True)
class Smoke(_Record):
    proven: bool
    seconds: float
    last_line: str


@dataclass(frozen=True)
class Result(_Record):
    """How one recipe stands on one box."""

    host: str
    recipe: str
    status: Status
    note: str
    path: str
    generation: str
    lock: str
    wheels: list[str]
    versions: dict[str, str]
    artifact: Artifact | None
    smoke: Smoke | None
    job: Job | None
    failure: Diagnosis | None

    @classmethod
    def from_dict(cls, data: Json) -> Self:
        parts: dict[str, type[_Record]] = {"artifact": Artifact, "smoke": Smoke, "job": Job, "failure": Diagnosis}
        return cls._of(data, **{name: _optional(kind, data[name]) for name, kind in parts.items()})


@dataclass(frozen=True)
class Platform(_Record):
    machine: str
    distribution: str
    glibc: str
    python: str
    archs: list[int]
    cuda: str
    toolkit: str
    cudnn: str


@dataclass(frozen=True)
class Box(_Record):
    host: str
    platform: Platform | None
    gpu: str
    driver: str
    kernel: str
    toolkit: str
    unreachable: str
    problems: list[Diagnosis]
    warnings: list[str]

    @classmethod
    def from_dict(cls, data: Json) -> Self:
        problems = [Diagnosis._of(problem) for problem in data["problems"]]
        return cls._of(data, platform=_optional(Platform, data["platform"]), problems=problems)


@dataclass(frozen=True)
class Work(_Record):
    """What `worker` does once for all of `hosts`."""

    action: str
    recipe: str
    hosts: list[str]
    worker: str
    reason: str
    minutes: float
    disk_gb: float


@dataclass(frozen=True)
class Difference(_Record):
    host: str
    what: str
    value: str
    usual: str


@dataclass(frozen=True)
class Report(_Record):
    operation: str
    created: str
    ok: bool
    boxes: list[Box]
    plan: list[Work]
    results: list[Result]
    differences: list[Difference]
    document: Json = field(repr=False)

    @classmethod
    def from_dict(cls, data: Json) -> Self:
        return cls._of(
            data,
            boxes=[Box.from_dict(box) for box in data["boxes"]],
            plan=[Work._of(work) for work in data["plan"]],
            results=[Result.from_dict(result) for result in data["results"]],
            differences=[Difference._of(odd) for odd in data["differences"]],
            document=data,
        )

    def result(self, host: str, recipe: str) -> Result:
        return {(result.host, result.recipe): result for result in self.results}[host, recipe]

    def query(self, expression: str) -> Any:
        """Search the document with JMESPath."""
        import jmespath

        try:
            return jmespath.search(expression, self.document)
        except (jmespath.exceptions.JMESPathError, TypeError) as error:
            raise bad_query(error) from error

    def html(self) -> str:
        from ansible_collections.gb10.wheels.plugins.plugin_utils.html_report import render

        return render(self.document)


def bad_query(error: Exception) -> Failure:
    return Failure("The query cannot be used.", "Write it in JMESPath, as in results[].status.", detail=str(error))


@dataclass(frozen=True)
class Event(_Record):
    """Something that happened in a run. `host` is empty if it concerns the fleet, and `recipe` if a whole box."""

    event: Literal["start", "plan", "stage", "progress", "result", "warning", "failure", "report"]
    time: float
    host: str
    recipe: str
    text: str
    recipes: list[str] = field(default_factory=list)
    plan: list[Work] = field(default_factory=list)
    stage: str = ""
    job: Job | None = None
    status: Status | None = None
    failure: Diagnosis | None = None
    report: Report | None = None

    @classmethod
    def from_dict(cls, data: Json) -> Self:
        return cls._of(
            data,
            plan=[Work._of(work) for work in data.get("plan", [])],
            job=_optional(Job, data.get("job")),
            failure=_optional(Diagnosis, data.get("failure")),
            report=Report.from_dict(data["report"]) if "report" in data else None,
        )
