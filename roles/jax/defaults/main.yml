---
gb10_jax_version: 0.11.1
gb10_jax_cuda_libraries: pip
gb10_jax_family: false
gb10_jax_llvm: hermetic
gb10_jax_external_patches: {}
gb10_jax_bazel: ""
gb10_jax_bazel_sha256: ""
gb10_jax_bazelisk_url: https://github.com/bazelbuild/bazelisk/releases/download
