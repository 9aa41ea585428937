"""Which caches and execution service a build uses. Addresses travel with the request, and credentials apart."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from ..module_utils.errors import Failure
from ..module_utils.files import Json
from ..module_utils.hub.client import BUILDER
from ..module_utils.network import basic_authorization
from . import hub, settings

HEADERS = "gb10_bazel_remote_headers"


def services(values: Json, with_hub: bool) -> Json:
    own = {name: values[f"bazel_remote_{name}"] for name in ("cache", "executor", "options")}
    return own | {"hub_url": hub.url(values) if with_hub else ""}


def credentials(given: Mapping[str, Any]) -> Json:
    """The option of `build_job` of that name."""
    passwords = hub.passwords(settings.read_one("store", given)) if given.get("gb10_hub") else {}
    return {"headers": headers(given), "hub_password": passwords.get(BUILDER, "")}


def headers(given: Mapping[str, Any]) -> dict[str, str]:
    """Those for the owner's own service. No message here may show a value."""
    listed = given.get(HEADERS) or {}
    if not isinstance(listed, dict):
        raise Failure(f"{HEADERS} is not a mapping.", "Give each header's name with its value.")
    for name, value in listed.items():
        if not re.fullmatch(r"[\w-]+", name) or not isinstance(value, str) or not value.strip().isprintable():
            raise Failure(f"{HEADERS} has a bad entry.", "Give each header's name with one line of text, in quotes.")
    found = {name: value.strip() for name, value in listed.items()}
    for service in ("cache", "executor"):
        if (parts := urlsplit(str(given.get(f"gb10_bazel_remote_{service}") or "").strip())).username:
            found["Authorization"] = basic_authorization(unquote(parts.username), unquote(parts.password or ""))
    return found
