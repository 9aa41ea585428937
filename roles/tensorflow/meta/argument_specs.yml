---
argument_specs:
  main:
    short_description: Leave a box with TensorFlow computing on its GPU
    options: &options
      gb10_tensorflow_pythons:
        description: More Python versions to build wheels for. They are verified and stored, not deployed.
        type: list
        elements: str
        choices: ["3.10", "3.11", "3.12", "3.13"]
        default: []
      gb10_tensorflow_extra_archs:
        description: GPU architectures to compile for besides the box's own, such as C(100).
        type: list
        elements: int
        default: []
      gb10_tensorflow_cuda_libraries:
        description: Whether the environment gets NVIDIA's libraries from pip, or uses the toolkit and cuDNN of the box.
        type: str
        choices: [pip, system]
        default: pip
      gb10_tensorflow_bazel:
        description: The path of a Bazel on the box that builds. Empty, Bazelisk fetches the one that the source names.
        type: str
        default: ""
      gb10_tensorflow_bazel_sha256:
        description: The checksum that Bazelisk demands of that Bazel.
        type: str
        default: ""
      gb10_tensorflow_bazelisk_url:
        description: Where Bazelisk's releases are. The download is checked against a pinned checksum.
        type: str
        default: https://github.com/bazelbuild/bazelisk/releases/download
      gb10_tensorflow_llvm_url:
        description: The address of the LLVM archive that TensorFlow 2.21.0 pins.
        type: str
        default: https://github.com/llvm/llvm-project/archive/909041e4802c4b9a2223ca04099f35bf1dbbd460.tar.gz
      gb10_tensorflow_llvm_sha256:
        description: The checksums that are accepted for that archive.
        type: list
        elements: str
        default:
          - 3f986184ee126677dbd77edb16d6b82c057ec869fefd7a9871979941e52e837a
          - 00b1077e029fa57e6f2d9ac24936a49acf23ebc051b04f487131116258be6248
      gb10_tensorflow_origin:
        description: Where the wheels come from. C(auto) takes the official ones if they pass verification, and else builds.
        type: str
        choices: [auto, build, index, url]
      gb10_tensorflow_wheels:
        description: For the origin C(url), each wheel's C(url), which may be a file on the controller, and C(sha256).
        type: list
        elements: dict
      gb10_tensorflow_index_url:
        description: A package index that is searched first for the official wheels.
        type: str
      gb10_tensorflow_repo:
        description: Another git repository to build from.
        type: str
      gb10_tensorflow_ref:
        description: Another branch, tag or commit to build.
        type: str
      gb10_tensorflow_source:
        description: A source tree or archive on the controller, to build in place of the repository.
        type: path
      gb10_tensorflow_mirrors:
        description: Prefixes of git addresses, each with its replacement.
        type: dict
      gb10_tensorflow_patches:
        description: Further patches to the source, in the form that M(gb10.wheels.source_patch) takes.
        type: list
        elements: dict
      gb10_tensorflow_flags:
        description: Further arguments of C(bazel build). They follow the recipe's, so they win.
        type: list
        elements: str
      gb10_tensorflow_packages:
        description: Further packages, installed and locked with the wheels.
        type: list
        elements: str
      gb10_tensorflow_disk_gb:
        description: The free disk, in GiB, that a box needs in order to be given the build.
        type: float
  recipe:
    short_description: Add TensorFlow's recipe to a run
    options: *options
