"""The resolver with real uv, on made packages that have the faults of the real ones."""

import json
import random
import re
import shlex
from hashlib import sha256

import pytest
from ansible_collections.gb10.wheels.plugins.module_utils.resolving import resolver

from gb10_wheels import Failure, cli, resolve
from tests.support import made
from tests.support.servers import Index
from tests.support.wheel_parts import elf

PARTS = ("cublas", "cuda-runtime", "cudnn-cu13", "cufft", "curand")
GOOD, DEAD = "sm_120", "sm_90"
WHEELS = [
    ("torch", "2.8.0", [], ""),
    ("torch", "2.10.0", [], ""),
    ("torch", "2.11.0", ["nvidia-nccl-cu13==2.28.9"], GOOD),
    ("torch", "2.14.1", ["nvidia-nccl-cu13==2.31.0", "nvidia-nvjitlink"], GOOD),
    ("torch", "2.15.0", ["triton==3.7.0"], GOOD),
    ("torch", "2.16.0", [], GOOD),
    *(("triton", version, [], GOOD) for version in ("3.7.0", "3.8.0", "3.9.0")),
    *(("nvidia-nccl-cu13", version, [], GOOD) for version in ("2.28.9", "2.30.7", "2.31.0")),
    *(("nvidia-nvjitlink", version, [], "") for version in ("13.0.88", "13.5.1")),
    ("torchvision", "0.23.0", ["torch==2.8.0"], ""),
    ("torchvision", "0.26.0", ["torch==2.11.0"], GOOD),
    ("torchvision", "0.29.2", ["torch>=2.14.0"], GOOD),
    ("torchcodec", "0.17.0", [], ""),
    ("ctranslate2", "4.9.4", [], ""),
    ("speech", "1.0", ["torch", "ctranslate2"], None),
    ("speech", "2.0", ["torch~=2.8.0", "torchvision~=0.23.0", "ctranslate2"], None),
    ("server", "1.0", ["torch==2.10.0"], None),
    ("server", "2.0", ["torch==2.14.1", "lang==2", "ffi==2"], GOOD),
    ("server", "3.0", ["torch==2.16.0"], DEAD),
    ("model", "1.0", [], None),
    ("model", "2.0", ["lang==1", "ffi==1"], None),
    *((name, version, [], None) for name in ("lang", "ffi") for version in ("1", "2")),
    ("onnxruntime", "1.32.0", [], ""),
    ("onnxruntime-gpu", "1.32.0", [], GOOD),
    ("listener", "1.0", ["onnxruntime"], None),
    ("cupy-cuda12x", "13.0", [], DEAD),
    *(("cupy-cuda13x", version, [], GOOD) for version in ("13.0", "14.0")),
    ("jax-cuda12-plugin", "0.10.2", [], GOOD),
    *(("jax-cuda13-plugin", version, [], GOOD) for version in ("0.10.2", "0.11.1")),
    ("jax", "0.11.1", [], None),
    ("jax", "0.4.25", [], None),
    ("sageattention", "1.0.6", [], None),
    ("arrays", "1.26.0", ["lang>=2"], ""),
    ("arrays", "2.0", [], ""),
    ("plots", "1.0", ["arrays"], None),
    ("plots", "2.0", ["arrays>=2"], None),
    ("bound", "1.0", ["lang<2"], ""),
    ("xgboost", "2.0", [], ""),
    ("xgboost", "3.5.0", ["lang>=2", "ffi>=2"], GOOD),
    ("paddlex", "3.4.3", [], None),
    ("hopper-only", "1.0", [], DEAD),
    ("uses-hopper", "1.0", ["hopper-only"], None),
]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    with Index(folder / "index") as index:
        for name, version, requires, gpu in WHEELS:
            index.add(made.wheel(folder, name, version, *requires, gpu=gpu))
        extra = "jax-cuda12-plugin==0.10.2; extra == 'cuda12'"
        index.add(made.wheel(folder, "jax", "0.10.2", extra, headers="Provides-Extra: cuda12\n"))
        index.add(made.wheel(folder, "only-x86", gpu="", machine="x86_64"))
        index.add(made.wheel(folder, "large", members={"large/data": random.Random(0).randbytes(1 << 20)}))
        index.add(
            made.wheel(folder, "hides-x86", members={"x/a.cpython-312-x86_64-linux-gnu.so": elf(machine="x86_64")})
        )
        index.add(made.wheel(folder, "debugger", members={"d/attach_linux_amd64.so": elf(machine="x86_64")}))
        index.ran = folder / "ran"
        telling = f"open({str(index.ran)!r}, 'w')\n"
        old = {"setup.py": telling, "old.egg-info/requires.txt": "lang<2\n\n[more]\nffi\n"}
        index.add_sdist(made.sdist(folder, "old", "0.6.2", old))
        backend = made.project("backend", dynamic=True) | {"backend.py": telling}
        index.add_sdist(made.sdist(folder, "backend", "1.0", backend))
        index.add_sdist(made.sdist(folder, "op", "1.0", {"setup.py": f"{telling}import torch", "op.cu": ""}))
        index.add_sdist(made.sdist(folder, "flash-attn", "2.8.3", {"setup.py": telling}))
        index.add_sdist(made.sdist(folder, "gsplat", "1.5.3", {"setup.py": telling}))
        index.add(made.wheel(folder, "gsplat", "1.5.3"))
        for version, python in (("1.21", "3.9"), ("1.25", "3.12")):
            about = f"Name: arrays\nVersion: {version}\nClassifier: Programming Language :: Python :: {python}\n"
            files = {"PKG-INFO": f"Metadata-Version: 2.2\n{about}", "setup.py": telling, "a.c": ""}
            index.add_sdist(made.sdist(folder, "arrays", version, files))
        _add_run_time_needs(index, folder)
        yield index
        assert not index.ran.exists()


def _add_run_time_needs(index, folder):
    for name in ("numpy", "httpx", "networkx", "pillow", "protobuf", "safetensors", "setuptools", "typing-extensions"):
        index.add(made.wheel(folder, name, "99"))
    index.add(made.wheel(folder, "opt-einsum", "3.3.0"))
    for name in ("onnx", "einops", "packaging", *(f"nvidia-{part}" for part in PARTS)):
        index.add(made.wheel(folder, name))


@pytest.fixture
def ask(index, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("UV_DEFAULT_INDEX", index.url)

    def ask(*lines, **options):
        (tmp_path / "requirements.txt").write_text("\n".join(lines))
        return resolve(**{"files": "requirements.txt", "gpus": "GB10"} | options)

    return ask


def versions(found):
    assert found.ok, found.problems
    return {each.name: each.version for each in found.packages}


def chosen(found, name):
    assert found.ok, found.problems
    return next(each for each in found.packages if each.name == name)


def test_torch_is_the_default_and_its_own_pins_beat_ours(ask):
    assert versions(ask("torch")) == {"torch": "2.14.1", "nvidia-nccl-cu13": "2.31.0", "nvidia-nvjitlink": "13.0.88"}
    assert versions(ask("torch>2.15")) == {"torch": "2.16.0"}


@pytest.mark.parametrize(
    ("lines", "packages", "words"),
    [
        (["torch==2.8.0"], ["torch"], ["is a CPU build", "requirements.txt:1 (torch==2.8.0)"]),
        (["speech"], ["ctranslate2", "torch", "torchvision"], ["speech 2.0 (torch>=2.8.0,<2.9)"]),
        (["model==2.0", "server==2.0"], ["ffi", "lang"], ["model", "server==2.0 depends on"]),
        (["torch==2.5.1+cu121", "torchvision==0.20.1+cu121"], ["torch", "torchvision"], ["requirements.txt:2"]),
        (["server==3.0"], ["server"], ["will not run on sm_121"]),
        (["only-x86", "nowhere", "lang"], ["nowhere", "only-x86"], ["only-x86 has no wheel for this box", "not found"]),
        (["uses-hopper", "hides-x86"], ["hides-x86", "hopper-only"], ["needed by uses-hopper", "code for x86_64"]),
        (["paddlepaddle==2.6.0"], ["paddlepaddle-gpu"], ["as version 3.3.1", "2.6.0"]),
        (["jax==0.4.25"], ["jax"], ["older than its support"]),
        (["arrays==1.21", "lang==1"], ["arrays", "lang"], ["older than Python 3.12", "requirements.txt:2"]),
    ],
)
def test_all_obstacles_are_told_at_once_and_pasting_the_fixes_works(ask, capsys, lines, packages, words):
    found = ask(*lines)

    assert sorted(problem.package for problem in found.problems) == packages
    for word in words:
        assert word in " ".join(problem.cause for problem in found.problems)
    pasted = [re.search(r"--(override|allow-cpu) ('[^']*'|[^ ]*[^ .])", each.fix)[0] for each in found.problems]
    if len(pasted) > 1:
        assert found.notes[-1].endswith(f"add: {' '.join(pasted)}")
    status = cli.main(["resolve", "-r", "requirements.txt", "--gpu", "GB10", *shlex.split(" ".join(pasted))])
    assert status == 0, capsys.readouterr().out


def test_an_unpinned_package_retreats_to_what_works_and_says_so(ask):
    found = ask("server")
    assert (versions(found)["server"], versions(found)["torch"]) == ("2.0", "2.14.1")
    assert "server 3.0 is refused" in chosen(found, "server").note


@pytest.mark.parametrize("lines", [["model", "server"], ["server", "model"]])
def test_a_conflict_never_ends_in_a_cpu_torch(ask, lines):
    found = ask(*lines)
    assert (chosen(found, "torch").verdict, versions(found)["model"]) == ("native", "1.0")
    assert "retreat from 2.0" in chosen(found, "model").note


def test_an_override_does_not_part_an_extension_from_its_torch(ask):
    assert versions(ask("torchvision", overrides="torch==2.11.0"))["torchvision"] == "0.26.0"
    assert versions(ask("torchvision==0.26.0", overrides="torch>=2.11"))["torch"] == "2.11.0"


def test_an_override_does_not_part_torch_from_its_triton(ask):
    assert versions(ask("torch==2.15.0", overrides="triton>=3.5"))["triton"] == "3.7.0"


def test_an_override_of_ones_own_pin_keeps_the_bounds_of_others(ask):
    found = ask("plots", "arrays==1.21", "bound", "lang==1", overrides=["arrays~=1.26.0", "lang==2"])
    assert versions(found)["plots"] == "1.0"
    assert "lang<2, which is overridden" in chosen(found, "bound").note


def test_a_frozen_environment_moves_only_the_pins_that_it_must(ask, monkeypatch):
    monkeypatch.setattr(resolver, "FROZEN", 3)
    lines = ["xgboost==2.0", "lang==1", "ffi==1", "plots==1.0"]

    overrides = [problem.override for problem in ask(*lines).problems]

    assert overrides == ["xgboost>=3.1.3", "lang==2", "ffi==2"]
    assert versions(ask(*lines, overrides=overrides))["plots"] == "1.0"


def test_a_build_for_want_of_a_wheel_names_the_release_that_has_one(ask):
    assert "1.26.0 has one" in chosen(ask("arrays==1.25"), "arrays").note
    assert chosen(ask("arrays==1.21", build="arrays"), "arrays").action == "build"


@pytest.mark.parametrize("line", ["sageattention", "sageattention>=2"])
def test_an_old_release_is_not_taken_for_the_one_in_git(ask, line):
    assert "To build 2.2.0, add --build sageattention." in ask(line).problems[0].fix


def test_there_is_one_onnxruntime(ask):
    assert "onnxruntime" not in versions(both := ask("listener", "onnxruntime-gpu"))
    assert "stands for onnxruntime" in chosen(both, "onnxruntime-gpu").note
    assert "onnxruntime" in versions(alone := ask("listener"))
    assert "For the GPU, add onnxruntime-gpu" in alone.notes[0]


def test_cuda_12_is_replaced_openly(ask):
    found = ask(
        "cupy-cuda12x<14", "jax[cuda12]==0.10.2", "nvidia-cublas-cu12==12.1", "torch; platform_machine=='x86_64'"
    )

    assert {name: version for name, version in versions(found).items() if "cu" in name} == {
        "cupy-cuda13x": "13.0",
        "jax-cuda13-plugin": "0.10.2",
    }
    assert "stands for jax-cuda12-plugin" in chosen(found, "jax-cuda13-plugin").note
    for words in ("1: cupy-cuda12x is replaced", "3: nvidia-cublas-cu12 is left out", "4: its marker leaves out torch"):
        assert words in " ".join(found.notes)


def test_jax_gets_its_plugin_unless_the_cpu_is_allowed(ask):
    assert versions(ask("jax"))["jax-cuda13-plugin"] == "0.11.1"
    assert versions(ask("jax", allow_cpu="jax")) == {"jax": "0.11.1"}


def test_a_package_is_not_said_to_be_added_for_one_that_it_brought(ask):
    found = ask("torchcodec", overrides="torch==2.15.0")

    assert "triton" in versions(found)
    assert chosen(found, "torch").note == "It is added for torchcodec."


def test_an_undeclared_framework_gets_our_recipe(ask):
    paddle = chosen(ask("paddlex"), "paddlepaddle-gpu")
    assert (paddle.action, paddle.order.recipe) == ("build", "paddle")


def test_sources_are_read_and_never_run(ask, index):
    found = ask("old[more]", "backend", "op", "flash-attn", "gsplat")

    built = {each.name: dict(each.order.against) for each in found.packages if each.action == "build"}
    torch = {"torch": "2.14.1"}
    assert built == {"old": {}, "backend": {}, "op": torch, "flash-attn": torch, "gsplat": torch}
    assert (versions(found)["lang"], versions(found)["ffi"]) == ("1", "2")
    assert not index.ran.exists()


def test_packages_by_address_and_path(ask, index, tmp_path):
    commit = made.repository(
        tmp_path / "repo", {f"sub/{k}": v for k, v in made.project("cloned", "2", "ffi<2").items()}
    )
    made.tree(tmp_path / "here", {"setup.py": f"open({str(index.ran)!r}, 'w'); setup(name='here', version=V)"})
    by_address = f"{index.url}lang/lang-1-py3-none-any.whl"
    colleague = made.wheel(tmp_path / "dist", "colleague", "1.0", f"lang @ {by_address}", gpu=GOOD)

    found = ask(f"git+file://{tmp_path}/repo#subdirectory=sub", "-e ./here", f"dist/{colleague.name}")

    actions = {each.name: each.action for each in found.packages}
    assert actions == {"cloned": "build", "here": "build", "colleague": "file", "lang": "file", "ffi": "index"}
    assert (chosen(found, "cloned").order.revision, chosen(found, "colleague").verdict) == (commit, "native")


def test_a_wheel_for_another_cpu_is_refused(ask, tmp_path):
    (problem,) = ask(str(made.wheel(tmp_path, "theirs", gpu=GOOD, machine="x86_64"))).problems
    assert "not for Linux with glibc on aarch64" in problem.cause


def test_helpers_for_other_cpus_are_no_fault(ask):
    assert versions(ask("debugger")) == {"debugger": "1.0"}


def test_hashes_are_enforced(ask, index):
    right = sha256((index.folder / "lang/lang-1-py3-none-any.whl").read_bytes()).hexdigest()
    assert ask(f"lang==1 \\\n --hash=sha256:{'0' * 64} \\\n --hash=sha256:{right}").ok
    assert "one of its hashes" in ask(f"lang==1 --hash=sha256:{'0' * 64}").problems[0].cause


def test_a_wheel_is_judged_once_and_pure_python_is_not_downloaded(ask, index):
    before = index.downloads("torch")
    for lines in (["torch", "large"], ["torch", "large", "lang"]):
        assert ask(*lines).ok
    assert (index.downloads("torch") - before, index.downloads("large")) == (1, 0)


def test_another_index_is_used_and_judged(ask, tmp_path):
    with Index(tmp_path / "other") as other:
        other.add(made.wheel(tmp_path, "torch", "2.10.0+cu130", gpu=GOOD))
        other.add(made.wheel(tmp_path, "torch", "2.5.1+cpu", gpu=""))
        other.add(made.wheel(tmp_path, "lang", "0.1"))
        line = f"--extra-index-url {other.url}"

        found = ask(line, "torch==2.10.0+cu130")
        assert chosen(found, "torch").package.url.startswith(other.url)
        assert found.notes == (f"{other.url} supplies torch.",)
        assert f"from {other.url} is a CPU build" in ask(line, "torch==2.5.1").problems[0].cause
        assert versions(ask(line, "torch==2.5.1", overrides="torch>=2.11"))["torch"] == "2.14.1"

        (tmp_path / "pyproject.toml").write_text(f"""
            [project]
            name = "app"
            dependencies = ["torch", "lang"]
            [tool.uv]
            sources.torch = [{{index = "cu130", marker = "platform_machine == 'aarch64'"}}]
            index = [{{name = "cu130", url = "{other.url}", explicit = true}}]
        """)
        assert versions(ask(files="pyproject.toml")) == {"torch": "2.10.0+cu130", "lang": "2"}


def test_an_entry_of_ones_own_replaces_ours(ask, tmp_path):
    made.tree(tmp_path, {"mine/torch/package.yml": 'default: "2.11.0"'})
    assert versions(ask("torch", catalogue="mine"))["torch"] == "2.11.0"


def test_an_index_that_is_down_is_no_obstacle_of_the_requirements(ask, tmp_path):
    with Index(tmp_path / "gone") as gone:
        pass
    with pytest.raises(Failure, match=f"name the index {gone.url}"):
        ask(f"--index-url {gone.url}", "lang")


def test_the_command(ask, capsys):
    assert cli.main(["resolve", "torch==2.8.0", "--gpu", "GB10", "--json"]) == 1
    answer = json.loads(capsys.readouterr().out)
    assert (answer["ok"], answer["problems"][0]["override"]) == (False, "torch>=2.11")
    assert set(answer["packages"][0]) == {"name", "version", "action", "verdict", "note"}
    assert cli.main(["resolve", "-r", "absent.txt", "--gpu", "GB10"]) == 2
