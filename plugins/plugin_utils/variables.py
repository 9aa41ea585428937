"""The bridge from Ansible's variables to plain data, and the only way that credentials take to a box."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ansible.errors import AnsibleError

from ..module_utils.errors import Failure
from ..module_utils.files import Json
from ..module_utils.network import redact
from . import settings

ADDRESS = re.compile(r"[a-z0-9]+://\S+")

# The credentials in these are for the controller alone, or for builders alone.
NOT_FOR_EVERY_BOX = ("gb10_publish_", "gb10_bazel_remote_")


def plain(value: Any) -> Any:
    """Shed Ansible's own string and container types. Vaulted text is decrypted."""
    return json.loads(
        json.dumps(value, default=lambda other: dict(other) if isinstance(other, Mapping) else str(other))
    )


class Variables(Mapping[str, Any]):
    """A host's `gb10_` variables. Each is evaluated when it is first read, since some use `gb10_platform`."""

    def __init__(self, templar: Any, task_vars: Mapping[str, Any]) -> None:
        self._templar = templar.copy_with_new_env(available_variables=task_vars)
        self._raw = {str(name): task_vars[name] for name in task_vars if settings.PREFIX.match(name)}
        self._values: Json = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._values:
            raw = self._raw[name]
            try:
                self._values[name] = plain(self._templar.template(raw))
            except AnsibleError as error:
                raise Failure(f"{name} cannot be evaluated: {redact(str(error))[-300:]}") from error
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._raw)

    def __len__(self) -> int:
        return len(self._raw)


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value.strip()
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def network(given: Mapping[str, Any]) -> Json:
    """The modules' `network` option."""
    secrets: dict[str, str] = {}
    values = [given[name] for name in given if not name.startswith(NOT_FOR_EVERY_BOX)]
    for whole in filter(ADDRESS.fullmatch, _strings(values)):
        if (clean := redact(whole)) != whole and secrets.setdefault(clean, whole) != whole:
            raise Failure(f"{clean} is given twice, with different credentials or queries.", "Use the same for both.")
    return {
        "index_url": settings.read_one("index_url", given),
        "wheelhouse": settings.read_one("wheelhouse", given),
        "env": settings.read_one("network_env", given),
        "secrets": secrets,
    }
