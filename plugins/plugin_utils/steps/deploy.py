"""Steps that turn stored wheels into proven environments."""

from functools import partial

from packaging.utils import canonicalize_name

from ...module_utils.files import Json
from .. import identity
from ..context import Context
from ..needs import Need, need_of
from ..report import artifact_summary


def lock(context: Context) -> Json:
    box, store = context.box, context.store
    for work, need in context.given_work("lock"):
        with context.attempting(work.recipe, work):
            run, stale = box.recipes[work.recipe]["run"], store.pin(work.key)
            wheels = identity.deployed_wheels(box, need.manifest)
            context.say("stage", f"{context.host} {work.recipe}: locking", recipe=work.recipe, stage="lock")
            context.send(wheels, partial(store.wheel, need.manifest["artifact"]))
            answer = context.call_in_root(
                "environment_lock",
                network=context.network,
                python=box.facts["python"]["path"],
                wheels=wheels,
                packages=run["packages"],
                extras={canonicalize_name(name): extras for name, extras in run["extras"].items()},
                constraints=box.constraints(work.recipe),
            )
            store.set_pin(work.key, {"lock": store.add_lock({"wheels": wheels, "packages": answer["packages"]})}, stale)
    return {}


def deploy(context: Context) -> Json:
    for name in context.box.open_recipes():
        with context.attempting(name):
            if (need := need_of(context.box, name, context.store)).action == "deploy":
                _deploy(context, name, need)
    return {}


def _deploy(context: Context, name: str, need: Need) -> None:
    box, settings = context.box, context.box.settings
    environment = identity.environment(box, name, need.lock)
    if environment["id"] != box.facts["environments"].get(name, {}).get("id"):
        context.say("stage", f"{context.host} {name}: installing and testing", recipe=name, stage="deploy")
    context.install(box.recipes[name]["run"]["apt"])
    call = partial(
        context.call_in_root,
        "environment_deploy",
        network=context.network,
        recipe=name,
        environment=environment,
        gpu=box.gpu_option(),
        **{option: settings[option] for option in ("bytecode", "reinstall", "release_hold", "disk_reserve_gb")},
    )
    answer = call()
    if "lacking" in answer:
        context.send(need.lock["wheels"], partial(context.store.wheel, need.manifest["artifact"]), answer["lacking"])
        answer = call()
    box.facts["environments"][name] = answer["current"]
    box.results[name] = {
        "artifact": artifact_summary(need.manifest),
        **{key: answer[key] for key in ("status", "note", "smoke") if key in answer},
    }
    context.say("result", f"{context.host} {name}: {answer['status']}", recipe=name, status=answer["status"])
