"""The examples and tables of the pages in docs/."""

import re

from tests.support.playbooks import PROJECT


def page(name, heading=None):
    """A whole page, or the section under one `##` heading."""
    text = (PROJECT / "docs" / f"{name}.md").read_text()
    return text.split(f"\n## {heading}\n")[1].split("\n## ")[0] if heading else text


def examples(name, language, heading=None):
    found = re.findall(rf"^```{language}\n(.*?)^```", page(name, heading), re.MULTILINE | re.DOTALL)
    assert found, f"docs/{name}.md has no {language} example"
    return found


def first_column(name, header):
    """The names in code type that start the rows of the table whose first header is `header`."""
    table = page(name).split(f"\n| {header} |")[1].split("\n\n")[0]
    return {word for row in table.splitlines()[2:] for word in re.findall(r"`([^`]+)`", row.split("|")[1])}
