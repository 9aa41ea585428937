DOCUMENTATION = r"""
module: source_pin
short_description: Say what a moving source is now
description:
  - Resolves a git ref to its commit, or a requirement to its source package.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
  - gb10.wheels.box.network
options:
  recipe:
    description: The recipe's name.
    type: str
    required: true
  source:
    description: The recipe's C(source), with all its fields.
    type: dict
    required: true
  python:
    description: The path of the box's Python.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Find the newest source package
  gb10.wheels.source_pin:
    recipe: lightgbm
    source: {repo: "", sdist: lightgbm}
    python: /usr/bin/python3
"""

RETURN = r"""
pin:
  description: The C(revision), and for a source package its C(url).
  type: dict
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.build.source import pin
from ..module_utils.entry import NETWORK_OPTION, ROOT_OPTION, answer, network_of
from ..module_utils.files import Json
from ..module_utils.layout import Layout
from ..module_utils.processes import as_account

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    **NETWORK_OPTION,
    "recipe": {"type": "str", "required": True},
    "source": {"type": "dict", "required": True},
    "python": {"type": "str", "required": True},
}


def work(params: Json, check_mode: bool) -> Json:
    if check_mode:
        return {"changed": False, "pin": {}}
    layout, network = Layout(params["root"]), network_of(params)
    found = as_account(lambda: pin(layout, network, params["recipe"], params["source"], params["python"]))
    return {"changed": False, "pin": found}


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), work)


if __name__ == "__main__":
    main()
