DOCUMENTATION = r"""
module: build_venv
short_description: Make a recipe's build venv
description:
  - The venv belongs to the build account, and is made again when its inputs change.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
  - gb10.wheels.box.network
options:
  name:
    description: The recipe, which names the workspace.
    type: str
    required: true
  python:
    description: The Python, by version or path. By default it is the box's own.
    type: str
    default: ''
  packages:
    description: Requirements.
    type: list
    elements: str
    default: []
  files:
    description: Requirements files, or C(pyproject.toml), in the workspace's source.
    type: list
    elements: str
    default: []
  constraints:
    description: Version bounds.
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Make a venv
  gb10.wheels.build_venv:
    name: scratch
    packages: [numpy]
"""

RETURN = r"""
path:
  description: The venv's folder.
  type: str
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.box import base, hardware
from ..module_utils.build.venv import BuildVenv
from ..module_utils.entry import NETWORK_OPTION, ROOT_OPTION, answer, network_of
from ..module_utils.files import Json, locked
from ..module_utils.layout import Layout
from ..module_utils.processes import as_account

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    **NETWORK_OPTION,
    "name": {"type": "str", "required": True},
    "python": {"type": "str", "default": ""},
    "packages": {"type": "list", "elements": "str", "default": []},
    "files": {"type": "list", "elements": "str", "default": []},
    "constraints": {"type": "list", "elements": "str", "default": []},
}


def work(params: Json, check_mode: bool) -> Json:
    layout, python = Layout(params["root"]), hardware.require_python(params["python"])["path"]
    venv = BuildVenv(layout, params["name"], python, params["packages"], params["files"], params["constraints"])
    if check_mode:
        changed = not (base.is_ready(layout) and as_account(venv.is_ready))
    else:
        with locked(layout.workspace_lock(params["name"])):
            changed = as_account(lambda: venv.ensure(network_of(params)))
    return {"changed": changed, "path": str(venv.path)}


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), work)


if __name__ == "__main__":
    main()
