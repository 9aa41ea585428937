"""The roles' argument specs, their defaults and the readers of the settings agree."""

import pytest
import yaml
from ansible_collections.gb10.wheels.plugins.plugin_utils import settings

from tests.support.variables_page import options_of

ROLES = sorted(path.name for path in settings.ROLES.iterdir())


@pytest.mark.parametrize("role", ROLES)
def test_a_roles_defaults_are_those_of_its_argument_spec(role):
    path = settings.ROLES / role / "defaults/main.yml"
    defaults = yaml.safe_load(path.read_text()) if path.exists() else {}

    assert {name: value for name, value in defaults.items() if name.startswith("gb10_")} == {
        name: option["default"] for name, option in options_of(role).items() if "default" in option
    }


def test_every_setting_that_is_read_is_documented():
    assert {f"gb10_{name}" for name in settings.READERS} <= settings.documented().keys()
    assert settings.read({})[1] == []
