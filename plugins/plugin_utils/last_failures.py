"""Why each recipe last failed on each box, kept in the store for the bundle.

A stale patch or a lock that cannot be resolved leaves no trace on the box.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..module_utils.files import Json, digest, read_json, write_json
from .store import Store


def _path(store: Store, result: Json) -> Path:
    return store.path / "failures" / f"{digest([result['host'], result['recipe']])}.json"


def remember(store: Store, results: Iterable[Json], created: str) -> None:
    # A store that cannot be written is already in the report.
    with suppress(OSError):
        for result in results:
            if result["status"] == "failed":
                write_json(_path(store, result), {"created": created, "failure": result["failure"]}, 0o600)
            elif result["status"] != "unreachable":
                _path(store, result).unlink(missing_ok=True)


def recall(store: Store, result: Json) -> Json | None:
    with suppress(PermissionError):
        if found := read_json(_path(store, result)):
            return {"created": found["created"], **found["failure"]}
    return None
