"""Each way of docs/installing.md, followed outside the checkout as far as a provisioned box."""

import json
import os
import shutil
import subprocess
import tomllib
import zipfile

import pytest
import yaml
from lab import Lab, Spec

from tests.support.manual import examples
from tests.support.playbooks import LAB_SETTINGS, NEWEST, OLDEST, PROJECT, tiny_recipe, with_recipes
from tests.support.terminals import Terminal

PASSWORD = "open sesame"
# For each of these, ansible-test downloads a pip from Ansible's own servers.
NEED_THE_INTERNET = (
    *("ansible-doc", "changelog", "import", "pep8", "pylint"),
    *("runtime-metadata", "validate-modules", "yamllint"),
)


def shell(script, folder, *programs, **variables):
    """Ansible gets nothing from the environment, and of ours only `programs` are on the PATH."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(("ANSIBLE_", "PYTHONPATH"))}
    env |= {"PATH": ":".join([*map(str, programs), "/usr/bin", "/bin"]), **variables}
    done = subprocess.run(
        ["sh", "-ec", script], cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the working tree, so that what is not yet committed is tested too."""
    folder = tmp_path_factory.mktemp("clone") / "gb10"
    ignored = [line.strip("/") for line in (PROJECT / ".gitignore").read_text().split()]
    shutil.copytree(PROJECT, folder, symlinks=True, ignore=shutil.ignore_patterns(".git", *ignored))
    shell("git init -q; git add .; git -c user.name=test -c user.email=test@example.invalid commit -qm all", folder)
    return folder


@pytest.fixture(scope="module")
def lab():
    with Lab(Spec("spark", "warm", sudo_password=PASSWORD)) as lab:
        yield lab


@pytest.fixture
def elsewhere(lab, tmp_path):
    """Give a folder with sparks.ini, whose one recipe is named after the test's way of installing."""

    def make(name):
        group = yaml.safe_load(lab.inventory.read_text())["sparks"]
        variables = group["vars"] | group["hosts"]["spark"]
        variables |= {"ansible_become_password": PASSWORD, "gb10_store": str(tmp_path / "store")}
        (tmp_path / "group_vars").mkdir()
        (tmp_path / "group_vars" / "all.yml").write_text(
            json.dumps(variables | LAB_SETTINGS | with_recipes(**{name: tiny_recipe(name)}))
        )
        (tmp_path / "sparks.ini").write_text("spark\n")
        return tmp_path

    return make


def imports(box, name):
    return box.run(f"/opt/gb10/envs/{name}/bin/python -c 'import {name}; print({name}.VALUE)'").stdout == "1\n"


@pytest.fixture(scope="module")
def collection(clone, tmp_path_factory):
    """The variables that point Ansible at the installed tarball."""
    home = tmp_path_factory.mktemp("home")
    # With no ANSIBLE_COLLECTIONS_PATH, which would overrule the clone's ansible.cfg as a user's shell does not.
    shell(examples("installing", "sh", "As a collection")[0], clone, OLDEST, HOME=str(home))
    return {"ANSIBLE_COLLECTIONS_PATH": str(home / ".ansible" / "collections")}


def test_from_git(clone, lab, elsewhere, tmp_path):
    install, provision = examples("installing", "sh", "From git")
    tools = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}

    shell(install, clone, NEWEST, UV_PYTHON=str(NEWEST / "python"), **tools)
    shell(provision, elsewhere("from_git"), tmp_path / "bin")

    assert imports(lab["spark"], "from_git")
    assert shell("gb10-wheels --version", tmp_path, tmp_path / "bin").startswith("gb10-wheels 0.")


def test_from_a_wheel_on_the_box_itself(clone, lab):
    build, on_the_box = examples("installing", "sh", "From a wheel")
    apt, *install, provision = on_the_box.splitlines()
    box = lab["spark"]
    shell(build, clone, NEWEST, UV_PYTHON=str(NEWEST / "python"))
    (wheel,) = clone.glob("dist/*.whl")
    subprocess.run([*box.ssh_command(), f"cat > {wheel.name}"], input=wheel.read_bytes(), check=True)
    box.run("mkdir tiny; cat > tiny/pack.py", stdin=(PROJECT / "tests/support/tiny/pack.py").read_text())
    recipes = with_recipes(from_wheel=tiny_recipe("from_wheel", source={"path": "tiny"}))
    box.run("cat > settings.yml", stdin=json.dumps(LAB_SETTINGS | recipes))
    box.run(f"apt-get -qq update && {apt.removeprefix('sudo ')}", root=True)
    box.run(" && ".join(["export PIP_COMPILE=0", *install]))

    ssh, *arguments = box.ssh_command()
    with Terminal([ssh, "-tt", *arguments, f"TERM=xterm {provision} -e @settings.yml"]) as terminal:
        terminal.wait_for(r"Use this box, \S+\? \[y/N\]")
        terminal.child.sendline("y")
        terminal.wait_for("sudo password:")
        terminal.child.sendline(PASSWORD)
        assert terminal.finish() == 0, terminal.text
        terminal.wait_for(r"localhost +from_wheel +unproven")

    assert imports(box, "from_wheel")
    assert zipfile.ZipFile(wheel).read("gb10_wheels/ansible.cfg") == (PROJECT / "ansible.cfg").read_bytes()


def test_as_a_collection_with_nothing_but_ansible_core(collection, lab, elsewhere, tmp_path):
    shell(f"uv venv -qp {OLDEST}/python bare; uv pip install -qp bare ansible-core==2.16.3", tmp_path, NEWEST)
    provision = examples("installing", "sh", "As a collection")[1]

    shell(provision, elsewhere("from_galaxy"), tmp_path / "bare" / "bin", **collection)

    assert imports(lab["spark"], "from_galaxy")


def test_the_sanity_checks_of_ansible_test(collection):
    installed = f"{collection['ANSIBLE_COLLECTIONS_PATH']}/ansible_collections/gb10/wheels"
    skipped = " ".join(f"--skip-test {name}" for name in NEED_THE_INTERNET)

    output = shell(f"ansible-test sanity --local --python 3.13 {skipped}", installed, NEWEST)

    assert output.count("Running sanity test") >= 15
    assert "not found" not in output


def test_ansible_doc_reads_every_plugin(collection, tmp_path):
    dump = json.loads(shell("ansible-doc --metadata-dump gb10.wheels", tmp_path, NEWEST, **collection))["all"]

    for kind, folder in (("module", "modules"), ("lookup", "lookup")):
        assert set(dump[kind]) == {f"gb10.wheels.{path.stem}" for path in PROJECT.glob(f"plugins/{folder}/*.py")}


def test_the_execution_environment_takes_the_tarball(collection, clone):
    shell(examples("installing", "sh", "For AWX")[0], clone, NEWEST)

    build = clone / "dist" / "context" / "_build"
    (wanted,) = yaml.safe_load((build / "requirements.yml").read_text())["collections"]
    assert (build / wanted["name"]).stat().st_size > 100_000


def test_the_package_and_the_collection_have_one_version():
    package = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]

    assert package["version"] == yaml.safe_load((PROJECT / "galaxy.yml").read_text())["version"]
