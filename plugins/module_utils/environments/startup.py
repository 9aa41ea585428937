"""Copied into each environment, where a .pth file runs it as Python starts. It must stay quick to import."""

import fcntl
import os
import sys


def start(env: "dict[str, str]", preload: "list[str]") -> None:
    link, generation = sys.prefix, os.path.realpath(sys.prefix)
    _stay_in(link, generation)
    site_packages = generation + os.path.dirname(__file__)[len(link) :]  # noqa: PTH120 - pathlib is slow to import

    def fill(text: str) -> str:
        return text.replace("@site_packages@", site_packages).replace("@venv@", generation)

    for name, value in env.items():
        os.environ.setdefault(name, fill(value))
    for library in preload:
        import ctypes

        ctypes.CDLL(fill(library), ctypes.RTLD_GLOBAL)


def _stay_in(link: str, generation: str) -> None:
    """Keep this process on its generation when the link is switched, and tell `clean` that it is in use."""

    def resolved(path: str) -> str:
        return generation + path[len(link) :] if (path + os.sep).startswith(link + os.sep) else path

    sys.path[:] = dict.fromkeys(map(resolved, sys.path))
    sys.prefix, sys.exec_prefix, sys.executable = generation, generation, resolved(sys.executable)
    fcntl.flock(os.open(f"{generation}/pyvenv.cfg", os.O_RDONLY), fcntl.LOCK_SH)
