"""Steps that change nothing: looking at a box, reading its recipes, and planning."""

import re
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleConnectionFailure, AnsibleError

from ...module_utils.errors import Failure
from ...module_utils.files import GIB, Json
from ...module_utils.layout import check_recipe_name
from .. import assumed, fields, fitness, hub, local_sources, offline, planner, recipes, remote_builds, settings, text
from ..box import Box
from ..context import Context
from ..needs import need_of

SUDO_TROUBLE = re.compile(r"sudo|become|privilege escalation", re.IGNORECASE)
SUDO_TIMEOUT = re.compile(r"time(d )?out", re.IGNORECASE)


def inspect(context: Context, contact: bool = True) -> Json:
    """Start the box's ledger with one call, and name the bundled recipes that are still to be added.

    Without `contact`, the box is taken to be as gb10_fill_platform says.
    """
    values, problems = settings.read(context.variables)
    box = context.box = Box(context.host, values)
    context.emit(
        "start", f"{box.host}: inspecting", recipes=list(context.task_vars.get("_gb10_only") or values["recipes"])
    )
    try:
        box.facts = _facts(context, problems) if contact else assumed.facts(values)
        values["offline"] &= contact
        fitness.describe(box)
        context.set_platform(box.platform)
        custom = fields.as_given(context.variables.get("gb10_custom_recipes") or {}, "gb10_custom_recipes")
        problems += settings.unknown_variables(context.variables, custom)
        problems += hub.problems(values, context.task_vars["groups"]["all"])
        box.may_build = _may_build(context)
        known = {*settings.bundled_recipes(), *map(check_recipe_name, custom)}
        values["recipes"] = list(context.task_vars.get("_gb10_only") or values["recipes"])
        for name in sorted(set(values["recipes"]) - known):
            problems.append(Failure(f"There is no recipe {name}.", fields.nearest(name, known)))
        if not values["recipes"]:
            problems.append(Failure("gb10_recipes is empty.", "Name what to install."))
        if context.strategy.endswith(("free", "host_pinned")):
            problems.append(Failure("Boxes wait for each other's builds, so they keep step.", "Use strategy: linear."))
    except Failure as failure:
        problems.append(failure)
    finally:
        box.problems = [problem.to_dict() for problem in problems] + box.facts.get("problems", [])
    usable = box.platform.get("archs") and box.platform.get("python")
    bundled = [name for name in values["recipes"] if name in settings.bundled_recipes()] if usable else []
    return {"platform": box.platform, "bundled": bundled}


def _facts(context: Context, problems: list[Failure]) -> Json:
    options = {name: context.box.settings[name] for name in ("root", "python", "cuda_home")}
    try:
        facts: Json = context.call("box_facts", **options)["box"]
    except AnsibleConnectionFailure as error:
        if "privilege escalation" not in str(error):
            raise
        trouble = str(error)
    except AnsibleError as error:
        trouble = str(error)
    except Failure as failure:
        trouble = f"{failure.cause} {failure.detail}"
    else:
        if not facts["is_root"]:
            problems.append(Failure("The tasks do not run as root.", "Remove ansible_become: false for this box."))
        return facts
    if not SUDO_TROUBLE.search(trouble):
        raise Failure("The box could not be inspected.", "It needs /usr/bin/python3, 3.11 or newer.", detail=trouble)
    problems.append(sudo_failure(trouble))
    # Look all the same, so that every other problem is told now too.
    return dict(context.call_without_sudo("box_facts", **options)["box"])


def sudo_failure(trouble: str) -> Failure:
    fix = "Add -K to be asked for the sudo password, or set ansible_become_password."
    if SUDO_TIMEOUT.search(trouble):
        fix = f"If the box is slow or busy, raise ansible_timeout. If sudo needs a password: {fix}"
    return Failure(f"sudo failed: {' '.join(trouble.split())[-200:].rstrip('.')}.", fix)


def _may_build(context: Context) -> bool:
    groups, names = context.task_vars["groups"], context.box.settings["builders"]
    for name in (name for name in names if name not in groups and name not in groups["all"]):
        cause = f"gb10_builders names {name}, which is no box or group."
        raise Failure(cause, fields.nearest(name, [*groups, *groups["all"]]))
    return not names or any(context.host in groups.get(name, [name]) for name in names)


def add_recipe(context: Context, name: str, recipe: Any) -> Json:
    try:
        loaded = recipes.load(name, recipe, context.variables)
        if (source := loaded["source"])["path"] and loaded["origin"] in ("auto", "build"):
            source["path"] = str(local_sources.locate(source["path"], context.search_path()))
            source["tree"] = local_sources.fingerprint(Path(source["path"]), context.ledger.folder)
        context.box.recipes[name] = loaded
        context.box.results.pop(name, None)
    except Failure as failure:
        context.box.fail(name, failure)
    return {}


def judge(context: Context) -> Json:
    """Add the user's own recipes, and tell all that is wrong with the box at once."""
    box = context.box
    if box.facts:
        problems = list(fitness.problems(box))
        box.warnings += fitness.warnings(box)
        try:
            for name, recipe in dict(context.variables.get("gb10_custom_recipes") or {}).items():
                if name in box.settings["recipes"] and box.platform["archs"] and box.platform["python"]:
                    add_recipe(context, name, recipe)
            context.store.check_writable()
            _check_disk(box)
            context.network  # noqa: B018 - a bad address is told now, before any change
            remote_builds.headers(context.variables)
            problems += offline.problems(box)
        except Failure as failure:
            problems.append(failure)
        box.problems += [problem.to_dict() for problem in problems if problem.to_dict() not in box.problems]
    for warning in box.warnings:
        context.say("warning", f"{box.host}: {warning}")
    for problem in box.problems:
        context.say_failure("", problem)
    for name, result in box.results.items():
        context.say_failure(name, result["failure"])
    return {}


def _check_disk(box: Box) -> None:
    new = [recipe for name, recipe in box.recipes.items() if name not in box.facts["environments"]]
    needed = sum(recipe["run"]["disk_gb"] for recipe in new) + box.settings["disk_reserve_gb"]
    if new and (free := box.facts["disk_free"] / GIB) < needed and not box.facts["problems"]:
        raise Failure(
            f"{free:.1f} GiB of disk is free, and the environments with the reserve need about {needed:g} GiB.",
            "Free some space, or put gb10_root on a larger disk.",
        )


def plan(context: Context, first: bool = False) -> Json:
    """For the whole fleet, once. It is made again whenever the store has learnt something."""
    boxes, earlier = context.fleet(), [] if first else context.ledger.plan()
    needs = [
        (box, name, need_of(box, name, context.ledger.store(box)))
        for box in boxes.values()
        for name in box.open_recipes()
    ]
    works = planner.plan(needs, boxes, earlier)
    context.ledger.save_plan(works)
    known = {(work.action, work.key) for work in earlier}
    news = [work for work in works if first or (work.action == "build" and (work.action, work.key) not in known)]
    if news:
        context.say("plan", text.plan(news), host="", plan=[vars(work) for work in news])
    for work in (work for work in news if work.failure):
        line = text.failure(text.hosts(work.hosts), work.failure)
        context.say("failure", line, host="", recipe=work.recipe, failure=work.failure)

    todo = [work for work in works if not work.failure]
    wanting = {host for work in todo for host in work.hosts}
    hubs = [host for host, box in boxes.items() if box.is_live and box.settings["hub"] == host]
    unprepared = sorted(host for host in {*wanting, *hubs} if not boxes[host].is_prepared)
    actions = {work.action for work in todo}
    builders = [work.worker for work in todo if work.action == "build"]
    return {
        "settled": not unprepared and actions <= {"lock", "deploy"},
        "hubs": hubs,
        "publishing": any(box.settings["publish_url"] for box in boxes.values()),
        "unprepared": unprepared,
        "actions": sorted(actions),
        "builds": {host: list(range(builders.count(host))) for host in builders},
    }
