"""An install spares what copies and flushes it can, and no generation may suffer for that."""

import pytest
from lab import host

from tests.support import downloads
from tests.support.owner import ENVIRONMENT

NEEDED = "lib/python3*/site-packages/needed"
WITH_NEEDED = {"run": {"packages": ["needed"], "disk_gb": 0.1}}


@pytest.fixture(autouse=True)
def no_cache(owner):
    owner.sh("rm -rf /opt/gb10/cache/uv")


def install(owner, recipe=WITH_NEEDED, **variables):
    result = owner.result(recipe=recipe, **variables)
    assert result["status"] == "proven", result
    return owner.sh(f"realpath {ENVIRONMENT}")


def inodes(owner, generation):
    return set(owner.sh(f"find {generation} -type f -printf '%i\\n'").split())


def test_the_first_generation_takes_no_copy_and_no_two_share_a_file(owner):
    first, second = install(owner), install(owner, gb10_reinstall=True)

    assert owner.sh(f"stat -c %h {first}/{NEEDED}/late.py {second}/{NEEDED}/late.py").split() == ["2", "1"]
    assert not inodes(owner, first) & inodes(owner, second)
    assert install(owner) == second


@pytest.mark.parametrize("change", ["echo 'raise SystemExit' >>", "chmod 600", "chmod 666", "chown spark"])
@pytest.mark.parametrize("is_removed", [False, True])
def test_a_change_to_one_generation_does_not_reach_the_next(owner, change, is_removed):
    first = install(owner)
    look = f"cd {ENVIRONMENT}/{NEEDED}; stat -c '%U %a' late.py; sha256sum late.py"
    before = owner.sh(look)
    owner.sh(f"{change} $(ls {first}/{NEEDED}/late.py)")
    assert owner.sh(look) != before
    if is_removed:
        owner.sh(f"rm -r {first} {ENVIRONMENT}")

    install(owner, gb10_reinstall=True)

    assert owner.sh(look) == before


def test_a_program_that_lost_its_mode_has_it_again_after_a_reinstall(owner):
    with_program = {"run": {"packages": ["uv"], "disk_gb": 0.1}}
    owner.sh(f"chmod 644 {install(owner, with_program)}/bin/uv")

    assert owner.sh(f"{install(owner, with_program, gb10_reinstall=True)}/bin/uv --version").startswith("uv ")


def test_a_judged_wheel_that_a_power_cut_tore_comes_from_the_index(owner):
    def tear(module):
        if module == "environment_deploy":
            torn.extend(
                owner.sh("find /opt/gb10/build/cache/judged -name '*.whl' -print -exec truncate -s 9 {} +").split()
            )

    owner.index.add(downloads.wheel("markupsafe==3.0.2", host.MACHINE, "3.13"))
    torn, owner.wire.before = [], tear

    generation = install(owner, recipe={"run": {"packages": ["markupsafe"], "disk_gb": 0.1}})

    assert len(torn) == 1
    assert owner.sh(f"{generation}/bin/python -c 'import markupsafe; print(markupsafe.escape(\"<\"))'") == "&lt;"


def test_bytecode_is_compiled_for_every_module(owner):
    generation = install(owner, gb10_bytecode=True)

    compiled = owner.sh(f"ls {generation}/{NEEDED}/__pycache__").split()

    assert [name.partition(".")[0] for name in compiled] == ["__init__", "late"]
