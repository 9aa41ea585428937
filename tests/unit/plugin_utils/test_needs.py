import hashlib

import pytest
from ansible_collections.gb10.wheels.plugins.plugin_utils.needs import need_of
from ansible_collections.gb10.wheels.plugins.plugin_utils.store import Store

from tests.support.boxes import COMMIT, recipe, spark

MOVING = {"x": recipe(source={"repo": "https://example.invalid/x.git", "ref": "main"})}
OFFICIAL = {"x": recipe(index={"requirements": ["x"]})}
WHEEL = {"name": "x", "file": "x-1-py3-none-any.whl", "sha256": hashlib.sha256(b"x").hexdigest(), "python": "3.12"}


@pytest.fixture
def store(tmp_path):
    return Store(str(tmp_path), "first")


def publish(store, artifact, origin="build"):
    store.publish({"artifact": artifact, "origin": origin, "wheels": [WHEEL]}, lambda _, path: path.write_bytes(b"x"))


def satisfy(box, store):
    """Meet each need in turn, and return their actions."""
    actions = []
    while (need := need_of(box, "x", store)).action != "deploy" and need.action not in actions:
        actions.append(need.action)
        if need.action == "download":
            publish(store, "downloaded", "index")
            store.set_pin(need.key, {"artifact": "downloaded"}, store.pin(need.key))
        elif need.action == "pin":
            store.set_pin(need.key, {"revision": COMMIT}, {})
        elif need.action == "build":
            publish(store, need.key)
        else:
            store.set_pin(need.key, {"lock": store.add_lock({"wheels": [WHEEL], "packages": []})}, {})
    return [*actions, need.action]


def test_a_late_box_needs_only_the_same_lock(store):
    first, late = spark("first", MOVING), spark("late", MOVING, root="/srv/gb10")

    assert satisfy(first, store) == ["pin", "build", "lock", "deploy"]
    assert satisfy(late, store) == ["deploy"]
    assert need_of(late, "x", store).lock == need_of(first, "x", store).lock


def test_a_new_package_needs_a_lock_and_no_build(store):
    satisfy(spark(), store)

    assert satisfy(spark(x_packages=["numpy"]), store) == ["lock", "deploy"]


def test_relock_pins_and_locks_again_but_keeps_a_build_of_the_same_commit(store):
    satisfy(box := spark("a", MOVING), store)

    assert satisfy(box, Store(str(store.path), "second", relock=True)) == ["pin", "lock", "deploy"]


def test_a_lost_wheel_is_downloaded_again(store):
    assert satisfy(box := spark("a", OFFICIAL), store) == ["download", "lock", "deploy"]
    next(store.path.glob("artifacts/*/*.whl")).unlink()

    assert satisfy(box, store) == ["download", "deploy"]


def test_a_refused_wheel_means_a_build_only_for_auto(store):
    auto = spark("a", OFFICIAL)
    store.set_pin(need_of(auto, "x", store).key, {"refusal": {"cause": "cpu_only"}}, {})

    need = need_of(auto, "x", store)

    assert (need.action, need.reason) == ("build", "cpu_only")
    assert need_of(spark("b", OFFICIAL, x_origin="index"), "x", store).action == "download"
