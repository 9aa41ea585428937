"""Bringing each environment's wheels to the hub."""

from collections.abc import Sequence

from .. import wheel_cache
from ..errors import Failure
from ..files import Json
from ..foreign import download_locked
from ..layout import Layout
from ..uv import Uv
from .indexes import Indexes


def stock(layout: Layout, uv: Uv | None, wanted: Sequence[Json]) -> Json:
    """Publish each index that is whole. Dependencies come from the package index, if there is a `uv` to find them.

    Return the hashes of the files that the controller must send, as `lacking`, and the `failures` by index.
    """
    indexes = Indexes(layout)
    result: Json = {"changed": False, "lacking": [], "failures": {}}
    for index in wanted:
        if indexes.holds(index["name"], files := [*index["wheels"], *index["dependencies"]]):
            continue
        indexes.drop_damaged(files)
        lacking = set(wheel_cache.lacking(layout, indexes.unserved(files)))
        if uv and (absent := [file for file in index["dependencies"] if file["sha256"] in lacking]):
            try:
                download_locked(uv, index["platform"], absent, layout.wheel)
            except Failure as failure:
                result["failures"][index["name"]] = str(failure)
                continue
            lacking -= {file["sha256"] for file in absent}
        result["lacking"] += sorted(lacking)
        if not lacking:
            indexes.publish(index["name"], files)
            result["changed"] = True
    indexes.tidy()
    return result
