DOCUMENTATION = r"""
module: build_source
short_description: Fetch and patch a recipe's source
description:
  - A new artifact resets the source and the build tree together, and keeps the caches.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
  - gb10.wheels.box.network
options:
  request:
    description: The build, as the C(wheel_build) role composes it from a recipe and a box. Its form is private.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Fetch and patch
  gb10.wheels.build_source:
    request: "{{ staged.request }}"
"""

RETURN = r"""
revision:
  description: The commit, or the archive's sha256.
  type: str
  returned: when not in check mode
patches:
  description: Each patch's C(name) and C(status).
  type: list
  returned: when not in check mode
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.box import base
from ..module_utils.build import source
from ..module_utils.entry import NETWORK_OPTION, ROOT_OPTION, answer, network_of
from ..module_utils.files import Json
from ..module_utils.layout import Layout
from ..module_utils.processes import as_account

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    **NETWORK_OPTION,
    "request": {"type": "dict", "required": True},
}


def work(params: Json, check_mode: bool) -> Json:
    layout, request = Layout(params["root"]), params["request"]
    if check_mode:
        return {"changed": not (base.is_ready(layout) and as_account(lambda: source.is_ready(layout, request)))}
    return source.prepare(layout, network_of(params), request)


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), work)


if __name__ == "__main__":
    main()
