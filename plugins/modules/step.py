DOCUMENTATION = r"""
module: step
short_description: Run one step of the flow for a box
description:
  - An action that joins the controller's store to the modules on a box.
  - A failure of a recipe or a box is shown and noted, and the play goes on. The C(verdict) step then fails the box.
  - It is private to the collection's roles, and can change in any release.
extends_documentation_fragment:
  - gb10.wheels.attributes
options:
  run:
    description: The step. Any other option is passed to it.
    type: str
    required: true
"""

EXAMPLES = r"""
- name: Look at the box
  gb10.wheels.step:
    run: inspect
"""

RETURN = r"""
report:
  description: The run's report, as C(docs/reports.md) describes it.
  type: dict
  returned: by the C(report) step
"""
