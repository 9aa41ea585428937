"""Getting wheels to a box: from the hub if it answers, else from the store or the box's index."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from ..module_utils.files import Json
from ..module_utils.hub.client import READER
from . import hub, offline
from .context import Context
from .needs import Need


def lose_hub(context: Context, trouble: str) -> None:
    context.box.hub_lost = True
    context.warn(f"Going on without the hub {context.box.settings['hub']}: {trouble}")


def uses_hub(context: Context) -> bool:
    return bool(context.box.settings["hub"]) and not context.box.hub_lost


def from_hub(context: Context, files: Sequence[Json]) -> list[Json]:
    """Return those of `files` that the box did not get."""
    settings = context.box.settings
    if not uses_hub(context):
        return list(files)
    if not (passwords := hub.passwords(settings["store"])):
        lose_hub(context, "no run with this store has set it up yet.")
        return list(files)
    answer = context.call_in_root("wheel_cache", files=files, hub_url=hub.url(settings), hub_password=passwords[READER])
    if answer["down"]:
        lose_hub(context, answer["down"])
    elif answer["refusal"]:
        context.warn(f"The hub did not supply {len(answer['lacking'])} of the wheels: {answer['refusal']}")
    return [file for file in files if file["sha256"] in answer["lacking"]]


def hub_answers(context: Context) -> bool:
    from_hub(context, [])
    return uses_hub(context)


def cached_dependencies(context: Context, lock: Json) -> list[Json]:
    """The third-party wheels that the box is to install from its cache and not from its index."""
    wanted = context.box.settings["offline"] or uses_hub(context)
    return hub.dependencies(lock, context.box.platform) if wanted else []


def deliver(context: Context, need: Need, dependencies: list[Json], lacking: Sequence[str]) -> list[Json]:
    """Bring what the box lacks of an environment. Return `dependencies`, or none if they must come from its index."""
    left = from_hub(context, [file for file in (*need.lock["wheels"], *dependencies) if file["sha256"] in lacking])
    if not context.box.settings["offline"] and any(file in dependencies for file in left):
        left, dependencies = [file for file in left if file not in dependencies], []
    context.send(left, partial(stored, context, [need]), [file["sha256"] for file in left])
    return dependencies


def stored(context: Context, needs: Sequence[Need], file: Json) -> Path:
    """The store's copy of a wheel of one of these environments."""
    path_of: Callable[[Json], Path] = partial(offline.stored, context.box)
    for need in (need for need in needs if file in need.lock["wheels"]):
        path_of = partial(context.store.wheel, need.manifest["artifact"])
    return path_of(file)
