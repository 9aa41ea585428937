"""The step that uploads built wheels to the owner's index."""

import glob
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ...module_utils.errors import Failure
from ...module_utils.files import Json, digest, read_json, write_json
from ...module_utils.network import Network, redact
from ...module_utils.processes import CommandFailure, run
from .. import controller_uv, settings
from ..box import Box
from ..context import Context
from ..needs import Need, need_of


def publish(context: Context) -> Json:
    """Of the boxes that proved an artifact for one index, the first uploads it."""
    box, fleet = context.box, context.fleet()
    for name in (name for name in box.results if box.settings["publish_url"] and _is_built(box, name)):
        rivals = list(_candidates(fleet, name, box.settings["publish_url"]))
        alike = [other for other in rivals if _artifact(other, name) == _artifact(box, name)]
        if not alike:
            context.warn(f"{name} is not published, since no GPU has proven it.")
        elif alike[0] is box:
            try:
                _publish(context, name, rivals)
            except Failure as failure:
                # The environment stays deployed, so the rest of the result holds.
                box.results[name] |= {"status": "failed", "failure": failure.to_dict()}
                context.say_failure(name, failure.to_dict())
    return {}


def _artifact(box: Box, name: str) -> Json:
    return dict(box.results.get(name, {}).get("artifact") or {})


def _is_built(box: Box, name: str) -> bool:
    """Only a box that ran the smoke test in this run has a say."""
    return _artifact(box, name).get("origin") == "build" and "smoke" in box.results[name]


def _candidates(fleet: Mapping[str, Box], name: str, url: str) -> Iterator[Box]:
    for box in (box for box in fleet.values() if box.settings["publish_url"] == url and _is_built(box, name)):
        if box.results[name]["smoke"]["proven"] or box.settings["publish_unproven"]:
            yield box


def _hashes(need: Need) -> dict[str, str]:
    return {wheel["file"]: wheel["sha256"] for wheel in need.lock.get("wheels", [])}


def _publish(context: Context, name: str, rivals: list[Box]) -> None:
    box, store = context.box, context.store
    need, url = need_of(box, name, store), box.settings["publish_url"]
    ours = _hashes(need)
    for other in rivals:
        theirs = _hashes(need_of(other, name, store))
        if clashing := [file for file, sha256 in ours.items() if theirs.get(file, sha256) != sha256]:
            raise Failure(
                f"{box.host} and {other.host} have different wheels named {clashing[0]}, and an index holds only one.",
                "Give each platform's group its own gb10_publish_url.",
            )
    for wheel in need.lock["wheels"]:
        receipt = store.path / "published" / f"{digest([url, wheel['sha256']])}.json"
        if not read_json(receipt):
            upload(context.variables, store.wheel(need.manifest["artifact"], wheel))
            write_json(receipt, {"url": url, **wheel})
            context.changed = True
            context.say("stage", f"{box.host} {name}: published {wheel['file']}", recipe=name, stage="publish")


def upload(given: Mapping[str, Any], wheel: Path) -> None:
    """Credentials go in uv's environment, which other accounts cannot read."""
    url = settings.read_one("publish_url", given)
    parts = urlsplit(given["gb10_publish_url"].strip())
    user = str(given.get("gb10_publish_username") or unquote(parts.username or ""))
    password = str(given.get("gb10_publish_password") or unquote(parts.password or ""))
    env = {
        "UV_PUBLISH_URL": url,
        "UV_PUBLISH_USERNAME": user or (password and "__token__"),
        "UV_PUBLISH_PASSWORD": password,
        "UV_PUBLISH_CHECK_URL": str(given.get("gb10_publish_index_url") or "").strip(),
        "UV_SYSTEM_CERTS": "1",
        "NO_COLOR": "1",
    }
    command = ("publish", "--no-config", "--no-progress", "--trusted-publishing=never", glob.escape(str(wheel)))
    env = Network().variables() | {name: value for name, value in env.items() if value}
    with tempfile.TemporaryDirectory() as home:
        try:
            run([controller_uv.find(), *command], env | {"HOME": home})
        except CommandFailure as error:
            detail = redact(error.detail.replace(password, "***") if password else error.detail)
            raise Failure(
                f"{wheel.name} could not be uploaded to {url}.",
                "Check the address and credentials. If the index has this very file, set gb10_publish_index_url.",
                detail=detail,
            ) from error
