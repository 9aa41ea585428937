"""Each of Paddle's patches decides from the source whether it is needed."""

import re
import subprocess
import sys

import pytest
from ansible_collections.gb10.wheels.plugins.module_utils.patching.api import apply_patches, parse_patches

from tests.standins.publish import copy_tree
from tests.support.recipes import flat, render

GENERATORS = "paddle/phi/kernels/fusion/cutlass/memory_efficient_attention"
SLEEF = "cmake/external/sleef.cmake"


@pytest.fixture
def tree(tmp_path):
    return copy_tree("paddle", tmp_path / "paddle")


def patch(tree, platform=None, **settings):
    patches = parse_patches(flat(render("paddle", platform, **settings)["patches"]))
    return {result.name: result.status for result in apply_patches(tree, patches)}


def test_all_apply_once(tree):
    first = patch(tree, variant="release", flash_attention=False)
    assert first.pop("warpctc-architectures") == "not needed"
    assert first == dict.fromkeys(
        ["fmha-generators", "warprnnt-architectures", "sleef-tlfloat", "cudnn-soname", "no-flash-attention"], "applied"
    )
    assert "applied" not in patch(tree, variant="release", flash_attention=False).values()


@pytest.mark.parametrize(
    ("name", "file", "old", "new"),
    [
        ("fmha-generators", f"{GENERATORS}/generate_kernels.py", "MAX_ARCH = 100", "MAX_ARCH = 130"),
        ("sleef-tlfloat", SLEEF, "add_library", "set(SLEEF_TAG 3.6.1)\nadd_library"),
        ("sleef-tlfloat", "third_party/sleef/CMakeLists.txt", "(?i)tlfloat", "mpfr"),
        (
            "warprnnt-architectures",
            "cmake/external/warprnnt.cmake",
            "-DBUILD",
            "-DNVCC_FLAGS_EXTRA=${NVCC_FLAGS_EXTRA} -DB",
        ),
    ],
)
def test_a_source_without_the_fault_is_left_alone(tree, name, file, old, new):
    (tree / file).write_text(re.sub(old, new, (tree / file).read_text()))
    assert patch(tree)[name] == "not needed"


@pytest.mark.parametrize("generator", ["generate_kernels.py", "generate_variable_forward_kernels.py"])
def test_the_generators_take_new_gpus_and_keep_old_ones(tree, generator):
    def generate():
        code = f"import runpy; print(runpy.run_path('{generator}')['convert_to_arch_list']('75;121'))"
        return subprocess.run(
            [sys.executable, "-c", code, "121"], cwd=tree / GENERATORS, capture_output=True, text=True
        )

    assert "AssertionError" in generate().stderr
    patch(tree)
    assert generate().stdout == "[75, 80]\n"


def test_the_warp_flags_are_forced_to_the_box_and_not_to_sm_90(tree):
    patch(tree, {"archs": [110, 121]})
    forced = '"-DNVCC_FLAGS_EXTRA=-gencode arch=compute_110,code=sm_110 -gencode arch=compute_121,code=sm_121"'
    assert forced in (tree / "cmake/external/warprnnt.cmake").read_text()


def test_only_the_block_of_flash_attention_is_turned_off(tree):
    patch(tree, flash_attention=False)
    text = (tree / "cmake/third_party.cmake").read_text()
    assert text.count("AND FALSE") == 1
    assert "if(WITH_GPU AND NOT APPLE)" in text
