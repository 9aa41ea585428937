import html.parser

import pytest
from ansible_collections.gb10.wheels.plugins.module_utils.errors import Failure
from ansible_collections.gb10.wheels.plugins.plugin_utils import html_report, last_failures, report
from ansible_collections.gb10.wheels.plugins.plugin_utils.box import Box
from ansible_collections.gb10.wheels.plugins.plugin_utils.planner import Work
from ansible_collections.gb10.wheels.plugins.plugin_utils.store import Store

MARKUP = '"><img src=x>'


def box(host, driver="580.95.05", **fields):
    platform = {"archs": [121], "python": "3.12", "distribution": "ubuntu-24.04", "machine": "aarch64"}
    given = {"results": {"jax": {"status": "proven"}}, "facts": {"kernel": "6.11"}} | fields
    return Box(host, {"recipes": ["jax"]}, platform=platform, gpu={"name": "GB10", "driver": driver}, **given)


def compose(*boxes, works=()):
    return report.compose("plan", {box.host: box for box in boxes}, works)


def test_the_odd_box_out_is_named():
    document = compose(box("a"), box("b", driver="590.1"), box("c"))

    assert document["ok"]
    assert report.remarks(document) == ["b differs: its driver is 590.1, not 580.95.05."]


def test_locks_are_compared_only_within_a_platform():
    locks = {"a": "same", "b": "same", "c": "other", "thor": "own"}
    boxes = [box(host, facts={"environments": {"jax": {"lock": lock}}}) for host, lock in locks.items()]
    boxes[-1].platform["archs"] = [110]

    assert report.remarks(compose(*boxes)) == ["c differs: its jax lock is other, not same."]


@pytest.mark.parametrize(
    ("said", "fix"),
    [
        ("Host key verification failed.", "Log in once"),
        ("owner@spark: Permission denied (publickey).", "ssh-copy-id"),
        ("ssh: Could not resolve hostname spark.local: Name or service not known", "mDNS"),
        ("ssh: connect to host spark.local port 22: No route to host", "Check that the box is on"),
    ],
)
def test_an_unreachable_box_gets_the_fix_for_what_ssh_said(said, fix):
    document = compose(box("a", unreachable=said, results={}))

    assert not document["ok"]
    assert fix in document["results"][0]["failure"]["fix"]


def test_no_text_of_a_box_or_a_log_becomes_markup():
    failure = Failure(MARKUP, MARKUP, detail=MARKUP, log=MARKUP).to_dict()
    hostile = box(MARKUP, MARKUP, warnings=[MARKUP], results={"jax": {"status": "failed", "failure": failure}})
    work = Work("build", "key", "jax", [MARKUP], MARKUP, MARKUP, 5, 1)
    tags, parser = [], html.parser.HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])

    parser.feed(page := html_report.render(compose(box("a"), box("b"), hostile, works=[work])))

    assert not {"img", "script", "link", "src", "href"} & set(tags)
    assert page.count("&gt;&lt;img") >= 12


def test_a_failure_is_remembered_until_its_recipe_ends_well_on_that_box(tmp_path):
    store, row = Store(str(tmp_path), "run"), {"host": "a", "recipe": "jax"}

    last_failures.remember(store, [row | {"status": "failed", "failure": {"cause": "Stale."}}], "monday")
    last_failures.remember(store, [row | {"status": "unreachable"}, row | {"host": "b", "status": "proven"}], "later")
    assert last_failures.recall(store, row) == {"created": "monday", "cause": "Stale."}

    last_failures.remember(store, [row | {"status": "proven"}], "friday")
    assert last_failures.recall(store, row) is None
