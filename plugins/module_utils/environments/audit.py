"""Checking a current environment against what was installed, changing nothing."""

import base64
import csv
import os
import re
from pathlib import Path

from ..errors import Failure
from ..files import Json, locked, read_json, sha256_of
from ..layout import Layout
from . import smoke
from .generations import MARKER, Generations
from .install import site_packages

OUR_FILES = ("00_gb10.pth", "_gb10_startup.py", "_virtualenv.pth", "_virtualenv.py", ".lock")


def _name(text: str) -> str:
    return re.sub(r"[-_.]+", "-", text).lower()


def damage(generation: Path) -> dict[str, list[str]]:
    """Compare the installed packages with the lock, and their files with each one's RECORD."""
    packages, lock = site_packages(generation), read_json(generation / MARKER)["lock"]
    found: dict[str, list[str]] = {"edited_files": [], "missing_files": []}
    names, recorded = set(), {packages / name for name in OUR_FILES}
    for record in packages.glob("*.dist-info/RECORD"):
        names.add(_name(record.parent.name.partition("-")[0]))
        for name, hashed, _ in filter(None, csv.reader(record.read_text().splitlines())):
            path = Path(os.path.normpath(packages / name))
            shared = path in recorded
            recorded.add(path)
            if not path.exists():
                found["missing_files"].append(name)
            elif hashed.startswith("sha256="):
                expected = base64.urlsafe_b64decode(hashed.removeprefix("sha256=") + "==").hex()
                # Two wheels may own one path, and then either's content is right.
                if sha256_of(path) == expected:
                    found["edited_files"] = [other for other in found["edited_files"] if other != name]
                elif not shared:
                    found["edited_files"].append(name)
    present = {path for path in packages.rglob("*") if not path.is_dir() and path.parent.name != "__pycache__"}
    locked_names = {_name(item["name"]) for item in (*lock["wheels"], *lock["packages"])}
    return {
        **{kind: sorted(paths) for kind, paths in found.items()},
        "added_files": sorted(str(path.relative_to(packages)) for path in present - recorded),
        "missing_packages": sorted(locked_names - names),
        "added_packages": sorted(names - locked_names),
    }


def audit(layout: Layout, recipe: str, gpu: Json) -> Json:
    with locked(layout.deploy_lock):
        if not (generation := Generations(layout, recipe).current()):
            raise Failure(f"{recipe} is not installed on this box.", "Run the site playbook.")
        found = {kind: items for kind, items in damage(generation).items() if items}
        if found:
            raise Failure(
                f"{generation} is not as it was installed.",
                "Run the site playbook with -e gb10_reinstall=true. For packages of your own, use gb10-fork.",
                detail="\n".join(
                    f"{kind.replace('_', ' ')} ({len(items)}): {', '.join(items[:10])}" for kind, items in found.items()
                ),
            )
        log = layout.logs / f"{recipe}-audit.log"
        proof = smoke.prove(generation, read_json(generation / MARKER)["smoke"], gpu, log)
    return {"status": "proven" if proof["proven"] else "unproven", "smoke": proof}
