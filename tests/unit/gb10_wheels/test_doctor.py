"""The doctor on small venvs, which uv and pip install and the real loader loads. tests/real has the real packages."""

import json
import shlex
import sys

import pytest

import gb10_wheels
from gb10_wheels import cli
from tests.standins import gpu_packages
from tests.standins.gpu_packages import NEW_TARGETS, OLD_TARGETS, library
from tests.support.clinic import Shell, copy_pip, errors, kinds
from tests.support.manual import first_column
from tests.support.playbooks import PROJECT

ADD = "uv pip install"
FORCE = f"{ADD} --no-deps --find-links $OTHER --find-links $UV_FIND_LINKS"
TORCH = f"{ADD} torch==2.11.0 torchvision kernels"
JAX = f"{ADD} jax==0.11.1 jax-cuda13-plugin==0.11.1"
OLD_NCCL = f"{ADD} --target old nvidia-nccl-cu13==2.21.5"
SITE = "venv/lib/*/site-packages"
LOADS = "import torchvision, kernels"
ON_GPU = "import torchvision; assert 'libtorch_cuda' in open('/proc/self/maps').read()"
# By name: how it comes about, the doctor's errors, and Python that fails until it is mended.
FAULTS = {
    "a CPU build": (f"{ADD} torch==2.10.0 torchvision", ["cpu_build torch"], ON_GPU),
    "a CPU build of the same release": (f"{TORCH} && {FORCE} torch==2.11.0+cpu", ["cpu_build torch"], LOADS),
    "dead code": (
        f"{TORCH} && {FORCE} torch==2.11.0+hopper",
        ["dead_code torch"],
        "import torch; assert '+' not in torch.version",
    ),
    "another CPU": (f"{TORCH} && {FORCE} torch==2.11.0+copied", ["wrong_cpu torch"], LOADS),
    "no plugin": (f"{ADD} jax==0.11.1", ["no_plugin jax"], "import jax"),
    "a plugin of another version": (f"{JAX} && {ADD} jax==0.11.2", ["version_mismatch jax"], "import jax"),
    "a core of another version": (f"{JAX} && {FORCE} jaxlib==0.11.2", ["version_mismatch jax"], "import jax"),
    "two plugins": (
        f"{JAX} jax-cuda12-plugin",
        ["cuda_mixed jax"],
        "import jax, importlib.util as u; assert not u.find_spec('jax_12')",
    ),
    "an extension for another torch": (
        f"{TORCH} && {FORCE} torchvision==0.27.0",
        ["built_for_another torchvision"],
        LOADS,
    ),
    "an extension for another CUDA": (
        f"{TORCH} && {FORCE} torchvision==0.26.0+cu128",
        ["cuda_mixed torchvision"],
        LOADS,
    ),
    "a requirement uninstalled": (
        f"{TORCH} && uv pip uninstall nvidia-nccl-cu13",
        ["missing_requirement torch"],
        LOADS,
    ),
    "a requirement too old": (f"{TORCH} && {FORCE} nvidia-nccl-cu13==2.21.5", ["version_mismatch torch"], LOADS),
    "a library that is not declared": (f"{ADD} undeclared", ["missing_library undeclared"], "import undeclared"),
    "CUDA 12's library over CUDA 13's": (f"{TORCH} && {ADD} nvidia-nccl-cu12", ["cuda_mixed nvidia-nccl-cu13"], LOADS),
    "the same, where a package requires it": (
        f"{TORCH} && {ADD} older",
        ["cuda_mixed nvidia-nccl-cu13"],
        f"{LOADS}, importlib.metadata as m; m.version('nvidia-nccl-cu12')",
    ),
    "a library lost": (f"{TORCH} && rm {SITE}/nvidia/nccl/lib/*", ["damaged nvidia-nccl-cu13"], LOADS),
    "a library cut short": (f"{TORCH} && truncate -s 200 {SITE}/torch/lib/*", ["damaged torch"], LOADS),
    "two owners of a module": (
        f"{ADD} xgboost && {ADD} xgboost-cpu",
        ["shared_module xgboost"],
        "from xgboost import gpu",
    ),
    "another copy first": (
        f"{TORCH} && {OLD_NCCL} && export LD_LIBRARY_PATH=/kept:$PWD/old/nvidia/nccl/lib",
        ["shadowed_library nvidia-nccl-cu13"],
        f"{LOADS}, os; assert os.environ['LD_LIBRARY_PATH'] == '/kept'",
    ),
    "another copy preloaded": (
        f"{TORCH} && {OLD_NCCL} && export LD_PRELOAD=old/nvidia/nccl/lib/libnccl.so.2",
        ["shadowed_library nvidia-nccl-cu13"],
        LOADS,
    ),
    "another package first": (
        f"{TORCH} && {ADD} --target old torch==2.10.0 && export PYTHONPATH=$PWD/old",
        ["hidden_package torch"],
        "import torch; assert torch.version == '2.11.0'",
    ),
    "an old ptxas": (
        f"{ADD} triton==3.5.0",
        ["compiler_too_old triton"],
        "import triton; assert triton.version > '3.5.0'",
    ),
    "an old NVRTC": (
        f"{ADD} jitter nvidia-cuda-nvrtc==13.0.1",
        ["compiler_too_old jitter"],
        "import importlib.metadata as m; assert m.version('nvidia-cuda-nvrtc') == '13.0.88'",
    ),
    "the GPU hidden": (
        f"{JAX} && export CUDA_VISIBLE_DEVICES= JAX_PLATFORMS=cpu",
        ["gpu_hidden", "gpu_hidden jax"],
        "import os; assert not {'CUDA_VISIBLE_DEVICES', 'JAX_PLATFORMS'} & set(os.environ)",
    ),
    "three at once": (
        f"{ADD} torch==2.10.0 torchvision jax==0.11.1 xgboost && {ADD} xgboost-cpu",
        ["shared_module xgboost", "no_plugin jax", "cpu_build torch"],
        f"{ON_GPU}; import jax; from xgboost import gpu",
    ),
}


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    gpu_packages.publish(root := tmp_path_factory.mktemp("wheels"))
    (root / "uv.toml").write_text('no-index = true\nlink-mode = "copy"')
    return root


@pytest.fixture
def shell(wheels, tmp_path):
    """Its path has what a shell would misread."""
    links = {"UV_FIND_LINKS": wheels / "index", "PIP_FIND_LINKS": wheels / "index", "OTHER": wheels / "other"}
    offline = {"PIP_NO_INDEX": 1, "UV_CONFIG_FILE": wheels / "uv.toml", "UV_CACHE_DIR": wheels / "cache"}
    shell = Shell(tmp_path / "an owner's $home", **links, **offline)
    shell.paste(f"uv venv --python {sys.executable} venv")
    return shell


def python(code):
    return f"python -c {shlex.quote(code)}"


def put(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
        (folder / path).chmod(0o755)


def toolkit(shell, targets):
    put(shell.folder / "cuda", {"bin/nvcc": b"", **library("bin/ptxas", targets)})
    shell.paste("export CUDA_HOME=$PWD/cuda")


def problems(shell, arguments=""):
    """But for that of the machine that runs the tests."""
    return [finding for finding in shell.doctor(arguments) if finding["code"] != "no_compiler"]


@pytest.mark.parametrize("name", FAULTS)
def test_the_root_cause_is_found_and_the_fix_mends_it(shell, name):
    breaking, expected, work = FAULTS[name]
    shell.paste(breaking)
    assert shell.run(python(work)).returncode != 0

    findings = problems(shell)
    assert kinds(findings) == expected
    for finding in findings:
        shell.paste(finding["fix"])

    shell.paste(python(work))
    assert problems(shell) == []


def test_where_there_is_pip_the_fix_is_for_pip(shell):
    breaking, _, work = FAULTS["a CPU build of the same release"]
    copy_pip(shell.site)
    shell.paste(f"{breaking} && rm bin/uv")

    (finding,) = shell.doctor()
    shell.paste(f"{finding['fix']} && {python(work)}")

    assert shell.doctor() == []


def test_consequences_stand_under_their_cause(shell):
    shell.paste(f"{ADD} torch==2.10.0 kernels nvidia-cuda-runtime")

    status, text = shell.command("doctor")

    assert (status, text.splitlines()[1:]) == (
        1,
        [
            "GPU packages: kernels 1.0, torch 2.10.0",
            "",
            "error: torch 2.10.0 is a CPU build: it cannot use the GPU.",
            "  so: kernels 1.0 needs libtorch_cuda.so, which nothing here supplies.",
            f"  fix: uv pip install --python {shlex.quote(f'{shell.venv}/bin/python')} 'torch<=2.14.1,>=2.11'",
            "",
            "1 error. --allow-cpu accepts a CPU build.",
        ],
    )


def test_a_healthy_environment_has_no_finding_and_is_neither_run_nor_changed(shell):
    shell.paste(f"{TORCH} && {JAX} triton xgboost jitter driven nvidia-cudnn-cu13 && {python(LOADS + ', jax, jitter')}")
    (shell.site / "trap.pth").write_text("import os; os.mkdir(os.environ['VIRTUAL_ENV'] + '/ran')")
    before = shell.run("find venv -printf '%p %T@\n'").stdout

    assert problems(shell) == problems(shell, "--no-cache") == []
    assert shell.run("find venv -printf '%p %T@\n'").stdout == before


def test_without_a_gpu_package_nothing_is_an_error(shell):
    shell.set_gpus("dead_driver")
    shell.paste(f"{FORCE} plain jaxlib")

    assert (kinds(findings := shell.doctor()), errors(findings)) == (
        ["version_mismatch plain", "missing_requirement plain"],
        [],
    )


def test_a_cpu_build_can_be_accepted(shell):
    shell.paste(f"{ADD} torch==2.10.0 jax")

    assert shell.doctor("--allow-cpu torch --allow-cpu JAX") == []


def test_a_requirement_that_the_box_has_a_copy_of_is_no_error(shell):
    shell.paste(f"{TORCH} && cp -r {SITE}/nvidia/nccl/lib own && uv pip uninstall nvidia-nccl-cu13")
    shell.paste(f"export LD_LIBRARY_PATH=$PWD/own && {python(LOADS)}")

    assert (kinds(findings := shell.doctor()), errors(findings)) == (["missing_requirement torch"], [])


def test_two_owners_of_a_module_are_no_error_while_the_gpu_build_lies_on_top(shell):
    shell.paste(f"{ADD} xgboost-cpu && {ADD} xgboost && {python('from xgboost import gpu')}")

    assert (kinds(findings := shell.doctor()), errors(findings)) == (["shared_module xgboost"], [])


def test_a_cpu_twin_is_a_warning_whose_fix_brings_the_gpu_build(shell):
    shell.paste(f"{ADD} xgboost-cpu")

    (finding,) = shell.doctor()
    shell.paste(f"{finding['fix']} && {python('from xgboost import gpu')}")

    assert (kinds([finding]), errors([finding]), shell.doctor()) == (["cpu_build xgboost-cpu"], [], [])


def test_a_fix_names_a_package_once_with_its_extras(shell):
    shell.paste(f"{ADD} onnxruntime")

    (finding,) = shell.doctor()

    named = [word for word in shlex.split(finding["fix"]) if word.startswith("onnxruntime-gpu")]
    assert named == ["onnxruntime-gpu[cuda,cudnn]>=1.29"]


def test_an_rpath_comes_before_the_variable(shell):
    shell.paste(
        f"{TORCH} && {FORCE} torch==2.11.0+rpath && {OLD_NCCL} && export LD_LIBRARY_PATH=$PWD/old/nvidia/nccl/lib"
    )

    shell.paste(python(LOADS))
    assert shell.doctor() == []


@pytest.mark.parametrize(
    ("breaking", "kind", "build"),
    [
        (f"{ADD} torch==2.12.0 kernels", "built_for_another kernels", ["kernels"]),
        (f"{TORCH} && {FORCE} kernels==1.0+hopper", "dead_code kernels", []),
    ],
)
def test_what_needs_a_build_gets_a_provision_for_the_same_torch(shell, breaking, kind, build):
    shell.paste(breaking)

    (finding,) = shell.doctor()

    asked = cli.build_parser().parse_args(shlex.split(finding["fix"])[1:])
    torch = shell.run("uv pip freeze | grep ^torch==").stdout.strip()
    assert (kinds([finding]), asked.command, asked.local) == ([kind], "provision", True)
    assert (asked.packages, asked.build) == ([torch, "kernels"], build)


@pytest.mark.parametrize(("gpus", "kind"), [("dead_driver", "no_driver"), ("old_driver", "driver_too_old")])
def test_a_bad_driver_is_the_only_error(shell, gpus, kind):
    shell.paste(TORCH)
    shell.set_gpus(gpus)

    assert kinds(shell.doctor()) == [kind]


def test_the_toolkits_stub_is_not_the_driver(shell):
    put(shell.folder, library("cuda/lib64/stubs/libcuda.so.1"))
    shell.paste(f"{TORCH} && export LD_LIBRARY_PATH=$PWD/cuda/lib64/stubs")

    assert [(finding["code"], finding["fix"]) for finding in shell.doctor()] == [
        ("driver_stub", "unset LD_LIBRARY_PATH")
    ]


def test_what_compiles_at_run_time_needs_a_toolkit_that_knows_the_gpu(shell):
    shell.paste(f"{ADD} flashinfer-python && export CUDA_HOME=$PWD/cuda")
    assert kinds(problems(shell)) == ["no_toolkit flashinfer-python"]
    toolkit(shell, OLD_TARGETS)
    assert kinds(problems(shell)) == ["toolkit_too_old flashinfer-python"]
    toolkit(shell, NEW_TARGETS)
    assert problems(shell) == []


def test_a_triton_that_is_pinned_gets_the_toolkits_ptxas(shell):
    shell.paste(f"{ADD} pinning")
    toolkit(shell, NEW_TARGETS)

    (finding,) = problems(shell)
    shell.paste(finding["fix"])

    assert (shell.env["TRITON_PTXAS_PATH"], problems(shell)) == (f"{shell.folder}/cuda/bin/ptxas", [])
    assert [each["fix"] for each in problems(shell, "--gpu thor")] == ["unset TRITON_PTXAS_PATH"]


def test_a_cudnn_that_lacks_a_part_is_an_error_only_beside_another(shell):
    shell.paste(f"{TORCH} nvidia-cudnn-cu13==9.20.0.48")
    (alone,) = shell.doctor()
    put(shell.folder, library("system/libcudnn_part.so.9.22.0"))
    shell.paste("ln -s libcudnn_part.so.9.22.0 system/libcudnn_part.so.9 && export LD_LIBRARY_PATH=$PWD/system")
    (mixed,) = shell.doctor()
    shell.paste(f"{mixed['fix']} && unset LD_LIBRARY_PATH")

    assert (alone["code"], alone["severity"], mixed["severity"]) == ("missing_sublibrary", "warning", "error")
    assert shell.doctor() == []


def test_a_scan_is_not_kept_past_a_change(shell):
    shell.paste(TORCH)
    assert shell.doctor() == []
    (path := shell.site / gpu_packages.TORCH).write_bytes(
        path.read_bytes().replace(gpu_packages.LIVE, gpu_packages.DEAD)
    )

    assert kinds(shell.doctor()) == ["dead_code torch"]
    (kept,) = shell.folder.glob("cache/gb10-wheels/doctor/*")
    for damage in ("", "[]", '{"schema": 1, "facts": 1}'):
        kept.write_text(damage)
        assert kinds(shell.doctor()) == ["dead_code torch"]


def test_an_environment_is_named_in_any_way(shell):
    shell.paste(f"{ADD} jax && unset VIRTUAL_ENV")
    for named in ("", "venv", "venv/bin", "venv/bin/python3", "python", shlex.quote(str(shell.site))):
        assert kinds(shell.doctor(named)) == ["no_plugin jax"]
    shell.paste(f"mkdir -p conda/bin conda/conda-meta && mv venv/lib conda && cp {sys.executable} conda/bin/python")
    shell.paste("export CONDA_PREFIX=$PWD/conda")
    assert kinds(shell.doctor()) == ["no_plugin jax"]


def test_a_venv_whose_python_is_gone(shell):
    shell.paste(f"{TORCH} && ln -sf /gone/bin/python3.{sys.version_info.minor} venv/bin/python")

    assert kinds(shell.doctor()) == ["no_python"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nowhere", "There is no file or folder at"),
        ("cache", "is no Python environment"),
        ("gpus", "is neither a Python nor an environment"),
        ("--gpu GB11", "GB11"),
        ("--limit a", "Give one with -i"),
        ("--catalogue cache", "holds no entry"),
        (f"--machine {gpu_packages.OTHER_CPU} --prove", "nothing can be proven"),
    ],
)
def test_input_that_cannot_be_used(shell, arguments, cause, capsys):
    (shell.folder / "cache").mkdir()

    assert shell.command(f"doctor {arguments}") == (2, "")
    assert cause in capsys.readouterr().err


def test_a_proof_that_fails_is_an_error_unless_its_cause_is_known(shell):
    put(shell.folder / "own", {"kernels/package.yml": b"{}", "kernels/proof.py": b"import kernels; 1 / 0"})
    shell.paste(f"{ADD} torch==2.11.0 kernels")

    failed = {each["package"]: each for each in shell.doctor("--prove --catalogue own")}
    assert failed["torch"]["code"] == "proof_failed"
    assert "ZeroDivisionError" in failed["torch"]["consequences"][0]

    shell.paste(f"{FORCE} torch==2.10.0")
    (finding,) = shell.doctor("--prove --catalogue own")
    assert (finding["code"], sum("The proof of" in each for each in finding["consequences"])) == ("cpu_build", 2)


def test_the_function_gives_what_the_command_prints(shell):
    shell.paste(f"{ADD} torch==2.10.0")

    checkup = gb10_wheels.doctor(shell.venv, gpus="GB10")

    assert (checkup.ok, checkup.findings[0].code) == (False, "cpu_build")
    assert checkup.to_dict() == json.loads(shell.command("doctor --gpu GB10 --json")[1])


@pytest.mark.parametrize(
    ("breaking", "code"), [(f"{ADD} jax", "no_plugin"), (f"{JAX} && {ADD} jax==0.11.2", "version_mismatch")]
)
def test_verify_refuses_a_jax_that_would_use_the_cpu(shell, breaking, code):
    shell.paste(breaking)

    status, output = shell.command("verify venv --json")

    found = [finding["code"] for wheel in json.loads(output)["wheels"] for finding in errors(wheel["findings"])]
    assert (status, found) == (1, [code])


def test_each_code_in_the_manual_is_one_that_the_doctor_gives():
    files = [*PROJECT.glob("plugins/module_utils/doctor/*.py"), PROJECT / "src/gb10_wheels/checkup.py"]
    source = "".join(file.read_text() for file in files)

    assert [code for code in first_column("doctor", "code") if f'"{code}"' not in source] == []
    assert {kind.split()[0] for _, found, _ in FAULTS.values() for kind in found} <= first_column("doctor", "code")
