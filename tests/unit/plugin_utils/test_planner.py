import pytest
from ansible_collections.gb10.wheels.plugins.plugin_utils import planner
from ansible_collections.gb10.wheels.plugins.plugin_utils.needs import need_of
from ansible_collections.gb10.wheels.plugins.plugin_utils.store import Store

from tests.support.boxes import recipe, spark

THREE = {name: recipe(build={"minutes": n, "env": {"NAME": name}}) for name, n in (("s", 60), ("l", 300), ("m", 120))}


@pytest.fixture
def plan(tmp_path):
    def make(*boxes, earlier=()):
        store = Store(str(tmp_path), "run")
        needs = [(box, name, need_of(box, name, store)) for box in boxes for name in box.open_recipes()]
        return planner.plan(needs, {box.host: box for box in boxes}, earlier)

    return make


def workers(works):
    return [(work.recipe, work.worker) for work in works]


def test_fifty_boxes_share_one_build(plan):
    (work,) = plan(*(spark(f"s{number}") for number in range(50)))

    assert (work.action, len(work.hosts)) == ("build", 50)


def test_the_longest_build_goes_to_the_box_with_most_memory(plan):
    works = plan(*(spark(host, THREE, memory_gb=size) for host, size in (("a", 40), ("b", 110), ("c", 70), ("d", 20))))

    assert workers(works) == [("l", "b"), ("m", "c"), ("s", "a")]


def test_with_too_few_boxes_a_build_goes_to_the_one_that_is_free_first(plan):
    assert workers(plan(spark("a", THREE, memory_gb=110), spark("b", THREE))) == [("l", "a"), ("m", "b"), ("s", "b")]


def test_each_platform_gets_one_artifact_from_a_box_of_its_own(plan):
    kinds = {"gb10": {}, "thor": {"gpu": "thor"}, "newer": {"python": "3.13"}}

    works = plan(*(spark(f"{kind}{number}", platform=kinds[kind]) for kind in kinds for number in (1, 2)))

    assert [work.hosts for work in works] == [[f"{kind}1", f"{kind}2"] for kind in kinds]
    assert all(work.worker in work.hosts for work in works)


def test_only_builders_build(plan):
    serving, building = spark("serving", memory_gb=120), spark("building")
    serving.may_build = False

    assert workers(plan(serving, building)) == [("x", "building")]
    assert "no box of gb10_builders" in plan(serving)[0].failure["cause"]


@pytest.mark.parametrize("state", ["running", "queued", "succeeded", "interrupted", "failed"])
def test_a_box_that_has_begun_a_build_keeps_it(plan, state):
    begun = spark("begun", memory_gb=20, jobs={"x": {"state": state, "artifact": plan(spark())[0].key}})

    assert workers(plan(spark("idle"), begun)) == [("x", "begun")]


def test_a_box_that_builds_something_else_comes_last(plan):
    busy = spark("busy", memory_gb=120, jobs={"other": {"state": "running", "artifact": "0"}})

    assert workers(plan(busy, spark("idle"))) == [("x", "idle")]


def test_when_no_box_can_build_each_ones_obstacle_is_named(plan):
    other = {"x": {"state": "running", "artifact": "0"}}

    (work,) = plan(spark("a", memory_gb=4), spark("b", disk_gb=6), spark("c", jobs=other))

    a, b, c = work.failure["detail"].splitlines()
    assert a.startswith("a: 4.0 GiB of memory")
    assert b.startswith("b: 6 GiB of disk")
    assert c == "c: it is building this recipe with other settings"


def test_builds_on_one_box_share_its_disk(plan):
    assert workers(plan(spark("a", THREE, disk_gb=16))) == [("l", "a"), ("m", "a"), ("s", "")]


def test_a_build_moves_only_if_its_box_dropped_out_before_it_began(plan):
    a, b = spark("a", memory_gb=120), spark("b")
    earlier = plan(a, b)
    a.unreachable = "off"
    assert workers(plan(a, b, earlier=earlier)) == [("x", "b")]

    a.begun.append(earlier[0].key)
    (work,) = plan(a, b, earlier=earlier)
    assert work.failure["cause"] == "a was to build x, and dropped out of the run."


def test_a_failed_build_is_not_tried_again_in_the_same_run(plan):
    a, b = spark("a", memory_gb=120), spark("b")
    earlier = plan(a, b)
    a.failed_work[earlier[0].key] = {"cause": "no"}

    (work,) = plan(a, b, earlier=earlier)

    assert (work.worker, work.failure) == ("a", {"cause": "no"})


@pytest.mark.parametrize("raw", [recipe(), recipe(index={"requirements": ["x"]})], ids=["build", "download"])
def test_an_offline_box_leaves_the_work_to_a_connected_one(plan, raw):
    offline = spark("a", {"x": raw}, memory_gb=120, offline=True)

    assert workers(plan(offline, spark("b", {"x": raw}))) == [("x", "b")]
    assert "gb10.wheels.fill" in plan(offline)[0].failure["fix"]
