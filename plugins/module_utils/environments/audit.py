"""Checking a current environment against what was installed, changing nothing."""

import tempfile
from pathlib import Path

from ..errors import Failure
from ..files import Json, locked, read_json
from ..layout import Layout
from . import seal, smoke
from .generations import MARKER, Generations

NAMES_SHOWN = 10


def audit(layout: Layout, recipe: str, gpu: Json) -> Json:
    with locked(layout.deploy_lock), tempfile.TemporaryDirectory(prefix="gb10-audit-") as scratch:
        if not (generation := Generations(layout, recipe).current()):
            raise Failure(f"{recipe} is not installed on this box.", "Run the site playbook.")
        if changes := seal.changes(generation):
            lines = [f"{kind} ({len(names)}): {', '.join(names[:NAMES_SHOWN])}" for kind, names in changes.items()]
            raise Failure(
                f"{generation} is not as it was installed.",
                "Run the site playbook with -e gb10_reinstall=true. For packages of your own, use gb10-fork.",
                detail="\n".join(lines),
            )
        try:
            proof = smoke.prove(layout, generation, read_json(generation / MARKER)["smoke"], gpu, Path(scratch, "log"))
        except Failure as failure:
            raise Failure(failure.cause, failure.fix, detail=failure.detail) from failure
    return {"status": "proven" if proof["proven"] else "unproven", "smoke": proof}
