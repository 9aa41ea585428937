"""Rules R1 to R10, on the flags that the stand-in's build.py writes for the recipe's own command."""

import dataclasses
import runpy
import subprocess
import sys

import pytest
from ansible_collections.gb10.wheels.roles.jax.files import check_flags

from tests.standins.publish import copy_tree
from tests.support.recipes import command, render

SPARK = "Linux spark-1 6.17.0-1008-nvidia #8-Ubuntu SMP aarch64"
LOCAL = "--clang_path=/usr/lib/llvm-21/bin/clang"


def bazel(*options):
    return [f"--bazel_options={option}" for option in options]


@pytest.fixture(scope="module")
def recipe():
    return render("jax")


@pytest.fixture
def configure(tmp_path, monkeypatch, recipe):
    tree = copy_tree("jax", tmp_path / "jax")
    monkeypatch.chdir(tree)
    monkeypatch.setenv("HOME", str(tmp_path))

    def run(*flags, recipe=recipe, **changes):
        monkeypatch.setattr(sys, "argv", command(recipe, "configure", flags, python_version="3.12")[1:])
        runpy.run_path(sys.argv[0])
        return dataclasses.replace(check_flags.read_build(tree), **{"uname": SPARK, "environment": {}, **changes})

    return run


def broken(build, severity="error"):
    return sorted({finding.rule for finding in check_flags.judge(build) if finding.severity == severity})


@pytest.mark.parametrize("settings", [{}, {"family": True}, {"llvm": 20}, {"llvm": 21, "family": True}])
def test_the_recipes_own_flags_pass(configure, settings):
    assert check_flags.judge(configure(recipe=render("jax", **settings))) == []


@pytest.mark.parametrize(
    ("flags", "rules"),
    [
        (bazel("--config=clang_local"), ["R1"]),
        ([LOCAL, *bazel("--crosstool_top=@bazel_tools//tools/cpp:toolchain")], ["R1"]),
        ([LOCAL, *bazel("--action_env=TF_NVCC_CLANG=0")], ["R2"]),
        ([LOCAL, *bazel("--repo_env=TF_NVCC_CLANG=0", "--action_env=TF_NVCC_CLANG=1")], ["R2"]),
        ([LOCAL, *bazel("--action_env=TF_NVCC_CLANG=0", "--repo_env=CUDA_NVCC=1")], []),
        ([LOCAL, *bazel("--repo_env=USE_HERMETIC_CC_TOOLCHAIN=1")], ["R3"]),
        (bazel("--repo_env USE_HERMETIC_CC_TOOLCHAIN=0"), ["R3"]),
        (["--build_cuda_with_clang"], ["R4"]),
        (bazel("--@local_config_cuda//:cuda_compiler=clang", "--repo_env=LLVM_VERSION=21"), ["R4"]),
        (["--build_cuda_with_clang", *bazel("--repo_env=LLVM_VERSION=22")], []),
        (bazel("--repo_env=CC=/usr/bin/gcc"), ["R5"]),
        (bazel("--action_env=CLANG_COMPILER_PATH=/usr/bin/clang"), ["R5"]),
        (bazel("--config=cuda13"), ["R7"]),
        (bazel("--config=cuda"), ["R7", "R8"]),
        (bazel("--repo_env=HERMETIC_CUDA_VERSION=13.0.2"), []),
        (["--cuda_version=12.9.1"], ["R8"]),
        (["--cuda_version=13.0"], ["R8"]),
        (["--cuda_version=13.0.88"], ["R8"]),
        (["--cudnn_version=9.20.0.48"], ["R8"]),
        (["--cuda_compute_capabilities=sm_121f"], ["R9"]),
        (["--cuda_compute_capabilities=121"], ["R9"]),
        (["--cuda_compute_capabilities=10.0,sm_121a"], []),
    ],
)
def test_rules_on_flags(configure, flags, rules):
    assert broken(configure(*flags)) == rules


def test_r2_only_warns_in_hermetic_mode(configure):
    build = configure(*bazel("--action_env=TF_NVCC_CLANG=0"))
    assert (broken(build), broken(build, "warning")) == ([], ["R2"])


@pytest.mark.parametrize(("version", "rules"), [("21.1.0", ["R4"]), ("22.0.0", [])])
def test_r4_asks_a_local_clang_for_its_version(configure, tmp_path, version, rules):
    clang = tmp_path / "clang"
    clang.write_text(f"#!/bin/sh\necho {version}\n")
    clang.chmod(0o755)
    assert broken(configure(f"--clang_path={clang}", "--build_cuda_with_clang")) == rules


def test_r5_sees_the_environment(configure):
    assert broken(configure(environment={"CXX": "g++"})) == ["R5"]


def test_r6_refuses_a_local_compiler_from_bazel_8_on(configure):
    assert broken(configure(LOCAL, bazel_version="8.7.0")) == ["R6"]
    assert broken(configure(bazel_version="8.7.0")) == []
    toolchain = bazel("--extra_toolchains=@local_config_cuda//crosstool:toolchain-linux-aarch64")
    assert broken(configure(LOCAL, *toolchain, bazel_version="8.7.0")) == []


def test_r10_reads_the_host_name_too(configure):
    assert broken(configure(uname=SPARK.replace("spark-1", "integration"))) == ["R10"]
    assert broken(configure(uname="Linux integration 6.8.0 x86_64")) == []


def test_the_home_folders_bazelrc_counts(configure, tmp_path):
    (tmp_path / ".bazelrc").write_text("build \\\n --config clang_local  # from an old guide\n")
    assert broken(configure()) == ["R1"]


def test_a_build_line_wins_over_a_later_common_line(configure, tmp_path):
    (tmp_path / ".bazelrc").write_text("common --repo_env=HERMETIC_CUDA_VERSION=12.9.1\n")
    assert broken(configure()) == []


def run_script():
    return subprocess.run([sys.executable, check_flags.__file__], capture_output=True, text=True)


def test_the_configuration_of_jax_issue_31399_is_refused_with_its_reasons(configure):
    configure(*bazel("--config=clang_local", "--action_env=TF_NVCC_CLANG=0", "--repo_env=USE_HERMETIC_CC_TOOLCHAIN=1"))
    result = run_script()
    assert result.returncode == 1
    assert [line.split(": ")[1] for line in result.stdout.splitlines()] == ["JAX rule R1", "JAX rule R2", "JAX rule R3"]
    assert "bare clang would be handed nvcc's flags" in result.stdout


@pytest.mark.parametrize(
    ("bazelrc", "message"),
    [
        ("build --config=cuda31", "Config value 'cuda31' is not defined"),
        ("build --config=a\nbuild:a --config=b\nbuild:b --config=a", "--config=a includes itself"),
        ("import %workspace%/../.bazelrc", "imports itself"),
        ("import %workspace%/absent", "No such file"),
        ("build --copt='-O3", "No closing quotation"),
    ],
)
def test_files_that_bazel_would_refuse_are_named(configure, tmp_path, bazelrc, message):
    configure()
    (tmp_path / ".bazelrc").write_text(bazelrc)
    result = run_script()
    assert (result.returncode, result.stderr) == (2, "")
    assert message in result.stdout
