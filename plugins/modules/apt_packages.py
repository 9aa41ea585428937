DOCUMENTATION = r"""
module: apt_packages
short_description: Install the missing apt packages and nothing else
description:
  - Unlike M(ansible.builtin.apt), it refuses an install that would upgrade or remove another package, or that
    would touch the driver, kernel or toolkit.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box.network
options:
  packages:
    description: Names of packages.
    type: list
    elements: str
    required: true
  skip:
    description: Names to leave out of O(packages).
    type: list
    elements: str
    default: []
  allow_upgrades:
    description: Whether the packages' dependencies may be upgraded.
    type: bool
    default: false
  lock_timeout:
    description: Seconds to wait for another user of apt.
    type: int
    default: 900
"""

EXAMPLES = r"""
- name: Install ninja
  gb10.wheels.apt_packages:
    packages: [ninja-build]
"""

RETURN = r"""
installed:
  description: The packages that were missing.
  type: list
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.box import apt
from ..module_utils.entry import NETWORK_OPTION, answer, network_of
from ..module_utils.files import Json

ARGUMENT_SPEC = {
    **NETWORK_OPTION,
    "packages": {"type": "list", "elements": "str", "required": True},
    "skip": {"type": "list", "elements": "str", "default": []},
    "allow_upgrades": {"type": "bool", "default": False},
    "lock_timeout": {"type": "int", "default": 900},
}


def work(params: Json, check_mode: bool) -> Json:
    missing = apt.missing([name for name in params["packages"] if name not in params["skip"]])
    if missing and not check_mode:
        apt.Apt(network_of(params), params["lock_timeout"]).install(missing, params["allow_upgrades"])
    return {"changed": bool(missing), "installed": missing}


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), work)


if __name__ == "__main__":
    main()
