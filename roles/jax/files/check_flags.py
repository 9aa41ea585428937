"""Refuses a JAX build whose Bazel flags cannot give CUDA 13 wheels. Run it in the source, after --configure_only.

It judges the effective flags: each --config is expanded where it stands, and the last value wins.
"""

import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

# A line for an earlier command is applied first, wherever it stands.
COMMANDS = ("always", "common", "build")
CUDA_CROSSTOOL = "local_config_cuda//crosstool"
CUDA_COMPILER = "@local_config_cuda//:cuda_compiler"
RESOLUTION = "incompatible_enable_cc_toolchain_resolution"
CUDA = "HERMETIC_CUDA_VERSION"
CUDNN = "HERMETIC_CUDNN_VERSION"
CAPABILITIES = "HERMETIC_CUDA_COMPUTE_CAPABILITIES"
HERMETIC_CLANG = 18
FIRST_CLANG_FOR_CUDA_13 = 22

Sections = Mapping[tuple[str, str], list[str]]


class Unusable(Exception):
    """Bazel itself would refuse these files."""


@dataclass(frozen=True)
class Flag:
    name: str
    value: str
    config: str  # The outermost --config that it came from, if any.


@dataclass(frozen=True)
class Finding:
    rule: str
    cause: str
    fix: str
    severity: str = "error"


def rc_lines(path: Path, workspace: Path, importers: tuple[Path, ...] = ()) -> Iterator[list[str]]:
    if path.resolve() in importers:
        raise Unusable(f"{path} imports itself")
    for line in path.read_text().replace("\\\n", "").splitlines():
        try:
            words = shlex.split(line, comments=True)
        except ValueError as error:
            raise Unusable(f"{path}: {error}: {line}") from error
        if len(words) == 2 and words[0] in ("import", "try-import"):
            imported = workspace / words[1].replace("%workspace%", str(workspace))
            if words[0] == "import" or imported.exists():
                yield from rc_lines(imported, workspace, (*importers, path.resolve()))
        elif words:
            yield words


def expand(sections: Sections, configs: tuple[str, ...] = ()) -> Iterator[Flag]:
    """The flags of the innermost of `configs`, or of the whole build."""
    keys = [(command, configs[-1] if configs else "") for command in COMMANDS]
    if configs and configs[-1] in configs[:-1]:
        raise Unusable(f"--config={configs[-1]} includes itself")
    if configs and not any(key in sections for key in keys):
        raise Unusable(f"Config value '{configs[-1]}' is not defined in any .rc file")
    words = [word for key in keys for word in sections.get(key, [])]
    for word, following in zip(words, [*words[1:], "-"], strict=False):
        if not word.startswith("--"):
            continue
        name, equals, value = word[2:].partition("=")
        if not equals:
            name, value = (name[2:], "false") if name.startswith("no") else (name, "true")
            value = value if following.startswith("-") else following
        yield Flag(name, value, configs[0] if configs else "")
        if name == "config":
            yield from expand(sections, (*configs, value))
        elif name == "enable_platform_specific_config" and any((each, "linux") in sections for each in COMMANDS):
            yield from expand(sections, (*configs, "linux"))


def effective_flags(workspace: Path, rc_files: list[Path]) -> list[Flag]:
    sections: dict[tuple[str, str], list[str]] = defaultdict(list)
    for path in rc_files:
        for head, *words in rc_lines(path, workspace):
            command, _, config = head.partition(":")
            sections[command, config] += words
    return list(expand(dict(sections)))


@dataclass(frozen=True)
class Build:
    flags: list[Flag]
    environment: Mapping[str, str]
    bazel_version: str
    uname: str

    def values(self, name: str) -> list[str]:
        return [flag.value for flag in self.flags if flag.name == name]

    def last(self, name: str, default: str = "") -> str:
        return [default, *self.values(name)][-1]

    def assignments(self, variable: str) -> list[Flag]:
        """Weakest first: repository rules see --action_env, and --repo_env over it."""
        return [
            flag
            for name in ("action_env", "repo_env")
            for flag in self.flags
            if flag.name == name and flag.value.startswith(f"{variable}=")
        ]

    def variable(self, name: str, default: str = "") -> str:
        assigned = [flag.value.partition("=")[2] for flag in self.assignments(name)]
        return [self.environment.get(name, default), *assigned][-1]

    @property
    def local(self) -> bool:
        """Whether the box's own compiler is used, as --config=clang_local asks."""
        return "clang_local" in self.values("config") or self.last(RESOLUTION).lower() in ("false", "no", "0")

    @property
    def nvcc(self) -> bool:
        return self.last(CUDA_COMPILER, "nvcc") == "nvcc"


def crosstool_is_named(build: Build) -> Iterator[Finding]:
    if build.local and build.nvcc and CUDA_CROSSTOOL not in build.last("crosstool_top"):
        yield Finding(
            "R1",
            "clang_local is on without the CUDA crosstool, so bare clang would be handed nvcc's flags.",
            "Drop --config=clang_local. For a local compiler, set gb10_jax_llvm.",
        )


def crosstool_wraps_nvcc(build: Build) -> Iterator[Finding]:
    if build.nvcc and "1" not in (build.variable("TF_NVCC_CLANG"), build.variable("CUDA_NVCC")):
        yield Finding(
            "R2",
            "cuda_compiler is nvcc but TF_NVCC_CLANG is not 1, so a local crosstool would run clang in nvcc's place.",
            "Do not set TF_NVCC_CLANG.",
            "error" if build.local else "warning",
        )


def one_toolchain_mode(build: Build) -> Iterator[Finding]:
    hermetic = build.variable("USE_HERMETIC_CC_TOOLCHAIN", "1")
    if build.local == (hermetic == "1"):
        yield Finding(
            "R3",
            f"USE_HERMETIC_CC_TOOLCHAIN is {hermetic} while clang_local is {'on' if build.local else 'off'}, "
            "so the toolchain is half hermetic.",
            "Do not set USE_HERMETIC_CC_TOOLCHAIN. Choose the toolchain with gb10_jax_llvm.",
        )


def clang_major(build: Build) -> int:
    if not build.local:
        return int(build.variable("LLVM_VERSION").partition(".")[0] or HERMETIC_CLANG)
    clang = build.variable("CLANG_CUDA_COMPILER_PATH") or build.variable("CC") or "clang"
    version = subprocess.run([clang, "-dumpversion"], capture_output=True, text=True, check=True).stdout
    return int(version.partition(".")[0])


def device_compiler_knows_cuda_13(build: Build) -> Iterator[Finding]:
    if not build.nvcc and (major := clang_major(build)) < FIRST_CLANG_FOR_CUDA_13:
        yield Finding(
            "R4",
            f"clang {major} would compile the device code, and CUDA 13 needs clang {FIRST_CLANG_FOR_CUDA_13} for that.",
            "Drop --build_cuda_with_clang and cuda_compiler=clang, so that nvcc compiles it.",
        )


def no_compiler_in_hermetic_mode(build: Build) -> Iterator[Finding]:
    named = [name for name in ("CC", "CXX", "BAZEL_COMPILER", "CLANG_COMPILER_PATH") if build.variable(name)]
    if named and not build.local:
        yield Finding(
            "R5",
            f"The hermetic toolchain is on, but another compiler is named by {', '.join(named)}.",
            "Do not set these. For a local compiler, set gb10_jax_llvm.",
        )


def bazel_reads_crosstool(build: Build) -> Iterator[Finding]:
    major = re.match(r"\d+", build.bazel_version)
    if build.local and major and int(major[0]) >= 8:
        registered = any(CUDA_CROSSTOOL in value for value in build.values("extra_toolchains"))
        yield Finding(
            "R6",
            f"This source takes Bazel {build.bazel_version}, which ignores the --crosstool_top of a local compiler.",
            "Set gb10_jax_llvm to hermetic, or build JAX 0.11.1.",
            "warning" if registered else "error",
        )


def no_config_resets_a_choice(build: Build) -> Iterator[Finding]:
    for variable in (CUDA, CUDNN, CAPABILITIES):
        assignments = build.assignments(variable)
        chosen = [flag for flag in assignments if not flag.config]
        if chosen and chosen[-1].value != assignments[-1].value:
            final = assignments[-1]
            yield Finding(
                "R7",
                f"--config={final.config} comes later than {chosen[-1].value}, and resets it to {final.value}.",
                f"Drop --config={final.config}: build.py adds the CUDA configuration itself.",
            )


def versions_are_cuda_13_releases(build: Build) -> Iterator[Finding]:
    cuda, cudnn = build.variable(CUDA), build.variable(CUDNN)
    # A release's third part is one digit. 13.0.88 is the version of its nvcc.
    if not re.fullmatch(r"13\.\d+\.\d", cuda):
        yield Finding("R8", f"'{cuda}' is not a release of CUDA 13.", "Use a release such as --cuda_version=13.0.2.")
    if not re.fullmatch(r"\d+\.\d+\.\d", cudnn) and not build.variable("LOCAL_CUDNN_PATH"):
        yield Finding("R8", f"'{cudnn}' is not a release of cuDNN.", "Use a release such as --cudnn_version=9.12.0.")


def architectures_are_well_formed(build: Build) -> Iterator[Finding]:
    for name in build.variable(CAPABILITIES).split(","):
        if not re.fullmatch(r"(sm|compute)_\d{2,3}a?|\d{1,2}\.\d", name):
            yield Finding(
                "R9",
                f"'{name}' is not an architecture that JAX's toolchain rules accept.",
                "Write sm_121 for machine code, or compute_121 for machine code and PTX.",
            )


def box_is_not_taken_for_a_jetson(build: Build) -> Iterator[Finding]:
    if "aarch64" in build.uname and "tegra" in build.uname:
        yield Finding(
            "R10",
            f"'tegra' in '{build.uname}' makes Bazel ask for Jetson archives, which CUDA 13 does not have.",
            "Build on a box that has it in neither its host name nor its kernel's name.",
        )


RULES = (
    crosstool_is_named,
    crosstool_wraps_nvcc,
    one_toolchain_mode,
    device_compiler_knows_cuda_13,
    no_compiler_in_hermetic_mode,
    bazel_reads_crosstool,
    no_config_resets_a_choice,
    versions_are_cuda_13_releases,
    architectures_are_well_formed,
    box_is_not_taken_for_a_jetson,
)


def judge(build: Build) -> list[Finding]:
    return [finding for rule in RULES for finding in rule(build)]


def read_build(workspace: Path) -> Build:
    rc_files = [Path("/etc/bazel.bazelrc"), workspace / ".bazelrc", Path.home() / ".bazelrc"]
    version_file = workspace / ".bazelversion"
    return Build(
        flags=effective_flags(workspace, [path for path in rc_files if path.exists()]),
        environment=os.environ,
        bazel_version=version_file.read_text().strip() if version_file.exists() else "",
        uname=" ".join(os.uname()),
    )


def main() -> int:
    try:
        findings = judge(read_build(Path.cwd()))
    except (Unusable, OSError, ValueError, subprocess.CalledProcessError) as error:
        print(f"error: JAX's Bazel flags cannot be judged: {error}")
        return 2
    for finding in findings:
        print(f"{finding.severity}: JAX rule {finding.rule}: {finding.cause} Fix: {finding.fix}")
    return int(any(finding.severity == "error" for finding in findings))


if __name__ == "__main__":
    sys.exit(main())
