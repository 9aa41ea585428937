"""Turning a recipe's build into the commands of a job on this box."""

import re
import shlex
from pathlib import Path

from .. import placeholders
from ..files import Json, read_json
from ..layout import Layout

LANGUAGES = ("C", "CXX", "CUDA")


def values_for(layout: Layout, request: Json) -> dict[str, str]:
    """The placeholders that are known before the job runs."""
    workspace = layout.workspace(request["recipe"])
    version = request["python"]["version"]
    paths = {
        "work": workspace.path,
        "src": workspace.src,
        "build": workspace.build,
        "out": workspace.out,
        "cache": workspace.cache,
        "files": workspace.files,
        "downloads": workspace.downloads,
        "venv": workspace.venv,
        "python": workspace.venv / "bin" / "python",
        "site_packages": workspace.venv / "lib" / f"python{version}" / "site-packages",
        "cuda_home": request["cuda_home"],
        "cudnn": layout.cudnn(request["cudnn"]) if request["cudnn"] else "",
    }
    return {name: str(path) for name, path in paths.items()} | placeholders.of_python(version)


def compose(layout: Layout, request: Json) -> Json:
    """The job's spec: all placeholders are filled but `@jobs@` and `@memory_mb@`."""
    workspace = layout.workspace(request["recipe"])
    build = request["build"]
    downloads = read_json(workspace.stamp)["downloads"]
    values = values_for(layout, request) | {f"sha256_{key}": sha256 for key, sha256 in downloads.items()}
    pythons = list(dict.fromkeys([request["python"]["version"], *build["pythons"]]))

    def for_python(value: object, version: str) -> object:
        return placeholders.fill(value, values | placeholders.of_python(version))

    def steps(listed: list[Json]) -> list[object]:
        return [
            for_python({**step, "name": f"{step['name']} ({version})"} if step["each_python"] else step, version)
            for step in listed
            for version in (pythons if step["each_python"] else pythons[:1])
        ]

    return {
        "artifact": request["artifact"],
        "build_lock": str(layout.build_lock),
        "limits": request["limits"],
        "env": placeholders.fill(_environment(layout, request) | build["env"], values),
        "checks": steps(build["checks"]),
        "steps": steps(build["steps"]),
        "wheels": [
            {"pattern": for_python(pattern, version), "python": version}
            for pattern in build["wheels"]
            for version in (pythons if "@python_tag@" in pattern else pythons[:1])
        ],
    }


def _environment(layout: Layout, request: Json) -> dict[str, str]:
    workspace = layout.workspace(request["recipe"])
    env = {
        "PATH": "@venv@/bin:@cuda_home@/bin:/usr/bin:/bin" if request["cuda_home"] else "@venv@/bin:/usr/bin:/bin",
        "HOME": str(workspace.home),
        "TMPDIR": str(workspace.tmp),
        "LANG": "C.UTF-8",
        "PYTHONUNBUFFERED": "1",
        "MAX_JOBS": "@jobs@",
        "CMAKE_BUILD_PARALLEL_LEVEL": "@jobs@",
        "MAKEFLAGS": "-j@jobs@",
        "CCACHE_DIR": str(layout.build_cache / "ccache"),
        "CCACHE_MAXSIZE": f"{request['limits']['cache_gb']}Gi",
        # A compiler's file time differs between boxes that have the same compiler.
        "CCACHE_COMPILERCHECK": "content",
        **{f"CMAKE_{language}_COMPILER_LAUNCHER": "ccache" for language in LANGUAGES},
    }
    if request["cuda_home"]:
        archs = ";".join(map(str, request["archs"]))
        env |= {"CUDA_HOME": "@cuda_home@", "CUDACXX": "@cuda_home@/bin/nvcc", "CUDAARCHS": archs}
    if request["cudnn"]:
        env["CUDNN_ROOT"] = "@cudnn@"
    return env


def wheels_matching(pattern: str, base: Path) -> list[Path]:
    """Only the part after `base` is a pattern, so a bracket in `gb10_root` stays text."""
    return sorted(base.glob(str((base / pattern).relative_to(base))))


def script(spec: Json) -> str:
    """The job as a shell script, for people to read and to try by hand. The job itself uses no shell."""

    def word(text: str) -> str:
        parts = re.split(r"@(jobs|memory_mb)@", text)
        quoted = (f'"${part.upper()}"' if index % 2 else part and shlex.quote(part) for index, part in enumerate(parts))
        return "".join(quoted) or "''"

    lines = ["#!/bin/sh", "set -eu", ': "${JOBS:=1}" "${MEMORY_MB:=4096}"']
    lines += [f"export {name}={word(value)}" for name, value in spec["env"].items() if value]
    for step in (*spec["checks"], *spec["steps"]):
        lines += ["", f"# {' '.join(step['name'].split())}", f"cd {word(step['cwd'])}"]
        if step["patches"]:
            lines.append("# The patches of this step are in spec.json, in the form that source_patch takes.")
        else:
            settings = [f"{name}={word(value)}" for name, value in step["env"].items()]
            lines.append(" \\\n  ".join([*settings, *map(word, step["run"])]))
    return "\n".join(lines) + "\n"
