DOCUMENTATION = r"""
module: environment_lock
short_description: Resolve the packages that go with an artifact
description:
  - The artifact's wheels must be in the box's cache.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
  - gb10.wheels.box.network
options:
  python:
    description: The path of the box's Python.
    type: str
    required: true
  wheels:
    description: Each wheel's C(name), C(file) and C(sha256).
    type: list
    elements: dict
    required: true
  packages:
    description: Further requirements.
    type: list
    elements: str
    default: []
  extras:
    description: By distribution name, extras of that wheel.
    type: dict
    default: {}
  constraints:
    description: Version bounds.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Resolve
  gb10.wheels.environment_lock:
    python: /usr/bin/python3
    wheels: "{{ manifest.wheels }}"
"""

RETURN = r"""
packages:
  description: Each package's C(name), C(version) and C(files).
  type: list
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import NETWORK_OPTION, ROOT_OPTION, answer, network_of
from ..module_utils.environments.install import resolve
from ..module_utils.files import Json
from ..module_utils.layout import Layout

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    **NETWORK_OPTION,
    "python": {"type": "str", "required": True},
    "wheels": {"type": "list", "elements": "dict", "required": True},
    "packages": {"type": "list", "elements": "str", "default": []},
    "extras": {"type": "dict", "default": {}},
    "constraints": {"type": "list", "elements": "str", "default": []},
}


def work(params: Json, check_mode: bool) -> Json:
    if check_mode:
        return {"changed": False, "packages": []}
    inputs = {name: params[name] for name in ("python", "wheels", "packages", "extras", "constraints")}
    return {"changed": False, "packages": resolve(Layout(params["root"]), network_of(params), **inputs)}


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), work)


if __name__ == "__main__":
    main()
