"""Makes real tools fail, and succeed noisily, and diagnoses what they print. All addresses are this test's own."""

import http.server
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import threading
import zipfile

import pytest
from ansible_collections.gb10.wheels.plugins.module_utils.diagnosis.api import diagnose_file
from lab.software import toolkit

PROJECT = "cmake_minimum_required(VERSION 3.18)\nproject(p {})\n"
PIP = "$PYTHON -m pip --disable-pip-version-check install --target site --no-cache-dir"
UV = "uv pip install --no-config --no-cache --python $PYTHON --target site"
BACKEND = {
    "p/pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    "p/backend.py": "import subprocess\ndef build_wheel(*_, **__):\n    subprocess.check_call(['gcc', '-c', 'a.c'])\n",
    "p/a.c": "#include <gb10_absent.h>\n",
}
REPOSITORY = "git init -q r && git -C r -c user.name=t -c user.email=t@localhost commit -q --allow-empty -m m"
KERNEL = {"k.cu": "__global__ void k() {}\n"}


class StatusFromPath(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(int(self.path.split("/")[1]))

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def addresses():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), StatusFromPath) as server, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield {"SERVER": f"http://127.0.0.1:{server.server_port}", "DEAF": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        server.shutdown()


def write_wheel(folder, name, version, requires="", tag="py3-none-any"):
    with zipfile.ZipFile(folder / f"{name}-{version}-{tag}.whl", "w") as wheel:
        info = f"{name}-{version}.dist-info"
        needs = f"Requires-Dist: {requires}\n" if requires else ""
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}")
        wheel.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture
def run(tmp_path, addresses):
    def run(files, script):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        write_wheel(tmp_path, "base", "1")
        write_wheel(tmp_path, "base", "2")
        write_wheel(tmp_path, "app", "1", "base==1")
        write_wheel(tmp_path, "alien", "1", tag="py3-none-linux_s390x")
        (tmp_path / "cut-1-py3-none-any.whl").write_text("<html>")
        environment = {
            **addresses,
            "PATH": os.pathsep.join([str(toolkit() / "bin"), sysconfig.get_path("scripts"), os.environ["PATH"]]),
            "HOME": str(tmp_path),
            "LANG": "C.UTF-8",
            "PYTHON": sys.executable,
            "PIP_CONFIG_FILE": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "UV_HTTP_RETRIES": "0",
        }
        for tool in ("gcc", "g++", "cmake", "ninja", "make", "git", "uv"):
            assert shutil.which(tool, path=environment["PATH"]), f"{tool} is not installed"
        log = tmp_path / "output.log"
        with log.open("wb") as output:
            status = subprocess.call(
                ["bash", "-ec", script], cwd=tmp_path, env=environment, stdout=output, stderr=output
            )
        print(log.read_text())
        return status, diagnose_file(log)

    return run


def ninja(command):
    return {"build.ninja": f"rule r\n  command = {command}\nbuild a.o: r\n"}


# name: files, script, the best cause, part of the first error
FAILURES = {
    "unknown compile error in colour": (
        {
            **ninja("g++ -Werror=format -Wall -fdiagnostics-color=always -c error.cc"),
            "error.cc": '#warning "error: No space left on device"\nint f() { return absent; }\n',
        },
        "ninja",
        None,
        "error.cc:2:18: error:",
    ),
    "unknown link error": (
        {"a.c": "int absent(void); int main() { return absent(); }", "Makefile": "a:\n\tgcc a.c\n"},
        "make",
        None,
        "undefined reference to `absent'",
    ),
    "silent step": (ninja("false"), "ninja", None, "FAILED: "),
    "killed compiler": (
        {**ninja("g++ -B. -c a.cc"), "a.cc": "", "cc1plus": "#!/bin/sh\nkill -9 $$\n"},
        "chmod +x cc1plus; ninja",
        "out_of_memory",
        "Killed signal",
    ),
    "compiler refused memory": (
        {"a.cc": '#include <regex>\nstd::regex r{"a"};\n'},
        "ulimit -v 110000; g++ -O2 -c a.cc",
        "out_of_memory",
        "memory",
    ),
    "full disk": ({"a.c": "int a;"}, "gcc -S a.c -o - > /dev/full", "disk_full", "No space left"),
    "warning as error": ({"a.c": "void f() { int a; }"}, "gcc -Wall -Werror -c a.c", "warning_as_error", "unused"),
    "unknown cpu": ({"a.c": ""}, "gcc -march=gb99 -c a.c", "cpu_unknown", "gb99"),
    "missing library": ({"a.c": "int main() {}"}, "gcc a.c -lgb10absent", "link_library_missing", "-lgb10absent"),
    "missing tool": (ninja("gb10-absent -i"), "ninja", "command_missing", "gb10-absent: "),
    "dropped architecture": (
        KERNEL,
        "nvcc -gencode arch=compute_50,code=sm_50 -c k.cu",
        "gpu_arch_dropped",
        "nvcc fatal",
    ),
    "future architecture": (KERNEL, "nvcc -arch=sm_990 -c k.cu", "toolkit_too_old", "nvcc fatal"),
    "hopper instruction": (
        {"k.cu": '__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); }'},
        "nvcc -arch=sm_121 -cubin k.cu",
        "gpu_instruction",
        "wgmma",
    ),
    "shared memory": (
        {"k.cu": "__global__ void k(int *p) { __shared__ int s[99999]; s[*p] = 1; __syncthreads(); *p = s[p[1]]; }"},
        "nvcc -arch=sm_121 -cubin k.cu",
        "shared_memory",
        "ptxas error",
    ),
    "removed field": (
        {"k.cu": "int f(cudaDeviceProp p) { return p.clockRate; }"},
        "nvcc -c k.cu",
        "cuda_13_api",
        "k.cu(1): error",
    ),
    "moved header": (
        {"a.cc": "#include <cuda/std/utility>\n"},
        "g++ -nostdinc -I. -c a.cc",
        "cccl_moved",
        "cuda/std/utility",
    ),
    "required package after an optional one": (
        {"CMakeLists.txt": PROJECT.format("NONE") + "find_package(Optional)\nfind_package(Needed REQUIRED)\n"},
        "cmake -B b -GNinja",
        "cmake_package",
        "CMake Error at CMakeLists.txt:4",
    ),
    "empty submodule": (
        {"CMakeLists.txt": PROJECT.format("NONE") + "add_subdirectory(sub)\n"},
        "mkdir sub; cmake -B b -GNinja",
        "submodule_missing",
        "CMake Error",
    ),
    "old cmake": (
        {"CMakeLists.txt": "cmake_minimum_required(VERSION 99.1)\n"},
        "cmake -B b",
        "cmake_too_old",
        "CMake Error",
    ),
    "pip build": (BACKEND, f"{PIP} --no-index --no-build-isolation ./p", "header_missing", "gb10_absent.h"),
    "pip conflict": ({}, f"{PIP} --no-index -f . app base==2", "package_conflict", "Cannot install"),
    "pip unknown": ({}, f"{PIP} --no-index -f . base==3", "package_unknown", "Could not find a version"),
    "pip platform": ({}, f"{PIP} --no-index alien*.whl", "wheel_platform", "not a supported wheel"),
    "pip no index": ({}, f"{PIP} --retries 1 -i $DEAF base", "index_unreachable", "Could not find a version"),
    "pip hash": (
        {"r.txt": f"base==1 --hash=sha256:{'0' * 64}"},
        f"{PIP} --no-index -f . -r r.txt",
        "checksum_mismatch",
        "HASHES",
    ),
    "uv build": (BACKEND, f"{UV} --no-index ./p", "header_missing", "gb10_absent.h"),
    "uv conflict": ({}, f"{UV} --no-index -f . app base==2", "package_conflict", "No solution found"),
    "uv unknown version": ({}, f"{UV} --no-index -f . base==3", "package_unknown", "No solution found"),
    "uv unknown name": ({}, f"{UV} -i $SERVER/404 absent", "package_unknown", "No solution found"),
    "uv platform": ({}, f"{UV} --no-index -f . alien", "wheel_platform", "No solution found"),
    "uv offline": ({}, f"{UV} --offline -i $DEAF base", "package_not_cached", "No solution found"),
    "uv no index": ({}, f"{UV} -i $DEAF base", "network", "Failed to fetch"),
    "uv gone": ({}, f"{UV} --no-index $SERVER/404/base-1-py3-none-any.whl", "download_refused", "Failed to download"),
    "uv hash": (
        {"r.txt": f"base==1 --hash=sha256:{'0' * 64}"},
        f"{UV} --no-index -f . -r r.txt",
        "checksum_mismatch",
        "Failed to",
    ),
    "uv web page": ({}, f"{UV} --no-index cut*.whl", "wheel_damaged", "Failed to"),
    "git branch": ({}, f"{REPOSITORY}; git clone -b absent r c", "git_ref_missing", "Remote branch absent"),
    "git commit": ({}, f"{REPOSITORY}; git -C r fetch . {'1' * 40}", "git_ref_missing", "not our ref"),
    "git repository": ({}, "git clone $SERVER/404/r", "git_repository", "not found"),
    "git server error": ({}, "git clone $SERVER/503/r", "network", "503"),
    "git no server": ({}, "git clone $DEAF/r", "network", "unable to access"),
    "error after a mended download": (
        {"CMakeLists.txt": PROJECT.format("NONE"), "a.c": "int a = b;"},
        "git clone $DEAF/r || cmake -B b -GNinja; gcc -c a.c",
        None,
        "a.c:1:9: error:",
    ),
    "import": ({}, "$PYTHON -c 'import gb10_absent'", "module_missing", "ModuleNotFoundError"),
    "library": (
        {},
        "$PYTHON -c 'import ctypes; ctypes.CDLL(\"libcudnn_absent.so.9\")'",
        "cuda_library_missing",
        "OSError",
    ),
}

NOISY_PROJECT = {
    "CMakeLists.txt": PROJECT.format("C")
    + """
include(CheckIncludeFile)
check_include_file(gb10_absent.h HAVE_ABSENT)
find_package(Optional)
find_package(PackageHandleStandardArgs QUIET)
include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(NCCL DEFAULT_MSG NCCL_INCLUDE_DIR)
execute_process(COMMAND git describe --tags)
execute_process(COMMAND git ls-remote $ENV{SERVER}/404/cache)
execute_process(COMMAND sh -c gb10-absent)
message(WARNING "Could NOT find CUDNN: error: Connection refused")
add_library(error error.c)
target_compile_options(error PRIVATE -Wall -Werror=format -Wno-error=unused -Wfatal-errors)
""",
    "error.c": 'void f() { const char *unused = "fatal error: No space left on device"; }\n',
}
SUCCESSES = {
    "cmake and ninja": (NOISY_PROJECT, "cmake -B b -GNinja; ninja -v -C b"),
    "nvcc": (
        {"k.cu": '__global__ void k() { auto e = "CUDA error: out of memory"; }'},
        "nvcc -v -arch=sm_121 -Xptxas -v -cubin k.cu",
    ),
    "make ignoring an error": ({"Makefile": "a:\n\t-false\n"}, "make"),
    "pip with a dead extra index": ({}, f"{PIP} -v --retries 1 -i $DEAF -f . app"),
    "uv": ({}, f"{UV} -v -i $SERVER/404 -f . app"),
}


@pytest.mark.parametrize("name", FAILURES)
def test_failure(run, name):
    files, script, cause, first_error = FAILURES[name]
    status, diagnosis = run(files, script)
    assert status != 0
    assert next((found.id for found in diagnosis.causes), None) == cause
    assert first_error in diagnosis.first_error


@pytest.mark.parametrize("name", SUCCESSES)
def test_good_log_gives_nothing(run, name):
    status, diagnosis = run(*SUCCESSES[name])
    assert (status, diagnosis.causes, diagnosis.first_error) == (0, [], None)
