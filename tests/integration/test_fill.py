"""A store that `fill` has made, and the offline runs that follow, when things go wrong."""

import os
import re

import pytest
from ansible_collections.gb10.wheels.plugins.plugin_utils.store.store import Store
from lab import host

from tests.support import made
from tests.support.owner import ENVIRONMENT
from tests.support.quick import HOST

# The lab's box, as an owner would describe it.
PLATFORM = {"machine": host.MACHINE, "python": "3.13", "glibc": "2.41", "distribution": "debian-13"}
OFFICIAL = {
    "index": {"requirements": ["official"]},
    "verify": {"official": {"gpu_code": False}},
    "run": {"disk_gb": 0.1},
    "smoke": {"imports": ["official"], "script": "import official"},
}


@pytest.fixture(scope="module")
def packages(wired, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fill")
    wired[1].add(made.wheel(folder, "official", "1.0", "needed", "other"))
    wired[1].add(made.wheel(folder, "marked", "1.0", 'other; python_full_version >= "3.13.1"'))


@pytest.fixture
def play(owner, packages, tmp_path, monkeypatch):
    """Of the recipe `tiny`. All but `fill` is offline."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    owner.sh("rm -rf /opt/gb10/wheels/*")
    settings = {"gb10_offline": True, "gb10_fill_platform": PLATFORM, "gb10_require_gpu": False}
    settings["gb10_custom_recipes"] = {"tiny": OFFICIAL}
    return lambda *arguments, **more: owner.play(*arguments, **settings | more)


def result(run):
    return run.result(HOST, "tiny")


def test_damage_is_told_at_once_and_the_next_fill_mends_it(owner, play):
    assert result(play("fill"))["status"] == "stored"
    for path in owner.store.glob("dependencies/*/[no]*.whl"):
        os.truncate(path, 100)

    for run in (play(check=True), play()):
        assert "needed-2.0-py3-none-any.whl, other-1.0-py3-none-any.whl" in result(run)["failure"]["cause"]

    os.truncate(next(owner.store.glob("artifacts/*/official-*")), 100)
    # As a killed fill leaves them.
    made.tree(owner.store, {"artifacts/.partial-a/writer": "", "dependencies/0123/.partial-b": "half"})
    assert "official-1.0-py3-none-any.whl was damaged" in play("fill").output
    assert list(owner.store.rglob(".partial-*")) == []
    assert result(play())["status"] == "unproven"


def test_the_project_around_the_store_has_no_say(owner, play, tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.uv]\noverride-dependencies = [\"other; os_name == 'none'\"]\n")

    play("fill")

    assert list(owner.store.glob("dependencies/*/other-*.whl"))


def test_a_lock_serves_only_the_patch_releases_of_python_that_it_holds_for(owner, play):
    marked = {"gb10_recipes": [], "gb10_environments": {"tiny": {"packages": ["marked"]}}}
    play("fill", gb10_fill_platform=PLATFORM | {"python": "3.13.0"}, **marked)
    assert re.search(r'lacks the lock of tiny.*"python": "3\.13\.\d+"', play(**marked).output, re.DOTALL)

    play("fill", **marked)
    assert result(play(**marked))["status"] == "unproven"
    owner.sh(f"{ENVIRONMENT}/bin/python -c 'import other'")
    assert sorted(pin.micros for pin in Store(owner.store, "").pins()) == [(0, 0), (1, 99)]

    owner.store = owner.folder / "connected"
    assert result(play(gb10_offline=False, **marked))["changes"] == []


def test_an_offline_box_outlives_an_update_of_its_driver(owner, play):
    play("fill")
    before = result(play())
    owner.sh("sed -i 's/13.0$/13.1/' /etc/lab-gpus")

    run = play()

    assert run.report["boxes"][0]["platform"]["cuda"] == "13.1"
    assert (result(run)["status"], result(run)["generation"]) == ("unproven", before["generation"])
    assert result(play(gb10_relock=True))["failure"]["cause"].startswith("gb10_relock needs a connected box")


def test_a_read_only_store_serves_an_offline_box(owner, play, monkeypatch):
    play("fill")
    pins, access = sorted(owner.store.glob("pins/*")), os.access
    # File modes do not hold root back.
    monkeypatch.setattr(os, "access", lambda path, *more, **named: path != owner.store and access(path, *more, **named))
    # So that the wheels are judged anew.
    owner.sh("sed -i 's/13.0$/13.1/' /etc/lab-gpus")

    assert result(play())["status"] == "unproven"
    assert sorted(owner.store.glob("pins/*")) == pins
    assert "cannot be written" in play(gb10_offline=False).output


def test_a_lock_with_stored_wheels_and_no_marker_serves_every_patch_release(owner, play):
    play("fill")

    assert [pin.micros for pin in Store(owner.store, "").pins() if pin.lock] == [(0, 99)]
