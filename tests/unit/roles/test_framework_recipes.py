"""The rendered recipes hold the commands that were read against upstream."""

import pytest
import yaml
from ansible_collections.gb10.wheels.plugins.module_utils.patching.api import parse_patches

from tests.support.recipes import ROLES, SAMPLES, command, flat, render, step

X86 = {"machine": "x86_64", "archs": [90, 120]}


@pytest.mark.parametrize("role", ["paddle", "tensorflow", "jax"])
def test_the_argument_spec_states_each_default(role):
    defaults = yaml.safe_load((ROLES / role / "defaults/main.yml").read_text())
    for entry in yaml.safe_load((ROLES / role / "meta/argument_specs.yml").read_text())["argument_specs"].values():
        assert {name: spec["default"] for name, spec in entry["options"].items() if "default" in spec} == defaults


@pytest.mark.parametrize(("role", "platform", "settings"), SAMPLES[:-1])
def test_every_patch_is_well_formed_and_has_a_reason(role, platform, settings):
    recipe = render(role, platform, **settings)
    patches = flat([recipe.get("patches", []), [each.get("patches", []) for each in flat(recipe["build"]["steps"])]])
    assert patches
    assert all(patch.reason for patch in parse_patches(patches))


def test_paddle_is_configured_as_the_reported_gb10_builds_were():
    configure = command(render("paddle"), "configure", python_version="3.12")
    assert configure[:6] == ["cmake", "-S", "@src@", "-B", "@src@/build", "-GNinja"]
    assert set(configure) >= {
        *("-DWITH_GPU=ON", "-DWITH_ARM=ON", "-DWITH_AVX=OFF", "-DWITH_MKL=OFF", "-DWITH_XBYAK=OFF", "-DWITH_NCCL=OFF"),
        *("-DCUDA_ARCH_NAME=Manual", "-DCUDA_ARCH_BIN=121", "-DCUDNN_ROOT=@cudnn@", "-DPY_VERSION=3.12"),
        "-DCMAKE_CUDA_FLAGS=-U__ARM_NEON -DEIGEN_DONT_VECTORIZE=1",
    }


def test_paddle_on_x86_gets_no_arm_flag():
    configure = command(render("paddle", X86), "configure")
    assert "-DCUDA_ARCH_BIN=90 120" in configure
    assert not [word for word in configure if "ARM" in word or "AVX" in word]


def test_paddle_release_names_its_version_only_for_its_own_tag():
    release = render("paddle", variant="release")
    assert (release["source"]["ref"], release["build"]["env"]["PADDLE_VERSION"]) == ("v3.3.1", "3.3.1")
    assert render("paddle", variant="release", ref="v3.3.0")["build"]["env"]["PADDLE_VERSION"] == ""


def test_tensorflow_sets_every_version_after_the_config_that_resets_it():
    words = command(render("tensorflow"), "compile", python_version="3.12")
    assert [word for word in words if word.startswith(("--config", "--repo_env"))] == [
        "--config=release_linux_base",
        "--config=linux_arm64",
        "--config=cuda_nvcc",
        "--config=cuda_wheel",
        "--repo_env=HERMETIC_CUDA_VERSION=13.0.2",
        "--repo_env=HERMETIC_CUDA_COMPUTE_CAPABILITIES=compute_121",
        "--repo_env=LOCAL_CUDNN_PATH=@cudnn@",
        "--repo_env=HERMETIC_NVSHMEM_VERSION=3.3.20",
        "--repo_env=HERMETIC_NCCL_VERSION=2.27.7",
        "--repo_env=TF_NCCL_USE_STUB=1",
        "--repo_env=WHEEL_NAME=tensorflow",
        "--repo_env=ML_WHEEL_TYPE=release",
        "--repo_env=HERMETIC_PYTHON_VERSION=3.12",
    ]


@pytest.mark.parametrize("extra", [[100, 90, 121], "100,90", "90, 100"])
def test_tensorflow_puts_the_ptx_on_the_newest_architecture(extra):
    flags = render("tensorflow", extra_archs=extra)["build"]["flags"]
    assert "--repo_env=HERMETIC_CUDA_COMPUTE_CAPABILITIES=sm_90,sm_100,compute_121" in flags


@pytest.mark.parametrize("pythons", [["3.10", "3.13"], "3.10, 3.13"])
def test_tensorflow_keeps_the_zero_of_python_3_10(pythons):
    assert render("tensorflow", pythons=pythons)["build"]["pythons"] == ["3.10", "3.13"]


def test_tensorflow_never_pairs_cuda_12_with_cuda_13():
    assert "extras" not in render("tensorflow")["run"]
    assert (render("tensorflow")["origin"], render("tensorflow", X86)["origin"]) == ("auto", "build")


@pytest.mark.parametrize("role", ["tensorflow", "jax"])
def test_bazelisk_is_downloaded_for_the_cpu_unless_the_box_has_a_bazel(role):
    arm, x86 = (render(role, platform)["build"]["downloads"]["bazelisk"] for platform in ({}, X86))
    assert arm["url"].endswith("/v1.27.0/bazelisk-linux-arm64")
    assert x86["url"].endswith("/v1.27.0/bazelisk-linux-amd64")
    assert arm["sha256"] != x86["sha256"]
    own = render(role, bazel="/opt/bazel")
    assert "bazelisk" not in own["build"]["downloads"]
    assert command(own, "fetch")[0] == "/opt/bazel"


def test_jax_builds_four_wheels_for_cuda_13():
    assert set(command(render("jax"), "compile", python_version="3.12")) >= {
        "--wheels=jax,jaxlib,jax-cuda-plugin,jax-cuda-pjrt",
        *("--python_version=3.12", "--cuda_version=13.0.0", "--cudnn_version=9.12.0"),
        "--cuda_compute_capabilities=compute_121",
        "--bazel_options=--repo_env=ML_WHEEL_TYPE=release",
        "--bazel_options=--repo_env=ML_WHEEL_VERSION_SUFFIX=+gb10",
    }


@pytest.mark.parametrize(
    ("settings", "origin"),
    [({}, "auto"), ({"family": True}, "build"), ({"llvm": 20}, "build"), ({"external_patches": {"xla": []}}, "build")],
)
def test_jax_builds_when_a_setting_asks_for_what_only_a_build_gives(settings, origin):
    assert render("jax", **settings)["origin"] == origin


def test_jax_family():
    family = "--cuda_compute_capabilities=sm_87,sm_89,sm_90,sm_100,sm_103,sm_110,sm_120,compute_121"
    assert family in render("jax", family="yes")["build"]["flags"]
    assert family not in render("jax", family="false")["build"]["flags"]


def test_jax_with_a_local_llvm():
    build = render("jax", llvm=21)["build"]
    assert {"--clang_path=/usr/lib/llvm-21/bin/clang", "--bazel_options=--copt=-D_Nonnull="} <= set(
        flat(build["flags"])
    )
    assert "clang-21" in flat(build["apt"])


@pytest.mark.parametrize(
    ("version", "requirement", "ref", "pinned"),
    [
        ("0.11.1", "jaxlib==0.11.1", "jax-v0.11.1", True),
        ("0.11.2", "jaxlib==0.11.2", "jax-v0.11.2", False),
        ("nightly", "jaxlib", "main", False),
    ],
)
def test_jax_version_chooses_wheels_and_source_alike(version, requirement, ref, pinned):
    recipe = render("jax", version=version)
    assert requirement in recipe["index"]["requirements"]
    assert recipe["index"]["prereleases"] is (version == "nightly")
    assert recipe["source"]["ref"] == ref
    assert bool(recipe["source"]["commit"]) == bool(recipe["build"]["env"]["BAZELISK_VERIFY_SHA256"]) == pinned


def test_jax_drops_the_checksum_of_bazel_with_the_pinned_ref():
    assert render("jax", ref="main")["build"]["env"]["BAZELISK_VERIFY_SHA256"] == ""


def test_jax_adds_a_users_external_patches_to_its_own():
    mine = {"name": "mine"}
    recipe = render("jax", external_patches={"xla": [mine], "cutlass_archive": [mine]})
    assert step(recipe, "patch xla") == {"name": "patch xla", "cwd": "@build@/external/xla", "patches": [mine]}
    assert [patch["name"] for patch in step(recipe, "patch cutlass_archive")["patches"]] == [
        "cutlass-set-slice",
        "mine",
    ]
    assert command(recipe, "copy external repositories")[-2:] == ["xla", "cutlass_archive"]
