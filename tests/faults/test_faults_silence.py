"""A fault that needs no systemd, but minutes of waiting."""

from lab import Lab, Spec
from lab.podman import podman

from tests.support.modules import Modules, await_running, gated
from tests.support.playbooks import Controller, tiny_recipe, with_recipes


def test_the_builder_freezes(tmp_path):
    """A box that hangs, or whose plug is pulled, closes no connection."""
    with Lab(Spec("a", "warm")) as lab:
        box = Modules(lab["a"])
        controller = Controller(lab.inventory, tmp_path, **with_recipes(tiny=tiny_recipe(before=[gated()])))
        process, scratch = controller.start("site", "-e", "ansible_timeout=20")
        await_running(process, scratch)

        podman("pause", lab["a"].id)
        try:
            run = controller.finish(process, scratch, timeout=600)
        finally:
            podman("unpause", lab["a"].id)

        assert run.statuses == {("a", "tiny"): "unreachable"}
        box.open_gate()
        controller.converge()
        assert (box.value(), box.starts()) == (1, 1)
