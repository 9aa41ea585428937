"""Steps that fill the store: downloads, pins of moving sources, and builds."""

import math
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleConnectionFailure

from ...module_utils.build.job_state import ACTIVE
from ...module_utils.errors import Failure
from ...module_utils.files import Json, sha256_of
from ...module_utils.network import check_hash
from .. import identity, local_sources, remote_builds, supply, text
from ..context import Context, failure_in
from ..documents import redacted
from ..needs import Need
from ..planner import Work

Fetch = Callable[[Json, Path], None]

POLLS_LOST_AT_MOST = 5
LIMITS = ("memory_reserve_gb", "disk_reserve_gb", "max_jobs", "cache_gb")


def download(context: Context) -> Json:
    for work, _ in context.given_work("download"):
        with context.attempting(work.recipe, work):
            _download(context, work)
    return {}


def _download(context: Context, work: Work) -> None:
    recipe, stale = context.box.recipes[work.recipe], context.store.pin(work.key)
    context.say(
        "stage", f"{context.host} {work.recipe}: downloading and verifying", recipe=work.recipe, stage="download"
    )
    if recipe["origin"] == "url":
        answer = _acquire(context, work, urls=[_reachable(context, item) for item in recipe["urls"]])
    else:
        answer = _acquire(context, work, index=recipe["index"])
    record_download(context, work, answer, stale, context.fetch)


def record_download(context: Context, work: Work, answer: Json, stale: Json, fetch: Fetch) -> None:
    """Store the wheels, or pin their refusal where that means a build."""
    recipe = context.box.recipes[work.recipe]
    if "refusal" not in answer:
        origin = "url" if recipe["origin"] == "url" else "index"
        artifact = identity.downloaded_artifact(answer["wheels"])
        _publish(context, work, {"artifact": artifact, "origin": origin, "wheels": answer["wheels"]}, fetch)
        context.store.set_pin(work.key, {"artifact": artifact}, stale)
    elif recipe["origin"] == "auto":
        context.store.set_pin(work.key, {"refusal": redacted(answer["refusal"])}, stale)
    else:
        raise Failure(**answer["refusal"])


def _reachable(context: Context, item: Json) -> Json:
    """A file on the controller is sent to the box's cache, where the download then finds it."""
    if "://" in item["url"]:
        return item
    path = local_sources.locate(item["url"], context.search_path())
    check_hash(str(path), sha256_of(path), [item["sha256"]] if item["sha256"] else [])
    file = {"file": path.name, "sha256": item["sha256"]}
    context.send([file], lambda _: path)
    return item | file


def _acquire(context: Context, work: Work, **origin: Any) -> Json:
    box = context.box
    return context.call_in_root(
        "wheel_acquire",
        network=context.network,
        platform=box.verify_target(),
        python=box.facts["python"]["path"],
        cuda_home=box.cuda_home,
        verify=box.recipes[work.recipe]["verify"],
        **origin,
    )


def _publish(context: Context, work: Work, manifest: Json, fetch: Fetch) -> None:
    created = datetime.now(UTC).isoformat(timespec="seconds")
    manifest |= {"recipe": work.recipe, "platform": context.box.platform, "created": created}
    context.store.publish(redacted(manifest), fetch)
    for wheel in manifest["wheels"]:
        line = f"{context.host} {work.recipe}: {wheel['file']} is {wheel['verdict']}"
        context.say("stage", line, recipe=work.recipe, stage="store")
        if wheel["verdict"] == "jit":
            context.box.warnings.append(f"{wheel['file']} runs on this GPU only through PTX, so first calls are slow.")


def pin(context: Context) -> Json:
    for work, _ in context.given_work("pin"):
        with context.attempting(work.recipe, work):
            source, python = context.box.recipes[work.recipe]["source"], context.box.facts["python"]["path"]
            context.install(["git"] if source["repo"] else [])
            answer = context.call_in_root(
                "source_pin", network=context.network, recipe=work.recipe, source=source, python=python
            )
            context.store.set_pin(work.key, answer["pin"], stale={})
    return {}


def _build_of(context: Context, turn: int) -> Work:
    mine = [work for work in context.ledger.plan() if work.worker == context.host and work.action == "build"]
    return [work for work in mine if not work.failure][int(turn)]


def stage_build(context: Context, turn: int) -> Json:
    """Describe this box's build number `turn` for the tasks that start it, unless it needs no start."""
    work = _build_of(context, turn)
    job = context.box.facts["jobs"].get(work.recipe, {})
    begun = job.get("artifact") == work.key and job["state"] in (*ACTIVE, "succeeded")
    for given, need in context.given_work("build"):
        if given == work and not begun:
            with context.attempting(work.recipe, work):
                context.say("stage", f"{context.host} {work.recipe}: fetching", recipe=work.recipe, stage="fetch")
                return _staged(context, work, need)
    return {}


def _staged(context: Context, work: Work, need: Need) -> Json:
    box, source = context.box, need.source
    recipe = box.recipes[work.recipe]
    build = recipe["build"]
    if source["path"]:
        archive = local_sources.archive_of(Path(source["path"]), context.ledger.folder)
        file = {"file": archive.name, "sha256": sha256_of(archive)}
        context.send([file], lambda _: archive)
        source = source | file
    request = {
        "recipe": work.recipe,
        "artifact": work.key,
        "source": source,
        "patches": recipe["patches"],
        "build": build,
        "python": box.facts["python"],
        "archs": box.platform["archs"],
        "cuda_home": box.cuda_home if build["toolkit"] else "",
        "cudnn": box.platform["cudnn"] if build["cudnn"] else "",
        "remote": remote_builds.services(box.settings, with_hub=supply.hub_answers(context)),
        "limits": {"memory_per_job_gb": build["memory_per_job_gb"], **{name: box.settings[name] for name in LIMITS}},
    }
    return {"request": request, "apt": box.lacks(build["apt"]), "constraints": box.constraints(work.recipe)}


def record_failure(context: Context, result: Json, turn: int | None = None) -> Json:
    """Note a rescued task's failure: of the build number `turn`, or else of the whole box."""
    if turn is None:
        context.box.problems.append(failure_in(result).to_dict())
        context.say_failure("", context.box.problems[-1])
    else:
        work = _build_of(context, turn)
        context.record(failure_in(result), work.recipe, work)
    return {}


def await_builds(context: Context) -> Json:
    """Follow this box's jobs, and store each one's wheels as it ends."""
    waiting = context.given_work("build")
    seconds = max(1, round(context.box.settings["poll_seconds"])) if context.box.settings["wait"] else 0
    while waiting:
        for work, need in list(waiting):
            waiting.remove((work, need))
            with context.attempting(work.recipe, work):
                job = _poll(context, work, math.ceil(seconds / (len(waiting) + 1)))
                if job["state"] not in ACTIVE:
                    _collect(context, work, need, job)
                elif seconds:
                    waiting.append((work, need))
    return {}


def _poll(context: Context, work: Work, seconds: int) -> Json:
    for lost in range(1, POLLS_LOST_AT_MOST + 1):
        try:
            job: Json = context.call_in_root("build_job", recipe=work.recipe, wait=seconds)["job"]
            break
        except AnsibleConnectionFailure:
            if lost == POLLS_LOST_AT_MOST:
                raise
            context.say("warning", f"{context.host} does not answer. Its build goes on; asking again.")
            time.sleep(seconds)
    if job.get("artifact") != work.key:
        raise Failure("The build was not started, or another took its workspace.", "Run again.")
    context.box.facts["jobs"][work.recipe] = job
    uncapped = f"The build of {work.recipe} has no hard memory cap, since systemd does not run here."
    if not job["memory_cap"] and uncapped not in context.box.warnings:
        context.box.warnings.append(uncapped)
    context.say("progress", f"{context.host} {work.recipe}: {text.progress(job)}", recipe=work.recipe, job=job)
    return job


def _collect(context: Context, work: Work, need: Need, job: Json) -> None:
    if job["state"] == "failed":
        raise Failure(**job["failure"])
    if job["state"] == "interrupted":
        raise Failure("The build was cancelled, or its box restarted.", "Run again: it resumes.", log=job["log"])
    answer = _acquire(context, work, job={"recipe": work.recipe, "artifact": work.key})
    if "refusal" in answer:
        raise Failure(**answer["refusal"])
    recipe = context.box.recipes[work.recipe]
    record = answer["record"] | {
        "source": {key: value for key in ("repo", "ref", "sdist", "url") if (value := need.source[key])},
        "flags": recipe["build"]["flags"],
        "commands": [step["run"] for step in recipe["build"]["steps"] if step["run"]],
        "env": recipe["build"]["env"],
    }
    manifest = {"artifact": work.key, "origin": "build", "wheels": answer["wheels"], "build": record}
    _publish(context, work, manifest, context.fetch)
