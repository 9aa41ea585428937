"""Failures that any native build can have. These are the widest signatures, so they come last."""

from ..signature import Signature

SIGNATURES = (
    Signature(
        "x86_only",
        (
            r"unrecognized command.line option .-m(?:64|32|sse|ssse|avx|fma|f16c|bmi|popcnt|aes|pclmul|fpmath)",
            r"unsupported option .-m(?:sse|ssse|avx|fma|f16c)\S* for target",
            r"\b(?:[a-z]mm|x86)intrin\.h.?:? (?:No such file|file not found)",
            r"\bcpuid\.h.?:? (?:No such file|file not found)",
            r"This header is only meant to be used on x86",
            r"unknown (?:value|architecture) .(?:x86-64|haswell|skylake|nocona|core2)",
        ),
        "The build uses x86 flags or headers on another CPU.",
        "Turn on the project's Arm option in `gb10_<recipe>_flags` (`-DWITH_ARM=ON` for Paddle), and its AVX and MKL "
        "options off.",
    ),
    Signature(
        "cpu_unknown",
        (
            r"error: (?:unknown|bad) value .{1,60} for .-m(?:cpu|arch|tune)",
            r"invalid feature modifier .{1,100}-m(?:cpu|arch)",
            r"unsupported argument .{1,60} to option .-m(?:cpu|arch|tune)",
            r"selected processor does not support",
        ),
        "The compiler does not know the CPU that the flags name, or the code needs a feature that they leave out.",
        "Name an architecture such as `-march=armv8.2-a+fp16+dotprod` in `gb10_<recipe>_flags`. GCC 13 does not know "
        "the GB10's cores.",
    ),
    Signature(
        "wrong_cpu_binary",
        (
            r"[Ee]xec format error",
            r"file in wrong format",
            r"is incompatible with (?:aarch64|elf)",
            r"wrong ELF class",
            r"Relocations in generic ELF",
        ),
        "A program or library was made for another CPU.",
        "Find what downloads it, and turn that part off or build it from source, through `gb10_<recipe>_flags`.",
    ),
    Signature(
        "link_range",
        (r"relocation truncated to fit", r"relocation R_\w+ out of range"),
        "A library grew too large for its code to reach all of it.",
        "Build for fewer `gb10_cuda_archs`, without debug information, or with `-Xfatbin=-compress-all`.",
    ),
    Signature(
        "compiler_crash",
        (
            r"internal compiler error",
            r"died due to signal (?:11|6)\b",
            r"frontend command failed (?:due to signal|with exit code 139)",
            r"Segmentation fault signal terminated program",
        ),
        "The compiler crashed.",
        "Run again with a lower `gb10_max_jobs`. If the same file fails, turn its feature off in "
        "`gb10_<recipe>_flags`, or try another toolkit.",
    ),
    Signature(
        "warning_as_error",
        (r"error: .{0,1000}\[-Werror[=,\]]",),
        "The project treats warnings as errors, and this compiler has a warning that its authors did not see.",
        "Add `-Wno-error` to the compiler's flags, through `gb10_<recipe>_flags`.",
    ),
    Signature(
        "missing_include",
        (
            r"error: .(?:std::)?u?int(?:8|16|32|64|ptr)_t. (?:does not name a type|has not been declared"
            r"|was not declared|in namespace .std. does not name|is not a member)",
        ),
        "The source relies on `<cstdint>` without including it, which GCC 13 and newer reject.",
        "Add the include through `gb10_<recipe>_patches`, or `-include cstdint` to the C++ flags.",
    ),
    Signature(
        "python_headers",
        (
            r"\b(?:Python|pyconfig)\.h.?:? (?:No such file|file not found)",
            r"Could NOT find Python\w* \(missing:.{0,80}(?:INCLUDE|Development|LIBRARIES)",
        ),
        "Python's headers are not installed.",
        "Add `python3-dev`, or the one for `gb10_python`, to the recipe's `build.apt`.",
    ),
    Signature(
        "cmake_4",
        (r"Compatibility with CMake < 3\.5 has been removed",),
        "CMake 4 refuses a project that asks for a version before 3.5.",
        "Use CMake 3, or set `CMAKE_POLICY_VERSION_MINIMUM=3.5` in the recipe's `build.env`.",
    ),
    Signature(
        "cmake_too_old",
        (r"CMake (?P<version>[\d.]+) or higher is required",),
        "The project needs CMake {version} or newer.",
        "Add `cmake>={version}` to the recipe's `build.pip`.",
    ),
    Signature(
        "stale_build_folder",
        (r"is different than the directory", r"[Dd]oes not match the (?:generator used previously|source )"),
        "The build folder was configured for another source or generator.",
        "Delete the source and the build folder together, and build again.",
    ),
    Signature(
        "cmake_package",
        (
            r"^Could NOT find (?P<name>[\w+-]+)",
            r"^Could not find a package configuration file provided by .(?P<name>[\w+-]+)",
        ),
        "CMake did not find {name}, which the project requires.",
        "Add its `-dev` package to the recipe's `build.apt`, or turn the feature off in `gb10_<recipe>_flags`.",
    ),
    Signature(
        "compiler_missing",
        (
            r"No CMAKE_(?:C|CXX|Fortran)_COMPILER could be found",
            r"CMake was unable to find a build program",
            r"cannot execute .cc1(?:plus)?.",
            r"no acceptable C compiler found",
            r"Cannot find gcc or CC",
        ),
        "A compiler or build tool is not installed.",
        "Add `build-essential`, `ninja-build` or `gfortran` to the recipe's `build.apt`.",
    ),
    Signature(
        "libstdcxx_missing",
        (
            r"fatal error: .(?:c(?:std\w+|math|string|assert)"
            r"|iostream|string|vector|memory|algorithm|new|limits|utility|type_traits). file not found",
            r"(?:cannot find|unable to find library) -lstdc\+\+",
        ),
        "clang chose a GCC installation that has no C++ library.",
        "Install `libstdc++-N-dev` for the highest N under `/usr/lib/gcc`, or use the hermetic toolchain.",
    ),
    Signature(
        "header_missing",
        (
            r"fatal error: (?P<name>[\w./+-]{1,200}): No such file or directory",
            r"fatal error: .(?P<name>[\w./+-]{1,200}). file not found",
            r"error: cannot open source file .(?P<name>[\w./+-]{1,200})",
        ),
        "The compiler did not find {name}.",
        "Add its `-dev` package to the recipe's `build.apt`. If the project brings the file itself, check its "
        "submodules.",
    ),
    Signature(
        "link_library_missing",
        (r"(?:cannot find|unable to find library) -l(?P<name>[\w+.-]{1,80})",),
        "The linker did not find lib{name}.",
        "Add its `-dev` package to the recipe's `build.apt`, or its folder with `-L`.",
    ),
    Signature(
        "submodule_missing",
        (r"does not contain a CMakeLists\.txt file",),
        "A folder of the source is empty, most likely a submodule that was not fetched.",
        "Check the recipe's `source.submodules` and `source.skip_submodules`. GitHub's archives hold no submodules.",
    ),
    Signature(
        "patch_rejected",
        (
            r"^Hunk #\d+ FAILED",
            r"patch does not apply",
            r"Reversed \(or previously applied\) patch detected",
            r"Cannot apply patch",
        ),
        "One of the project's own patches does not fit its target.",
        "Delete the source and the build folder together, and check that `gb10_<recipe>_patches` leaves those lines "
        "alone.",
        passing=True,
    ),
    Signature(
        "command_missing",
        (
            r"(?:^|[ /])(?P<name>[\w+.-]{1,60}): command not found$",
            r"sh: \d+: (?P<name>[\w+./-]{1,200}): not found$",
            r"env: .?(?P<name>\b[\w+.-]{1,60}).?: No such file or directory",
            r"make(?:\[\d+\])?: (?P<name>[\w+.-]{1,60}): (?:No such file or directory|Command not found)",
            r"execvp\((?P<name>[\w+./-]{1,300}), \.\.\.\).: No such file",
            r"error: command .(?P<name>[\w+./-]{1,200}). failed: No such file",
        ),
        "The program {name} is not installed, or not on the step's PATH.",
        "Add its package to the recipe's `build.apt` or `build.pip`.",
        passing=True,
    ),
    Signature(
        "module_missing",
        (r"(?:Error|python[\d.]*): No module named .?(?P<name>\b[\w.]{1,100})",),
        "The Python module {name} is not installed.",
        "Add its package to the recipe's `build.pip` for a build, or else to `gb10_<recipe>_packages`.",
        passing=True,
    ),
    Signature(
        "permission_denied",
        (r"[:\](] ?Permission denied",),
        "The account may not read, write or run a file.",
        "Check the owner and mode of the path that the line names, and that `gb10_root` is not mounted `noexec`.",
        passing=True,
    ),
)
