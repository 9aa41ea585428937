---
argument_specs:
  main:
    short_description: Leave a box with JAX computing on its GPU
    options: &options
      gb10_jax_version:
        description: The release to install or build, or C(nightly) for the newest pre-release or the branch C(main).
        type: str
        default: 0.11.1
      gb10_jax_family:
        description: Whether a build is for sm_87, 89, 90, 100, 103, 110, 120 and 121, not for the box's GPU alone.
        type: bool
        default: false
      gb10_jax_llvm:
        description: The host compiler of a build, which is the one that Bazel downloads or that version of the box's clang.
        type: str
        choices: [hermetic, "20", "21"]
        default: hermetic
      gb10_jax_external_patches:
        description: By the name of one of Bazel's external repositories, a list of patches to it.
        type: dict
        default: {}
      gb10_jax_cuda_libraries:
        description: Whether the environment gets NVIDIA's libraries from pip, or uses the toolkit and cuDNN of the box.
        type: str
        choices: [pip, system]
        default: pip
      gb10_jax_bazel:
        description: The path of a Bazel on the box that builds. Empty, Bazelisk fetches the one that the source names.
        type: str
        default: ""
      gb10_jax_bazel_sha256:
        description: The checksum that Bazelisk demands of that Bazel. The default source has a pinned one.
        type: str
        default: ""
      gb10_jax_bazelisk_url:
        description: Where Bazelisk's releases are. The download is checked against a pinned checksum.
        type: str
        default: https://github.com/bazelbuild/bazelisk/releases/download
      gb10_jax_origin:
        description: Where the wheels come from. C(auto) takes the official ones if they pass verification, and else builds.
        type: str
        choices: [auto, build, index, url]
      gb10_jax_wheels:
        description: For the origin C(url), each wheel's C(url), which may be a file on the controller, and C(sha256).
        type: list
        elements: dict
      gb10_jax_index_url:
        description: A package index that is searched first for the official wheels.
        type: str
      gb10_jax_repo:
        description: Another git repository to build from.
        type: str
      gb10_jax_ref:
        description: Another branch, tag or commit to build.
        type: str
      gb10_jax_source:
        description: A source tree or archive on the controller, to build in place of the repository.
        type: path
      gb10_jax_mirrors:
        description: Prefixes of git addresses, each with its replacement.
        type: dict
      gb10_jax_patches:
        description: Further patches to the source, in the form that M(gb10.wheels.source_patch) takes.
        type: list
        elements: dict
      gb10_jax_flags:
        description: Further arguments of C(build/build.py). They follow the recipe's, so they win.
        type: list
        elements: str
      gb10_jax_packages:
        description: Further packages, installed and locked with the wheels.
        type: list
        elements: str
      gb10_jax_disk_gb:
        description: The free disk, in GiB, that a box needs in order to be given the build.
        type: float
  recipe:
    short_description: Add JAX's recipe to a run
    options: *options
