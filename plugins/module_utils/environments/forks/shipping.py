"""Putting gb10-fork on a box. It is one program beside uv, to which each generation links, so all get a newer one."""

import inspect
import io
import re
import sys
import zipfile
from functools import cache
from importlib.util import resolve_name
from pathlib import PurePath

from ...system.files import remove, replacing
from ...system.layout import Layout
from ...system.network import Network
from ...system.own_source import INSTALLED_AS, PACKAGE
from .. import seal
from ..generations import MARKER, NAME
from . import command

IMPORT = re.compile(r"^from (\.[\w.]*) import (\([^)]*|.*)", re.MULTILINE)
# As /tmp is: all can add to it, and take away only their own.
OPEN_TO_ALL = 0o1777


def ship(layout: Layout, network: Network) -> bool:
    """Return whether anything changed. The caller holds the deploy lock."""
    program = _program(str(layout.root), network.index_url, network.wheelhouse)
    if is_stale := not layout.fork.is_file() or layout.fork.read_bytes() != program:
        with replacing(layout.fork, 0o755) as stream:
            stream.write(program)
    if is_closed := not layout.layers.is_dir() or layout.layers.stat().st_mode & 0o7777 != OPEN_TO_ALL:
        layout.layers.mkdir(exist_ok=True)
        layout.layers.chmod(OPEN_TO_ALL)
    whole = (marker.parent for marker in layout.generations.glob(f"*/*/{MARKER}") if NAME.fullmatch(marker.parent.name))
    scripts = [path for path in (each / seal.FORK for each in whole) if path.is_file() and not path.is_symlink()]
    for script in scripts:
        # Made outside the generation, so that a kill leaves no file there that its seal lacks.
        remove(link := layout.generations / ".fork")
        link.symlink_to(seal.FORK_TARGET)
        link.replace(script)
    return is_stale or is_closed or bool(scripts)


@cache
def _program(root: str, index_url: str, wheelhouse: str) -> bytes:
    """A zip application, whose bytes depend only on its content."""
    sources: dict[str, str] = {}
    _gather(command.__name__, sources)
    files = {name.replace(PACKAGE, INSTALLED_AS).replace(".", "/") + ".py": text for name, text in sources.items()}
    files |= {f"{folder}/__init__.py": "" for name in files for folder in PurePath(name).parents[:-1]}
    call = f"main({root!r}, {index_url!r}, {wheelhouse!r})"
    files["__main__.py"] = f"from {command.__name__.replace(PACKAGE, INSTALLED_AS)} import main\n\n{call}\n"
    stream = io.BytesIO()
    stream.write(b"#!/usr/bin/python3 -I\n")
    with zipfile.ZipFile(stream, "w") as archive:
        for name, text in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), text)
    return stream.getvalue()


def _gather(name: str, sources: dict[str, str]) -> None:
    """Add the source of a module, and of all of ours that it imports."""
    if name in sources or name not in sys.modules or hasattr(sys.modules[name], "__path__"):
        return
    sources[name] = inspect.getsource(sys.modules[name])
    for relative, members in IMPORT.findall(sources[name]):
        imported = resolve_name(relative, name.rpartition(".")[0])
        for each in (imported, *(f"{imported}.{member}" for member in re.findall(r"\w+", members))):
            _gather(each, sources)
