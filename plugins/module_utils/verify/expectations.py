"""What a recipe says of one wheel."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from fnmatch import fnmatchcase
from typing import Any

from ..errors import Failure


@dataclass(frozen=True)
class Expectations:
    """Each mapping goes from a glob of member paths to its reason."""

    gpu_code: bool = True
    native: Mapping[str, str] = field(default_factory=dict)
    may_be_dead: Mapping[str, str] = field(default_factory=dict)
    may_be_foreign: Mapping[str, str] = field(default_factory=dict)


def parse_expectations(raw: Mapping[str, Any]) -> Expectations:
    known = [known_field.name for known_field in fields(Expectations)]
    if not isinstance(raw, Mapping):
        raise Failure(f"The expectations of a wheel must be a mapping, not {raw!r}.", f"Use {', '.join(known)}.")
    for name, value in raw.items():
        if name not in known:
            raise Failure(f"{name!r} is not an expectation of a wheel.", f"Use {', '.join(known)}.")
        if name == "gpu_code":
            if not isinstance(value, bool):
                raise Failure(f"gpu_code is {value!r}.", "Set it to true or false.")
        elif not isinstance(value, Mapping) or not all(_is_text(text) for pair in value.items() for text in pair):
            raise Failure(
                f"{name} must give each glob of member paths a reason, but is {value!r}.",
                f"Write it like {name}: {{'*/libfoo.so': why}}.",
            )
    return Expectations(**raw)


def reason_for(path: str, reasons: Mapping[str, str]) -> str | None:
    return next((reason.rstrip(". \n") for glob, reason in reasons.items() if fnmatchcase(path, glob)), None)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())
