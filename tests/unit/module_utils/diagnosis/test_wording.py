import dataclasses
import re

import pytest
from ansible_collections.gb10.wheels.plugins.module_utils.diagnosis.api import Subject, in_play
from ansible_collections.gb10.wheels.plugins.module_utils.diagnosis.table import SIGNATURES
from ansible_collections.gb10.wheels.plugins.plugin_utils.config import names
from ansible_collections.gb10.wheels.plugins.plugin_utils.config.environment import Written

from tests.support.generated import PROJECT

SUBJECTS = (Subject("mine"), Subject("mine", is_dependency=True), Subject("llm", is_environment=True))


def by_hand(signature):
    return re.sub(r"\{\w+\}", "value", signature.fix)


def test_by_hand_nothing_speaks_of_a_play():
    for signature in SIGNATURES:
        assert not re.search(r"gb10_|recipe|playbook|@\w+@", signature.cause + signature.fix), signature.id


@pytest.mark.parametrize("subject", SUBJECTS)
def test_in_a_play_each_variable_is_one_that_the_run_accepts(subject):
    fixes = "\n".join(in_play(by_hand(signature), subject) for signature in SIGNATURES)
    assert not re.search("[{}]", fixes)
    assert names.unknown(re.findall(r"gb10_\w+", fixes), [] if subject.is_environment else ["mine"]) == []
    fields = set(re.findall(r"gb10_environments\.llm\.(\w+)", fixes))
    assert bool(fields) == subject.is_environment
    assert fields <= {field.name for field in dataclasses.fields(Written)}


def test_each_fix_has_its_own_translation_and_only_one():
    subject = Subject("mine")
    for signature in SIGNATURES:
        words = re.sub(r"\{(\w+)\}", lambda field: subject.settings().get(field[1], "value"), signature.in_play)
        assert in_play(by_hand(signature), subject) == (words or by_hand(signature)), signature.id
        assert in_play(words, subject) == words


def test_a_package_that_was_ordered_is_changed_in_the_catalogue():
    fix = "Add `-Wno-error` to the compiler's flags."
    assert ["gb10_mine_flags" in in_play(fix, subject) for subject in SUBJECTS] == [True, False, False]
    assert "gb10_catalogue" in in_play(fix, SUBJECTS[1])


def test_no_text_of_the_product_holds_a_recipes_placeholder():
    """Docstrings may explain one."""
    for path in (path for folder in ("plugins", "src", "roles") for path in (PROJECT / folder).rglob("*")):
        if path.suffix in (".py", ".yml", ".j2"):
            assert "<recipe>" not in re.sub(r'(?m)^ *""".*', "", path.read_text()), path
