"""The tables of docs/variables.md. `python -m tests.support.variables_page` writes them again."""

import json
import re
from pathlib import Path

import yaml
from ansible_collections.gb10.wheels.plugins.plugin_utils import settings

PAGE = Path(__file__).parents[2] / "docs/variables.md"
MARK = "<!-- The rest is written by `python -m tests.support.variables_page`. -->\n"
TOPICS = {
    "Boxes, builds and environments": ["preflight"],
    "apt": ["apt_deps"],
    "The build venv and cuDNN": ["venv", "cudnn"],
    "Cleaning and bundles": ["lifecycle"],
    "Hub, offline and publishing": ["hub", "fill", "publish"],
}


def options_of(role):
    entries = yaml.safe_load((settings.ROLES / role / "meta/argument_specs.yml").read_text())["argument_specs"]
    return {name: option for entry in entries.values() for name, option in entry.get("options", {}).items()}


def row(name, option):
    default = option.get("default")
    shown = "" if default in (None, "", [], {}) else f"`{json.dumps(default)}`".replace('"', "")
    description = option["description"]
    text = description if isinstance(description, str) else " ".join(description)
    return f"| `{name}` | {shown} | " + re.sub(r"\b[COV]\(([^)]+)\)", r"`\1`", text).replace("|", r"\|") + " |"


def expected_page():
    lines = [PAGE.read_text().partition(MARK)[0] + MARK.rstrip()]
    for topic, roles in TOPICS.items():
        lines += ["", f"## {topic}", "", "| variable | default | meaning |", "|---|---|---|"]
        lines += [row(name, option) for role in roles for name, option in options_of(role).items()]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(expected_page())
