"""What the modules say of check and diff mode, in the same words."""


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
author: The gb10.wheels maintainers
attributes:
  check_mode:
    description: Predicts its result without changing the box.
    support: full
  diff_mode:
    description: Shows what it changed, or would change.
    support: none
"""
