DOCUMENTATION = r"""
module: build_cudnn
short_description: Install pip's cuDNN for builds
description:
  - Adds the C(libcudnn.so) link that the wheel lacks.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
  - gb10.wheels.box.network
options:
  version:
    description: The version of C(nvidia-cudnn-cu13).
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Install cuDNN
  gb10.wheels.build_cudnn:
    version: 9.20.0.48
"""

RETURN = r"""
path:
  description: The folder with cuDNN's C(include) and C(lib).
  type: str
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.box import base
from ..module_utils.build.venv import ensure_cudnn, has_cudnn
from ..module_utils.entry import NETWORK_OPTION, ROOT_OPTION, answer, network_of
from ..module_utils.files import Json, locked
from ..module_utils.layout import Layout
from ..module_utils.processes import as_account

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    **NETWORK_OPTION,
    "version": {"type": "str", "required": True},
}


def work(params: Json, check_mode: bool) -> Json:
    layout, version = Layout(params["root"]), params["version"]
    if check_mode:
        changed = not (base.is_ready(layout) and as_account(lambda: has_cudnn(layout, version)))
    else:
        with locked(layout.locks / "cudnn"):
            changed = as_account(lambda: ensure_cudnn(layout, network_of(params), version))
    return {"changed": changed, "path": str(layout.cudnn(version))}


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), work)


if __name__ == "__main__":
    main()
