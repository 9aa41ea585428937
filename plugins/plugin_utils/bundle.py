"""The bundle as data: the file that an owner attaches to a bug report. docs/reports.md describes it."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import yaml
from ansible.release import __version__ as ansible_version

from ..module_utils.files import SCHEMA, Json
from . import last_failures
from .anonymity import Anonymiser
from .box import Box
from .documents import map_text
from .store import Store

COLLECTION = Path(__file__).resolve().parents[2]
# Only what is named here is taken, so a fact or a field that is added later cannot leak.
BOX = ("host", "platform", "gpu", "driver", "kernel", "toolkit", "unreachable", "problems", "warnings")
FACTS = ("cores", "memory", "disk_free", "systemd", "tegra_in_uname", "nvidia", "toolkits")
RESULT = ("host", "recipe", "status", "note", "lock", "versions", "artifact", "smoke", "failure")
JOB = ("state", "step", "steps", "steps_done", "percent", "seconds", "jobs", "peak_memory", "memory_cap")
MANIFEST = ("artifact", "recipe", "origin", "created", "platform", "wheels")
BUILD = ("revision", "patches", "flags", "commands", "toolchain", "packages", "seconds", "jobs", "peak_memory")
LIKE_AN_ADDRESS = re.compile(r"\d+(?:\.\d+){3}")


def compose(report: Json, boxes: Mapping[str, Box], store: Store, known: Iterable[tuple[str, str]]) -> Json:
    """`known` has the hosts, users, serial numbers and secrets that must not be in it, each after its kind."""
    recipes = {row["recipe"] for row in report["results"]}
    locks = filter(None, map(store.lock, sorted({row["lock"] for row in report["results"]} - {""})))
    content = {
        "boxes": [_pick(box, BOX) | _pick(boxes[box["host"]].facts, FACTS) for box in report["boxes"]],
        "results": [_result(row, boxes[row["host"]], store) for row in report["results"]],
        "differences": report["differences"],
        "manifests": [_manifest(found) for found in store.manifests() if found["recipe"] in recipes],
        "refusals": _refusals(store),
        "locks": [{"id": lock["id"], "packages": _versions(lock["packages"])} for lock in locks],
    }
    cleared = map_text(Anonymiser(list(boxes), known, _four_part_versions(content)), content)
    for row in cleared["results"]:
        row["logs"] = {kind: text.split("\n") for kind, text in row["logs"].items()}
    heading = {"schema": SCHEMA, "created": report["created"], "gb10_wheels": _version(), "ansible": ansible_version}
    return heading | dict(cleared)


def _pick(source: Json, names: Sequence[str]) -> Json:
    return {name: source[name] for name in names if name in source}


def _result(row: Json, box: Box, store: Store) -> Json:
    logs = box.facts.get("evidence", {}).get("logs", {}).get(row["recipe"], {})
    return _pick(row, RESULT) | {
        "job": row["job"] and _pick(row["job"], JOB),
        "last_failure": last_failures.recall(store, row),
        # As one text, since a private key spans lines.
        "logs": {kind: "\n".join(lines) for kind, lines in logs.items()},
    }


def _manifest(manifest: Json) -> Json:
    return _pick(manifest, MANIFEST) | {"build": _pick(manifest.get("build", {}), BUILD) or None}


def _refusals(store: Store) -> list[Json]:
    """Why `auto` passed over an official wheel."""
    pins = (store.pin(path.stem) for path in sorted(store.path.glob("pins/[!.]*.json")))
    return [pin["refusal"] for pin in pins if "refusal" in pin]


def _versions(packages: Iterable[Json]) -> dict[str, str]:
    return {package["name"]: package["version"] for package in packages}


def _four_part_versions(content: Json) -> set[str]:
    """NVIDIA's, such as 9.20.0.48. They are taken only from fields that cannot hold an address."""
    fields = [
        [box["platform"] for box in content["boxes"]],
        [lock["packages"] for lock in content["locks"]],
        [row["versions"] for row in content["results"]],
        [(found["platform"], (found["build"] or {}).get("packages")) for found in content["manifests"]],
    ]
    return set(LIKE_AN_ADDRESS.findall(json.dumps(fields)))


def _version() -> str:
    """ansible-galaxy puts MANIFEST.json in the place of galaxy.yml."""
    if (manifest := COLLECTION / "MANIFEST.json").exists():
        return str(json.loads(manifest.read_bytes())["collection_info"]["version"])
    return str(yaml.safe_load((COLLECTION / "galaxy.yml").read_bytes())["version"])
