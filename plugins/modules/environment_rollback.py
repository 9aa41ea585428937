DOCUMENTATION = r"""
module: environment_rollback
short_description: Point a recipe's environment at its previous generation
description:
  - The rejected environment is held back until its inputs change or the hold is released.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
options:
  recipe:
    description: The recipe's name.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Undo the last switch
  gb10.wheels.environment_rollback:
    recipe: jax
"""

RETURN = r"""
current:
  description: What the recipe's link points at now.
  type: dict
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import ROOT_OPTION, answer
from ..module_utils.environments.generations import Generations
from ..module_utils.files import Json, locked
from ..module_utils.layout import Layout

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    "recipe": {"type": "str", "required": True},
}


def work(params: Json, check_mode: bool) -> Json:
    layout = Layout(params["root"])
    generations = Generations(layout, params["recipe"])
    generations.rollback_target()
    if not check_mode:
        with locked(layout.deploy_lock):
            generations.roll_back()
    return {"changed": True, "current": generations.describe()}


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), work)


if __name__ == "__main__":
    main()
