"""The facts of a box that is only described, for filling the store far away from it."""

import sys

from ..module_utils.files import Json
from . import nvidia_pins

SPARK_PYTHON = "3.12"


def facts(settings: Json) -> Json:
    platform = settings["fill_platform"]
    python = platform["python"] or (not settings["python"].startswith("/") and settings["python"]) or SPARK_PYTHON
    gpu = {
        "index": int(settings["gpu"] or 0),
        "name": "",
        "arch": platform["gpu"],
        "driver": str(nvidia_pins.OLDEST_DRIVER),
    }
    toolkit = platform["toolkit"] or platform["cuda"]
    return {
        **{key: platform[key] for key in ("machine", "glibc", "distribution")},
        "python": {"path": sys.executable, "version": python},
        "nvidia": {"gpus": [gpu], "cuda": platform["cuda"]},
        "toolkits": [{"home": "/usr/local/cuda", "release": toolkit, "version": toolkit, "default": True}],
        # Whether there is room is judged when the box itself is provisioned.
        "memory": {"available": sys.maxsize},
        "disk_free": sys.maxsize,
        "has_apt": True,
        "jobs": {},
        "environments": {},
        "problems": [],
    }
