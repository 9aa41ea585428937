"""Steps of the playbooks that look after a provisioned box."""

from ...module_utils.build.job_state import ACTIVE
from ...module_utils.errors import Failure
from ...module_utils.files import Json
from .. import fitness, text
from ..context import Context


def _recipes(context: Context) -> list[str]:
    for problem in context.box.problems:
        context.say_failure("", problem)
    return list(context.box.settings["recipes"]) if context.box.is_live else []


def standing(context: Context, name: str) -> Json:
    """A recipe's state as the box recorded it. Nothing is run, so `proven` is the last proof and not a new one."""
    job, current = (context.box.facts[kind].get(name, {}) for kind in ("jobs", "environments"))
    note = text.progress(job) if job and job["state"] != "succeeded" else ""
    if job.get("state") in ACTIVE:
        return {"status": "building", "note": note}
    if job.get("state") == "failed":
        return {"status": "failed", "failure": job["failure"]}
    if not current.get("path"):
        return {"status": "absent", "note": note or ("built; the site playbook deploys it" if job else "")}
    if current["held"]:
        return {"status": "held", "note": note}
    if current["proven"]:
        return {"status": "proven", "note": note or "when it was last tested"}
    return {"status": "unproven", "note": note}


def status(context: Context) -> Json:
    for name in _recipes(context):
        context.box.results[name] = standing(context, name)
        if (job := context.box.facts["jobs"].get(name)) and job["state"] != "succeeded":
            lines = [f"{context.host} {name}: {text.progress(job)}", *(f"    | {line}" for line in job["log_tail"])]
            context.say("progress", "\n".join([*lines, f"  log: {job['log']}"]), recipe=name, job=job)
    return {}


def cancel(context: Context) -> Json:
    jobs = context.box.facts.get("jobs", {})
    for name in _recipes(context):
        with context.attempting(name):
            was_active = jobs.get(name, {}).get("state") in ACTIVE
            if name in jobs:
                jobs[name] = context.call_in_root("build_job", recipe=name, state="cancelled")["job"]
            context.box.results[name] = {"status": "cancelled" if was_active else "idle"}
    return {}


def audit(context: Context) -> Json:
    box = context.box
    if box.is_live:
        box.problems += [problem.to_dict() for problem in fitness.gpu_problems(box)]
    for name in _recipes(context):
        with context.attempting(name):
            if not box.facts["environments"].get(name, {}).get("path"):
                raise Failure(f"{name} is not installed on this box.", "Run the site playbook.")
            answer = context.call_in_root("environment_audit", recipe=name, gpu=box.gpu_option())
            box.results[name] = {"status": answer["status"], "smoke": answer["smoke"]}
    return {}


def rollback(context: Context) -> Json:
    for name in _recipes(context):
        with context.attempting(name):
            current = context.call_in_root("environment_rollback", recipe=name)["current"]
            context.box.facts["environments"][name] = current
            note = (
                f"would go back to {current['previous']}" if context.check_mode else f"back at {current['generation']}"
            )
            context.box.results[name] = {"status": "held", "note": note}
    return {}


def clean(context: Context) -> Json:
    box = context.box
    if _recipes(context):
        # Their workspaces hold the only copy of hours of work.
        unstored = [
            name
            for name, job in box.facts["jobs"].items()
            if job["state"] == "succeeded" and not context.store.manifest(job["artifact"])
        ]
        removed = context.call_in_root("box_clean", parts=box.settings["clean"], spare=unstored)["removed"]
        if "workspaces" in box.settings["clean"] and "everything" not in box.settings["clean"]:
            box.warnings += [f"The build of {name} is kept until the site playbook has stored it." for name in unstored]
        verb = "would remove" if context.check_mode else "removed"
        context.say("stage", "\n".join([f"{context.host}: {verb} {len(removed)} paths", *removed]), stage="clean")
        if "everything" in box.settings["clean"] and not context.check_mode:
            box.facts["environments"] = {}
        box.results = {name: {"status": "cleaned"} for name in box.settings["recipes"]}
    return {}
