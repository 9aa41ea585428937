"""All that planning needs to know of a box, in one look that changes nothing."""

import os
import shutil
from collections.abc import Sequence

from ..build import job_state
from ..environments.generations import Generations
from ..errors import Failure
from ..files import Json, free_bytes
from ..layout import RECIPE_NAME, SYSTEM_PATH, Layout
from ..processes import as_account
from . import apt, base, hardware


def inspect(layout: Layout, python: str, cuda_home: str) -> Json:
    facts: Json = {
        **hardware.system(),
        "nvidia": hardware.nvidia(),
        "toolkits": hardware.toolkits(cuda_home),
        "python": hardware.python(python),
        "is_root": os.geteuid() == 0,
        "has_apt": bool(shutil.which("apt-get", path=SYSTEM_PATH)),
        "packages": " ".join(sorted(apt.installed())),
        "disk_free": 0,
        "prepared": False,
        "jobs": {},
        "environments": {},
        "problems": [],
    }
    try:
        facts["disk_free"] = free_bytes(layout.root)
        base.check_root_folder(layout)
        facts["prepared"] = base.is_ready(layout)
        names = _recipes([path.name for path in layout.generations.glob("*")])
        facts["environments"] = {name: Generations(layout, name).describe() for name in names}
        if base.account_exists():
            facts["jobs"] = as_account(lambda: _jobs(layout))
    except Failure as failure:
        facts["problems"].append(failure.to_dict())
    except PermissionError:
        if facts["is_root"]:
            raise
    return facts


def _recipes(names: Sequence[str]) -> list[str]:
    return sorted(name for name in names if RECIPE_NAME.fullmatch(name))


def _jobs(layout: Layout) -> Json:
    names = _recipes([path.name for path in layout.workspaces.glob("*")])
    return {name: job for name in names if (job := job_state.describe(layout.workspace(name)))}
