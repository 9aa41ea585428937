"""Copies Bazel's external repositories so that they can be patched, and makes Bazel use the copies that changed."""

import argparse
import difflib
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path


def short_name(repository: Path) -> str:
    """Bzlmod names a folder `xla~~extension~name` or `module~`, and Bazel 8 writes `+` for `~`."""
    return re.split("[~+]", repository.name.rstrip("~+"))[-1]


def find(fetched: Path, name: str) -> Path | None:
    if (fetched / name).is_dir():
        return fetched / name
    matches = sorted(path for path in fetched.iterdir() if path.is_dir() and short_name(path) == name)
    if len(matches) > 1:
        sys.exit(f"error: {name} could mean {' or '.join(path.name for path in matches)}. Use one of these names.")
    return matches[0] if matches else None


def copy(fetched: Path, copies: Path, required: list[str], optional: list[str]) -> None:
    shutil.rmtree(copies, ignore_errors=True)
    for name in dict.fromkeys(required + optional):
        if original := find(fetched, name):
            shutil.copytree(original, copies / name, symlinks=True)
        elif name in required:
            known = [short_name(path) for path in fetched.iterdir() if path.is_dir()]
            nearest = ", ".join(difflib.get_close_matches(name, known, cutoff=0))
            sys.exit(f"error: this build uses no external repository named {name}. The nearest names are: {nearest}.")
        else:
            (copies / name).mkdir(parents=True)


def differs(original: Path, changed: Path) -> bool:
    # The trailing dots follow a repository that is itself a link.
    command = ["diff", "--recursive", "--brief", "--no-dereference", f"{original}/.", f"{changed}/."]
    return subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode != 0


def override(fetched: Path, copies: Path, bazelrc: Path) -> None:
    lines = []
    for changed in sorted(copies.iterdir()):
        original = find(fetched, changed.name)
        if original and differs(original, changed):
            print(f"{original.name} is replaced by its patched copy")
            lines.append("common " + shlex.quote(f"--override_repository={original.name}={changed.resolve()}") + "\n")
    bazelrc.write_text("".join(lines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fetched", type=Path, required=True, help="the folder `external` of Bazel's output base")
    parser.add_argument("--copies", type=Path, required=True)
    commands = parser.add_subparsers(dest="command", required=True)
    copying = commands.add_parser("copy")
    copying.add_argument("--optional", action="append", default=[], help="gets an empty copy if it was not fetched")
    copying.add_argument("names", nargs="*")
    commands.add_parser("override").add_argument("bazelrc", type=Path)
    arguments = parser.parse_args()
    if arguments.command == "copy":
        copy(arguments.fetched, arguments.copies, arguments.names, arguments.optional)
    else:
        override(arguments.fetched, arguments.copies, arguments.bazelrc)


if __name__ == "__main__":
    main()
