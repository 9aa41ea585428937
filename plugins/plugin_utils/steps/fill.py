"""The step that downloads, on the controller, all that a box would take from its index."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ...module_utils.acquisition import Acquisition, Unsuitable
from ...module_utils.box.base import uv_wheel
from ...module_utils.environments.install import resolve
from ...module_utils.errors import Failure
from ...module_utils.files import Json
from ...module_utils.foreign import download_locked, uv_options
from ...module_utils.layout import Layout
from ...module_utils.network import Network
from ...module_utils.uv import Uv
from ...module_utils.verify.api import Target
from .. import controller_uv, hub, identity, local_sources, offline
from ..context import Context
from ..needs import Need, need_of
from ..planner import Work
from .acquire import record_download
from .deploy import lock_inputs, record_lock


class DistantAcquisition(Acquisition):
    """Judges wheels for a platform that is described, as the user who runs Ansible."""

    def target(self, python: str) -> Target:
        platform = self.platform
        return Target(tuple(platform["archs"]), platform["machine"], python, platform["cuda"], platform["glibc"])

    def confined(self, work: Callable[[], Json]) -> Json:
        return work()


def fill(context: Context) -> Json:
    if not context.box.is_live:
        return {}
    if context.check_mode:
        raise Failure("Filling the store has no check mode.", "Run it without --check. It touches no box.")
    context.store.path.mkdir(parents=True, exist_ok=True)
    # Beside the store, so that wheels are moved into it and not copied.
    with tempfile.TemporaryDirectory(dir=context.store.path, prefix=".partial-") as scratch:
        filler = Filler(context, Layout(scratch))
        filler.download_dependencies([uv_wheel(context.box.platform["machine"])])
        for name in context.box.open_recipes():
            with context.attempting(name):
                filler.fill(name)
                context.box.results[name] = {"status": "stored"}
                context.say("stage", f"{context.host} {name}: the store has all it needs", recipe=name, stage="fill")
    return {}


class Filler:
    def __init__(self, context: Context, layout: Layout) -> None:
        self.context, self.box, self.layout = context, context.box, layout
        self.network = replace(Network(**context.network), wheelhouse="")
        self.options = uv_options(self.box.platform)
        layout.uv.parent.mkdir()
        layout.uv.symlink_to(controller_uv.find())

    def fill(self, name: str) -> None:
        if (need := self._need(name)).action == "download":
            self._download(name, need)
        if (need := self._need(name)).action == "lock":
            self._lock(name, need)
        if (need := self._need(name)).action != "deploy":
            raise Failure(
                f"{name} must be built, and the store has no build for this platform. {need.reason}".strip(),
                "Provision one connected box of the platform with this store, then fill again.",
            )
        self.download_dependencies(hub.dependencies(need.lock, self.box.platform))

    def download_dependencies(self, files: list[Json]) -> None:
        path_of = partial(offline.path_in, self.box.settings["store"])
        if absent := [file for file in files if not path_of(file["sha256"], file["file"]).is_file()]:
            names = ", ".join(file["name"] for file in absent)
            self.context.say("stage", f"{self.box.host}: downloading {names}", stage="download")
            download_locked(
                Uv(self.layout.uv, self.layout.cache / "uv", self.network), self.box.platform, absent, path_of
            )
            self.context.changed = True

    def _need(self, name: str) -> Need:
        return need_of(self.box, name, self.context.store)

    def _download(self, name: str, need: Need) -> None:
        box, recipe, stale = self.box, self.box.recipes[name], self.context.store.pin(need.key)
        self.context.say("stage", f"{box.host} {name}: downloading and verifying", recipe=name, stage="download")
        source = DistantAcquisition(
            self.layout,
            self.network,
            box.verify_target(),
            box.facts["python"]["path"],
            "",
            recipe["verify"],
            self.options,
        )
        answer: Json
        try:
            by_url = recipe["origin"] == "url"
            answer = {"wheels": source.from_urls(self._urls(recipe)) if by_url else source.from_index(recipe["index"])}
        except Unsuitable as refusal:
            answer = {"refusal": refusal.to_dict()}
        record_download(self.context, Work("download", need.key, name), answer, stale, self._move)
        self.context.changed = True

    def _urls(self, recipe: Json) -> list[Json]:
        def address(given: str) -> str:
            return given if "://" in given else local_sources.locate(given, self.context.search_path()).as_uri()

        return [item | {"url": address(item["url"])} for item in recipe["urls"]]

    def _move(self, wheel: Json, target: Path) -> None:
        self.layout.wheel(wheel["sha256"], wheel["file"]).rename(target)

    def _lock(self, name: str, need: Need) -> None:
        store, stale = self.context.store, self.context.store.pin(need.key)
        wheels = identity.deployed_wheels(self.box, need.manifest)
        for wheel in wheels:
            link = self.layout.wheel(wheel["sha256"], wheel["file"])
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(store.wheel(need.manifest["artifact"], wheel))
        packages = resolve(self.layout, self.network, options=self.options, **lock_inputs(self.box, name, wheels))
        record_lock(store, need.key, wheels, packages, stale)
        self.context.changed = True
