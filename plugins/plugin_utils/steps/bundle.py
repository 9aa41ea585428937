"""Steps of the bundle: the file that an owner attaches to a bug report."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml
from ansible.release import __version__ as ansible_version

from ...module_utils.box.evidence import identifiers
from ...module_utils.errors import Failure
from ...module_utils.files import SCHEMA, Json, write_text
from .. import anonymity, fitness, settings
from ..box import Box
from ..context import Context
from ..documents import map_text
from . import conclude, lifecycle

# Only what is named here is taken, so a fact or a field that is added later cannot leak.
FACTS = ("cores", "memory", "disk_free", "systemd", "tegra_in_uname", "nvidia", "toolkits")
MANIFEST = ("artifact", "recipe", "origin", "created", "platform", "wheels")
BUILD = ("revision", "patches", "flags", "commands", "toolchain", "packages", "seconds", "jobs", "peak_memory")
JOB = ("state", "step", "steps", "steps_done", "percent", "seconds", "jobs", "peak_memory", "memory_cap", "failure")
CONNECTION = {"host": ("ansible_host", "ansible_ssh_host"), "user": ("ansible_user", "ansible_ssh_user")}


def gather_evidence(context: Context) -> Json:
    """Test what is installed, and read the logs. A box with problems is the one that we most want to hear of."""
    box = context.box
    if not box.facts:
        return {}
    box.problems += [problem.to_dict() for problem in fitness.problems(box)]
    # Without the box's own names, its logs could not be cleared of them.
    box.facts["evidence"] = _evidence(context)
    for name in box.settings["recipes"]:
        box.results[name] = lifecycle.standing(context, name)
        if box.is_live and box.results[name]["status"] in ("proven", "unproven", "held"):
            with context.attempting(name):
                answer = context.call_in_root("environment_audit", recipe=name, gpu=box.gpu_option())
                box.results[name] = {"status": answer["status"], "smoke": answer["smoke"]}
    box.facts["evidence"] = _evidence(context)
    return {}


def _evidence(context: Context) -> Json:
    answer = context.call_in_root("box_evidence", recipes=context.box.settings["recipes"])
    return {"logs": answer["logs"], "identifiers": answer["identifiers"]}


def write_bundle(context: Context) -> Json:
    """For the whole fleet, once."""
    result = conclude.report(context, "bundle")
    boxes, report = context.fleet(), result["report"]
    artifacts = {row["artifact"]["id"] for row in report["results"] if row["artifact"]}
    recipes = {row["recipe"] for row in report["results"]}
    manifests = [
        found for found in context.store.manifests() if found["artifact"] in artifacts or found["recipe"] in recipes
    ]
    locks = [context.store.lock(lock) for lock in sorted({row["lock"] for row in report["results"]} - {""})]
    content = {
        "boxes": [summary | _pick(boxes[summary["host"]].facts, FACTS) for summary in report["boxes"]],
        "results": [_result(row, boxes[row["host"]]) for row in report["results"]],
        "differences": report["differences"],
        "manifests": [_pick(found, MANIFEST) | {"build": _pick(found.get("build", {}), BUILD)} for found in manifests],
        "locks": [{"id": lock["id"], "packages": _versions(lock)} for lock in locks if lock],
    }
    anonymise = _anonymiser(context, boxes, content)
    heading = {"schema": SCHEMA, "created": report["created"], "gb10_wheels": _version(), "ansible": ansible_version}
    path = Path(context.box.settings["bundle"]).expanduser()
    if not context.check_mode:
        write_text(path, json.dumps(heading | _split_logs(map_text(anonymise, content)), indent=1) + "\n")
        context.say("stage", f"Wrote {path}. Read it before you attach it.", host="", stage="bundle")
    return result
