DOCUMENTATION = r"""
module: environment_audit
short_description: Check an environment's files, and prove it again
description:
  - Changes nothing.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
options:
  recipe:
    description: The recipe's name.
    type: str
    required: true
  gpu:
    description: Whether a GPU is C(required), its C(capability), and the C(env) of the smoke test.
    type: dict
    required: true
"""

EXAMPLES = r"""
- name: Audit
  gb10.wheels.environment_audit:
    recipe: jax
    gpu: {required: true, capability: "12.1", env: {}}
"""

RETURN = r"""
status:
  description: V(proven) or V(unproven).
  type: str
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import ROOT_OPTION, answer
from ..module_utils.environments.audit import audit
from ..module_utils.files import Json
from ..module_utils.layout import Layout

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    "recipe": {"type": "str", "required": True},
    "gpu": {"type": "dict", "required": True},
}


def work(params: Json, check_mode: bool) -> Json:
    return {"changed": False, **audit(Layout(params["root"]), params["recipe"], params["gpu"])}


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), work)


if __name__ == "__main__":
    main()
