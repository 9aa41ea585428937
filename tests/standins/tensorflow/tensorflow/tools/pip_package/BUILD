load("//standin:targets.bzl", "cuda_library", "wheel")

cuda_library(name = "kernels", headers = ["@llvm-raw//:llvm.h"])

wheel(
    name = "wheel",
    file = "wheel_house/tensorflow-{version}-{python}-{python}-{platform}.whl",
    members = {"//standin:package.py": "tensorflow/__init__.py", ":kernels": "tensorflow/libtensorflow_cc.so.2"},
)
