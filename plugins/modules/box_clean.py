DOCUMENTATION = r"""
module: box_clean
short_description: Free the disk space that gb10.wheels uses
description:
  - Spares running builds, and the current, previous and in-use generations.
  - This module is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
  - gb10.wheels.box
options:
  parts:
    description: What to remove. V(everything) also removes the environments, uv and the build account.
    type: list
    elements: str
    required: true
    choices:
      - workspaces
      - caches
      - generations
      - everything
  spare:
    description: Recipes whose workspaces stay, unless O(parts) has V(everything).
    type: list
    elements: str
    default: []
"""

EXAMPLES = r"""
- name: Drop old generations
  gb10.wheels.box_clean:
    parts: [generations]
"""

RETURN = r"""
removed:
  description: The paths that were removed.
  type: list
  returned: success
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.box.cleaning import clean
from ..module_utils.entry import ROOT_OPTION, answer
from ..module_utils.files import Json
from ..module_utils.layout import Layout

ARGUMENT_SPEC = {
    **ROOT_OPTION,
    "parts": {
        "type": "list",
        "elements": "str",
        "required": True,
        "choices": ["workspaces", "caches", "generations", "everything"],
    },
    "spare": {"type": "list", "elements": "str", "default": []},
}


def work(params: Json, check_mode: bool) -> Json:
    removed = clean(Layout(params["root"]), params["parts"], params["spare"], check_mode)
    return {"changed": bool(removed), "removed": removed}


def main() -> None:
    answer(AnsibleModule(ARGUMENT_SPEC, supports_check_mode=True), work)


if __name__ == "__main__":
    main()
