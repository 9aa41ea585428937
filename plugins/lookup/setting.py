DOCUMENTATION = r"""
name: setting
author: The gb10.wheels maintainers
short_description: The clean value of a setting that the roles share
description:
  - Reads a C(gb10_) variable, named without its prefix, as the rest of the collection does.
  - V(network) gives the modules' option of that name, with all credentials in a field that is never logged.
  - V(build_credentials) gives those of the remote caches.
  - V(constraints) gives the pins of NVIDIA's packages, and V(base_apt) and V(builder_apt) the apt packages.
  - It is private to the collection's roles, and can change in any release.
options:
  _terms:
    description: Names of settings.
    required: true
"""

EXAMPLES = r"""
- name: Prepare the box
  gb10.wheels.box_base:
    root: "{{ lookup('gb10.wheels.setting', 'root') }}"
    network: "{{ lookup('gb10.wheels.setting', 'network') }}"
"""

RETURN = r"""
_raw:
  description: Their values.
  type: list
"""

from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils.errors import Failure
from ..module_utils.files import Json
from ..plugin_utils import nvidia_pins, remote_builds
from ..plugin_utils.box import BUILDER_APT, base_apt
from ..plugin_utils.settings import read_one
from ..plugin_utils.variables import Variables, network


def _value(name: str, given: Variables) -> Any:
    if name == "network":
        return network(given)
    if name == "build_credentials":
        return remote_builds.credentials(given)
    if name == "constraints":
        return nvidia_pins.constraints(read_one("cudnn_version", given), read_one("nvidia_pins", given))
    if name in ("base_apt", "builder_apt"):
        packages = base_apt(read_one("apt_packages", given), read_one("offline", given))
        return [*packages, *(BUILDER_APT if name == "builder_apt" else [])]
    return read_one(name, given)


class LookupModule(LookupBase):  # type: ignore[misc]
    def run(self, terms: list[str], variables: Json, **options: Any) -> list[Any]:
        try:
            return [_value(str(name), Variables(self._templar, variables)) for name in terms]
        except Failure as failure:
            raise AnsibleLookupError(str(failure)) from failure
