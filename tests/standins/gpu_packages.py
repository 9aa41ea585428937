"""Tiny stand-ins for GPU packages, under the real names. Their libraries are real, so the loader fails as it would.

Each module loads its libraries when it is imported. Their GPU code is only a fatbin's header.
"""

import platform
import subprocess
import tempfile
import zipfile
from pathlib import Path

from tests.support.wheel_parts import elf, fatbin, record_line

TAG = f"py3-none-manylinux_2_17_{platform.machine()}"
OTHER_CPU = "aarch64" if platform.machine() == "x86_64" else "x86_64"
LIVE, DEAD = fatbin("sm_120"), fatbin("sm_90")
CUDART, NCCL = "nvidia/cu13/lib/libcudart.so.13", "nvidia/nccl/lib/libnccl.so.2"
CUDART_12, NVRTC = "nvidia/cuda_runtime/lib/libcudart.so.12", "nvidia/cu13/lib/libnvrtc.so.13"
# No toolkit has it, so the machine that runs the tests lacks it.
SPARSE = "nvidia/cusparselt/lib/libcusparseLt.so.0"
TORCH = "torch/lib/libtorch_cuda.so"
OLD_TARGETS, NEW_TARGETS = b"\0compute_50\0compute_120\0", b"\0compute_75\0compute_121\0compute_121a\0"


def library(path, data=b"", defines=(), needs=(), calls=(), tag="--enable-new-dtags"):
    """It looks for each of `needs`, which are paths as its own is, through a RUNPATH."""
    with tempfile.TemporaryDirectory() as folder:

        def link(name, source, *options):
            command = ["gcc", "-shared", "-fPIC", "-o", name, f"-Wl,-soname,{name}", "-xc", "-", "-xnone", *options]
            subprocess.run(command, input=source, text=True, cwd=folder, check=True)
            return Path(folder, name)

        source = f"const char data[] = {{{','.join(map(str, data + bytes(1)))}}};"
        source += "".join(f"void {name}(void) {{}}" for name in defines)
        source += "".join(f"void {name}(void); void *to{name} = {name};" for name in calls)
        run_path = ":".join(f"$ORIGIN/{'../' * path.count('/')}{Path(each).parent}" for each in needs)
        linked = [link(Path(each).name, "") for each in needs]
        options = ["-Wl,--no-as-needed", *linked, f"-Wl,{tag},-rpath,{run_path}"] if needs else []
        return {path: link(Path(path).name, source, *options).read_bytes()}


def wheel(folder, name, version, files, *requires, module="", first="", tag=TAG):
    """With `module`, importing that runs `first` and loads the libraries."""
    if module:
        loads = "".join(f"ctypes.CDLL(f'{{__path__[0]}}/../{path}')\n" for path in files if ".so" in path)
        files = {**files, f"{module}/__init__.py": f"import ctypes\nversion = {version!r}\n{first}\n{loads}".encode()}
    stem = f"{name.replace('-', '_')}-{version}"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    metadata += "".join(f"Requires-Dist: {each}\n" for each in requires)
    described = {"METADATA": metadata, "WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n"}
    files = files | {f"{stem}.dist-info/{file}": text.encode() for file, text in described.items()}
    record = "".join(record_line(path, data) for path, data in files.items()) + f"{stem}.dist-info/RECORD,,\n"
    folder.mkdir(exist_ok=True)
    with zipfile.ZipFile(folder / f"{stem}-{tag}.whl", "w") as archive:
        for path, data in (files | {f"{stem}.dist-info/RECORD": record}).items():
            archive.writestr(path, data)


def publish(root):
    """`index` stands for the index, and `other` for wheels that an owner got elsewhere."""
    for make in (_nvidia, _torch, _jax, _others):
        make(root / "index", root / "other")


def _nvidia(index, _):
    wheel(index, "nvidia-cuda-runtime", "13.0.96", library(CUDART, defines=["cuFileLike"]))
    wheel(index, "nvidia-cuda-runtime-cu12", "12.8.90", library(CUDART_12))
    wheel(index, "nvidia-cusparselt-cu13", "0.8.0", library(SPARSE))
    old = library(NCCL, defines=["ncclOld"])
    wheel(index, "nvidia-nccl-cu12", "2.21.5", old)
    wheel(index, "nvidia-nccl-cu13", "2.21.5", old)
    wheel(index, "nvidia-nccl-cu13", "2.28.9", library(NCCL, bytes(8192), defines=["ncclOld", "ncclNew"]))
    wheel(index, "nvidia-cuda-nvrtc", "13.0.1", library(NVRTC, OLD_TARGETS))
    wheel(index, "nvidia-cuda-nvrtc", "13.0.88", library(NVRTC, NEW_TARGETS))
    front = library("nvidia/cudnn/lib/libcudnn.so.9", b"\0libcudnn_part.so\0")
    wheel(index, "nvidia-cudnn-cu13", "9.20.0.48", front)
    wheel(index, "nvidia-cudnn-cu13", "9.21.0.1", front | library("nvidia/cudnn/lib/libcudnn_part.so.9"))


def _torch(index, other):
    def torch(folder, version, code, symbol, **options):
        files = library(TORCH, code, [symbol], [CUDART, NCCL], ["ncclNew"], **options)
        wheel(folder, "torch", version, files, "nvidia-cuda-runtime", "nvidia-nccl-cu13>=2.28", module="torch")

    def extension(folder, name, version, symbol, *requires, code=LIVE, cudart=CUDART):
        files = library(f"{name}/_C.abi3.so", code, needs=[TORCH, cudart], calls=[symbol])
        wheel(folder, name, version, files, *requires, module=name, first="import torch")

    older, newer = "_ZN3c105olderEv", "_ZN3c105newerEv"
    cpu = library("torch/lib/libtorch_cpu.so")
    wheel(index, "torch", "2.10.0", cpu, module="torch")
    wheel(other, "torch", "2.11.0+cpu", cpu, module="torch")
    torch(index, "2.11.0", LIVE, older)
    torch(index, "2.12.0", LIVE, newer)
    torch(other, "2.11.0+hopper", DEAD, older)
    torch(other, "2.11.0+rpath", LIVE, older, tag="--disable-new-dtags")
    wheel(other, "torch", "2.11.0+copied", {TORCH: elf(LIVE, machine=OTHER_CPU)}, module="torch")
    cpu_vision = library("torchvision/_C.abi3.so")
    wheel(index, "torchvision", "0.25.0", cpu_vision, "torch==2.10.0", module="torchvision", first="import torch")
    extension(index, "torchvision", "0.26.0", older, "torch==2.11.0")
    extension(index, "torchvision", "0.27.0", newer, "torch==2.12.0")
    extension(other, "torchvision", "0.26.0+cu128", older, "torch==2.11.0", cudart=CUDART_12)
    # It does not say which torch it is for.
    extension(index, "kernels", "1.0", older, "torch")
    extension(other, "kernels", "1.0+hopper", older, "torch", code=DEAD)


def _jax(index, _):
    plugin, core = library("jax_plugin/_solver.so", LIVE), library("jax_plugins/xla_cuda_plugin.so", LIVE)
    first = "import jaxlib, jax_plugin\nassert version == jaxlib.version == jax_plugin.version"
    for version in ("0.11.1", "0.11.2"):
        wheel(index, "jax", version, {}, f"jaxlib=={version}", module="jax", first=first)
        wheel(index, "jaxlib", version, {}, module="jaxlib")
        wheel(index, "jax-cuda13-plugin", version, plugin, f"jax-cuda13-pjrt=={version}", module="jax_plugin")
        wheel(index, "jax-cuda13-pjrt", version, core)
    wheel(index, "jax-cuda12-plugin", "0.11.1", library("jax_12/_solver.so", LIVE))


def _others(index, _):
    for version, targets in (("3.5.0", OLD_TARGETS), ("3.6.0", NEW_TARGETS)):
        wheel(index, "triton", version, library("triton/backends/nvidia/bin/ptxas", targets), module="triton")
    wheel(index, "older", "1.0", {}, "nvidia-nccl-cu12")
    driven = library("driven/_C.abi3.so", LIVE, needs=[CUDART, "libcuda.so.1"], calls=["cuInit"])
    wheel(index, "driven", "1.0", driven, "nvidia-cuda-runtime")
    wheel(index, "pinning", "1.0", {}, "triton==3.5.0")
    path = "xgboost/lib/libxgboost.so"
    wheel(index, "xgboost", "3.2.0", library(path, LIVE + bytes(8192)), module="xgboost", first="gpu = True")
    wheel(index, "xgboost-cpu", "3.2.0", library(path), module="xgboost")
    wheel(index, "onnxruntime", "1.32.0", library("onnxruntime/capi/libonnxruntime.so"), module="onnxruntime")
    wheel(index, "flashinfer-python", "0.7.8", {}, module="flashinfer")
    wheel(index, "jitter", "1.0", library("jitter/_C.abi3.so", needs=[NVRTC]), "nvidia-cuda-nvrtc", module="jitter")
    wheel(index, "undeclared", "1.0", library("undeclared/_C.abi3.so", LIVE, needs=[SPARSE]), module="undeclared")
    wheel(index, "plain", "1.0", {}, "absent", "jaxlib<0.1", module="plain", tag="py3-none-any")
