"""What one recipe needs next on one box, given what the store holds."""

from dataclasses import dataclass, field
from typing import Literal

from ..module_utils.files import Json
from . import identity
from .box import Box
from .store import Store

Action = Literal["download", "pin", "build", "lock", "deploy"]


@dataclass(frozen=True)
class Need:
    action: Action
    # Boxes whose needs have one key share the work, which is then done once.
    key: str
    # For a build, the source with its `revision`.
    source: Json = field(default_factory=dict)
    # Why `auto` chose to build.
    reason: str = ""
    manifest: Json = field(default_factory=dict)
    lock: Json = field(default_factory=dict)


def need_of(box: Box, name: str, store: Store) -> Need:
    recipe, reason = box.recipes[name], ""
    if recipe["origin"] != "build":
        key = identity.download_key(box, recipe)
        pin = store.pin(key)
        if "artifact" in pin and (manifest := store.manifest(pin["artifact"])):
            return _with_wheels(box, name, store, manifest, reason)
        if recipe["origin"] != "auto" or "refusal" not in pin:
            return Need("download", key)
        reason = pin["refusal"]["cause"]

    source = recipe["source"]
    key = identity.revision_key(source)
    pin = {"revision": revision} if (revision := identity.fixed_revision(source)) else store.pin(key)
    if not pin:
        return Need("pin", key, reason=reason)
    artifact = identity.built_artifact(box, recipe, pin["revision"])
    if manifest := store.manifest(artifact):
        return _with_wheels(box, name, store, manifest, reason)
    pinned = source | {"revision": pin["revision"], "url": pin.get("url", source["url"])}
    return Need("build", artifact, source=pinned, reason=reason)


def _with_wheels(box: Box, name: str, store: Store, manifest: Json, reason: str) -> Need:
    key = identity.lock_key(box, name, manifest)
    pin = store.pin(key)
    lock = store.lock(pin["lock"]) if pin else {}
    return Need("deploy" if lock else "lock", key, reason=reason, manifest=manifest, lock=lock)
