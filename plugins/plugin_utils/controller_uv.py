"""The controller's own uv, which fills the store and publishes."""

import os
import shutil
import sys
from pathlib import Path

from ..module_utils.errors import Failure


def find() -> Path:
    """The one that pip installed with Ansible comes first, since its folder need not be on PATH."""
    folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    if not (program := shutil.which("uv", path=folders)):
        raise Failure("This needs uv on the controller.", "Install it, for example with `pip install uv`.")
    return Path(program).resolve()
