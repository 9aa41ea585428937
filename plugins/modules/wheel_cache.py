DOCUMENTATION = r"""
module: wheel_cache
short_description: Keep a box's copies of stored files
description:
  - Takes in what the controller sent, checked against its hash, and says what is still lacking.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
options:
  files:
    description: The files that the box should have, each with C(file) and C(sha256).
    type: list
    elements: dict
    required: true
  uploads:
    description: By hash, the paths of files that were sent.
    type: dict
    default: {}
"""

EXAMPLES = r"""
- name: Ask what the box lacks
  gb10.wheels.wheel_cache:
    files: "{{ manifest.wheels }}"
"""

RETURN = r"""
lacking:
  description: The hashes of the files that are absent or damaged.
  type: list
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils import wheel_cache
from ..module_utils.entry import ROOT_OPTION, answer
from ..module_utils.files import Json
from ..module_utils.layout import Layout

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    "files": {"type": "list", "elements": "dict", "required": True},
    "uploads": {"type": "dict", "default": {}},
}


def work(params: Json, check_mode: bool) -> Json:
    layout = Layout(params["root"])
    if not check_mode:
        wheel_cache.receive(layout, params["files"], params["uploads"])
    return {"changed": bool(params["uploads"]), "lacking": wheel_cache.lacking(layout, params["files"])}


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), work)


if __name__ == "__main__":
    main()
