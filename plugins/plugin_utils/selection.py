"""Which hosts of an inventory are the boxes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..module_utils.errors import Failure
from . import fields

DEFAULT_GROUP = "sparks"


def select(wanted: Any, groups: Mapping[str, Sequence[str]], limited: Sequence[str], sources: Sequence[str]) -> str:
    """Return the host pattern. `limited` is the hosts that --limit leaves."""
    if not groups["all"]:
        raise _no_hosts(sources)
    named = sorted(set(groups) - {"all", "ungrouped"})
    names = fields.words(fields.text)(wanted or (DEFAULT_GROUP if named else "all"), "gb10_hosts")
    for name in (name for name in names if name not in groups and name not in groups["all"]):
        raise Failure(
            f"The inventory has no group or host {name}. Its groups are: {', '.join(named) or 'none'}.",
            "Name the group of your boxes with gb10_hosts.",
        )
    if not {host for name in names for host in groups.get(name, [name])} & set(limited):
        raise Failure(f"No host of {', '.join(names)} is in this run.", "Check the inventory and --limit.")
    return ",".join(names)


def _no_hosts(sources: Sequence[str]) -> Failure:
    fix = "Give one with -i; inventories/ has examples."
    for source in sources:
        if not Path(source).exists():
            return Failure(f"The inventory {source} does not exist.", fix)
    return Failure(f"No host was found in the inventory {', '.join(sources)}.", f"See any warning above. {fix}")
