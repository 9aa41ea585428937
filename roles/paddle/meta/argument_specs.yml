---
argument_specs:
  main:
    short_description: Leave a box with PaddlePaddle computing on its GPU
    options: &options
      gb10_paddle_variant:
        description: Which source to build, a pinned commit of C(develop) or the tag v3.3.1.
        type: str
        choices: [develop, release]
        default: develop
      gb10_paddle_flash_attention:
        description: Whether to compile FlashAttention, where the source offers it.
        type: bool
        default: true
      gb10_paddle_apt:
        description: apt packages that C(gb10_paddle_packages) need on every box.
        type: list
        elements: str
        default: []
      gb10_paddle_origin:
        description: Where the wheels come from. C(auto) takes the official ones if they pass verification, and else builds.
        type: str
        choices: [auto, build, index, url]
      gb10_paddle_wheels:
        description: For the origin C(url), each wheel's C(url), which may be a file on the controller, and C(sha256).
        type: list
        elements: dict
      gb10_paddle_index_url:
        description: A package index that is searched first for the official wheels.
        type: str
      gb10_paddle_repo:
        description: Another git repository to build from.
        type: str
      gb10_paddle_ref:
        description: Another branch, tag or commit to build.
        type: str
      gb10_paddle_source:
        description: A source tree or archive on the controller, to build in place of the repository.
        type: path
      gb10_paddle_mirrors:
        description: Prefixes of git addresses, each with its replacement.
        type: dict
      gb10_paddle_patches:
        description: Further patches to the source, in the form that M(gb10.wheels.source_patch) takes.
        type: list
        elements: dict
      gb10_paddle_flags:
        description: Further arguments of C(cmake). They follow the recipe's, so they win.
        type: list
        elements: str
      gb10_paddle_packages:
        description: Further packages, installed and locked with the wheels.
        type: list
        elements: str
      gb10_paddle_disk_gb:
        description: The free disk, in GiB, that a box needs in order to be given the build.
        type: float
  recipe:
    short_description: Add PaddlePaddle's recipe to a run
    options: *options
