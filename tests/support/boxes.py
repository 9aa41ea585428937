"""Boxes as the controller knows them after inspection, for unit tests."""

from ansible_collections.gb10.wheels.plugins.module_utils.files import GIB
from ansible_collections.gb10.wheels.plugins.plugin_utils import assumed, fitness, recipes, settings
from ansible_collections.gb10.wheels.plugins.plugin_utils.box import Box

COMMIT = "a" * 40


def recipe(**fields):
    return {"source": {"repo": "https://example.invalid/x.git", "ref": COMMIT}, "smoke": {"script": "pass"}, **fields}


def spark(host="a", recipes_by_name=None, platform=None, memory_gb=100, disk_gb=1000, jobs=None, **variables):
    """`platform` is how it differs from a Spark, and `variables` are settings without their prefix."""
    wanted = recipes_by_name or {"x": recipe()}
    given = {f"gb10_{name}": value for name, value in variables.items()}
    values, problems = settings.read(given | {"gb10_recipes": list(wanted), "gb10_fill_platform": platform or {}})
    assert not problems
    own = {"memory": {"available": memory_gb * GIB}, "disk_free": disk_gb * GIB, "jobs": jobs or {}}
    box = Box(host, values, facts=assumed.facts(values) | own)
    fitness.describe(box)
    box.recipes = {name: recipes.load(name, raw, given) for name, raw in wanted.items()}
    return box
