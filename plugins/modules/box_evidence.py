DOCUMENTATION = r"""
module: box_evidence
short_description: Read the ends of the logs, and the words that identify a box
description:
  - Changes nothing. The controller removes those words from the bundle.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
options:
  recipes:
    description: The recipes whose logs are read.
    type: list
    elements: str
    required: true
"""

EXAMPLES = r"""
- name: Read the logs
  gb10.wheels.box_evidence:
    recipes: [jax]
"""

RETURN = r"""
logs:
  description: By recipe, the last lines of its C(build) and C(smoke) logs.
  type: dict
  returned: success
identifiers:
  description: The box's C(host) names, C(user) names and C(serial) numbers.
  type: dict
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.box.evidence import identifiers, log_tails
from ..module_utils.entry import ROOT_OPTION, answer
from ..module_utils.files import Json
from ..module_utils.layout import Layout, check_recipe_name

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    "recipes": {"type": "list", "elements": "str", "required": True},
}


def work(params: Json, check_mode: bool) -> Json:
    logs = {name: log_tails(Layout(params["root"]), check_recipe_name(name)) for name in params["recipes"]}
    return {"changed": False, "logs": logs, "identifiers": identifiers()}


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), work)


if __name__ == "__main__":
    main()
