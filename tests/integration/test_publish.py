"""Uploading built wheels to a real pypiserver."""

import json

from lab import Lab, Spec

from tests.support import servers
from tests.support.playbooks import Controller, tiny_recipe, with_recipes

PASSWORD = "p@ss word/1"


def test_only_what_may_be_published_is_uploaded_once_and_a_refusal_fails_the_run(tmp_path):
    packages = tmp_path / "server" / "packages"
    with (
        servers.pypiserver(packages.parent, "owner", PASSWORD) as url,
        Lab(Spec("a", "warm"), Spec("b", "warm")) as lab,
    ):
        settings = {"gb10_publish_url": url, "gb10_publish_username": "owner", "gb10_publish_password": PASSWORD}
        controller = Controller(lab.inventory, tmp_path, **settings, **with_recipes(tiny=tiny_recipe()))

        unproven = controller.converge()
        assert "tiny is not published, since no GPU has proven it." in unproven.output

        controller.variables["gb10_publish_unproven"] = True
        refused = controller.run(gb10_publish_password="not-the-password")
        assert refused.status != 0
        assert "could not be uploaded" in refused.result("a", "tiny")["failure"]["cause"]
        assert "403" in refused.result("a", "tiny")["failure"]["detail"]
        assert list(packages.iterdir()) == []

        published = controller.converge("site", "-vvv")
        # pypiserver refuses a second upload of a file.
        again = controller.converge("site", "--limit", "b")

    (uploaded,), (built,) = packages.iterdir(), controller.store.glob("artifacts/*/*.whl")
    assert uploaded.read_bytes() == built.read_bytes()
    assert [run.output.count(f"tiny: published {built.name}\n") for run in (published, again)] == [1, 0]
    assert PASSWORD not in published.output + json.dumps(published.events)
