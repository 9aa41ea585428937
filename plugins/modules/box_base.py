DOCUMENTATION = r"""
module: box_base
short_description: Make the folders and the build account, and install the pinned uv
description:
  - The root folder must be new, empty or ours.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
  - gb10.wheels.box.network
"""

EXAMPLES = r"""
- name: Prepare the box
  gb10.wheels.box_base:
"""

RETURN = r"""
uv:
  description: The path of uv.
  type: str
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.box import base
from ..module_utils.entry import NETWORK_OPTION, ROOT_OPTION, answer, network_of
from ..module_utils.files import Json
from ..module_utils.layout import Layout

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    **NETWORK_OPTION,
}


def work(params: Json, check_mode: bool) -> Json:
    layout = Layout(params["root"])
    changed = not base.is_ready(layout)
    if changed and not check_mode:
        base.prepare(layout, network_of(params))
    return {"changed": changed, "uv": str(layout.uv)}


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), work)


if __name__ == "__main__":
    main()
