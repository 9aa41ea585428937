---
gb10_tensorflow_pythons: []
gb10_tensorflow_extra_archs: []
gb10_tensorflow_cuda_libraries: pip
gb10_tensorflow_bazel: ""
gb10_tensorflow_bazel_sha256: ""
gb10_tensorflow_bazelisk_url: https://github.com/bazelbuild/bazelisk/releases/download
gb10_tensorflow_llvm_url: https://github.com/llvm/llvm-project/archive/909041e4802c4b9a2223ca04099f35bf1dbbd460.tar.gz
# GitHub compresses that archive in either of two ways. The tag pins the first.
gb10_tensorflow_llvm_sha256:
  - 3f986184ee126677dbd77edb16d6b82c057ec869fefd7a9871979941e52e837a
  - 00b1077e029fa57e6f2d9ac24936a49acf23ebc051b04f487131116258be6248
