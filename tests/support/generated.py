"""What follows from the model: argument specs, the manual's tables and editors' schemas. `make generated` writes it."""

import itertools
import json
import re
import typing
from collections.abc import Mapping
from dataclasses import is_dataclass
from pathlib import Path

from ansible_collections.gb10.wheels.plugins.module_utils.diagnosis import table as table_of_failures
from ansible_collections.gb10.wheels.plugins.plugin_utils.config import bundled, catalogue, names
from ansible_collections.gb10.wheels.plugins.plugin_utils.config.declarations import declared_in
from ansible_collections.gb10.wheels.plugins.plugin_utils.config.settings import RecipeSettings, Settings

from tests.support import schemas

PROJECT = Path(__file__).parents[2]
BEGIN, END = "<!-- Written by `make generated`. -->\n", "<!-- End. -->\n"
OPTIONS = "    # Written by `make generated`.\n"
TOPICS = {"preflight": "Boxes, builds and environments", "apt_deps": "apt", "venv": "The build venv", "cudnn": "cuDNN"}


def choices(declaration):
    kind = declaration.kind
    return list(typing.get_args(kind)) if typing.get_origin(kind) is typing.Literal else []


def ansible_type(kind):
    if typing.get_origin(kind) is typing.Annotated:
        return ansible_type(typing.get_args(kind)[0])
    base = typing.get_origin(kind) or kind
    return (
        "dict"
        if is_dataclass(base)
        else {tuple: "list", Mapping: "dict", typing.Literal: "str"}.get(base, base.__name__)
    )


def options(declared, prefix):
    lines = ["    options:"]
    for each in declared:
        spec = {"type": ansible_type(each.kind), "default": each.default}
        spec |= {"choices": choices(each)} if choices(each) else {}
        description = re.sub(r"`([^`]+)`", r"C(\1)", each.meaning)
        entries = (f"{key}: {json.dumps(value)}" for key, value in {**spec, "description": description}.items())
        lines.append(f"      {prefix}{each.name}: {{{', '.join(entries)}}}")
    return "\n".join(lines) + "\n"


def table(declared, prefix):
    lines = ["| variable | default | meaning |", "|---|---|---|"]
    for each in declared:
        default = "" if each.default in (None, "", [], {}) else f"`{json.dumps(each.default)}`".replace('"', "")
        others = " or ".join(f"`{choice}`" for choice in choices(each) if choice != each.default)
        lines.append(f"| `{prefix}{each.name}` | {default} | {f'Or {others}. ' if others else ''}{each.meaning} |")
    return "\n".join(lines) + "\n"


def packages():
    lines = ["| package | what we know and do | how far it has been run |", "|---|---|---|"]
    for name, entry in sorted(catalogue.load().items()):
        since, offer = entry.gpu_since.get("aarch64"), entry.offer
        lists = {"Replaces": entry.replaces, "Displaces": entry.displaces, "Drops": entry.outdates, "Adds": entry.needs}
        facts = [
            entry.default and f"Default: {entry.default}.",
            since and ("No aarch64 wheel has GPU code." if since == "never" else f"For aarch64 GPUs from {since}."),
            *(f"{verb} {', '.join(f'`{each}`' for each in listed)}." for verb, listed in lists.items() if listed),
            offer and offer.recipe and f"{offer.version} is made by [its recipe]({offer.recipe}.md).",
            entry.build is not None and ("Built from git, with `build`." if offer else "Built."),
            entry.rules.verify.compiles and "Compiles at run time.",
            entry.smoke and "Has a proof.",
        ]
        lines.append(f"| {name} | {' '.join(filter(None, facts))} | {entry.tested} |")
    return "\n".join(lines) + "\n"


def failures():
    def cell(text):
        return re.sub(r"\{(\w+)\}", r"*\1*", text).replace("|", r"\|")

    lines = []
    for topic, signatures in table_of_failures.TOPICS.items():
        lines += [f"### {topic}", "", "| id | cause | fix, by hand |", "|---|---|---|"]
        lines += [*(f"| `{entry.id}` | {cell(entry.cause)} | {cell(entry.fix)} |" for entry in signatures), ""]
    return "\n".join(lines)


def files():
    """Each file with the text that it should have."""
    general = sorted(names.general(), key=lambda each: [other.topic for other in names.general()].index(each.topic))
    by_topic = itertools.groupby(general, lambda each: each.topic)
    pages = {
        "variables": "\n".join(f"## {topic}\n\n{table(declared, 'gb10_')}" for topic, declared in by_topic),
        "recipes": table(declared_in(RecipeSettings), "gb10_<recipe>_"),
        "catalogue": packages(),
        "troubleshooting": failures(),
    }
    specs = {
        role: options([each for each in declared_in(Settings) if each.topic == topic], "gb10_")
        for role, topic in TOPICS.items()
    }
    for role in bundled.names():
        pages[role] = table(bundled.settings_of(role), f"gb10_{role}_")
        specs[role] = options(bundled.settings_of(role), f"gb10_{role}_")
    for name, text in pages.items():
        before, _, rest = (path := PROJECT / "docs" / f"{name}.md").read_text().partition(BEGIN)
        yield path, f"{before}{BEGIN}\n{text}\n{END}{rest.partition(END)[2]}"
    for role, text in specs.items():
        path = PROJECT / "roles" / role / "meta" / "argument_specs.yml"
        yield path, path.read_text().partition(OPTIONS)[0] + OPTIONS + text
    for name, schema in schemas.by_name().items():
        yield PROJECT / "schemas" / f"{name}.json", json.dumps(schema, indent=1) + "\n"


if __name__ == "__main__":
    for path, text in files():
        path.write_text(text)
