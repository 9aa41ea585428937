"""Freeing disk space. Only what we made is touched: a root folder without our marker is left alone."""

import os
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from .. import process_tree
from ..build import needrestart
from ..build.job_state import ACTIVE, JobFiles
from ..environments.generations import MARKER, Generations, in_use
from ..errors import Failure
from ..files import locked, read_json, remove
from ..hub.server import Server
from ..layout import ACCOUNT, RECIPE_NAME, Layout, Workspace
from ..processes import CommandFailure, as_account, run
from .base import account_exists


def clean(layout: Layout, parts: list[str], spare: list[str], check_mode: bool) -> list[str]:
    """Remove the named parts, but not the workspaces in `spare`, and return the paths that went."""
    if not layout.marker.exists():
        return []
    with ExitStack() as locks:
        if not check_mode and layout.locks.is_dir():
            for lock in (layout.deploy_lock, *sorted(layout.locks.glob("work-*"))):
                locks.enter_context(locked(lock))
        if "everything" in parts:
            return _uninstall(layout, check_mode)
        removed = as_account(partial(_clean_builds, layout, parts, spare, check_mode)) if account_exists() else []
        doomed = [path for each in _generations(layout) for path in each.spare()] if "generations" in parts else []
        if "caches" in parts:
            doomed += [*layout.cache.glob("*"), *layout.wheels.glob("*/.partial-*"), *_unused_wheels(layout, doomed)]
            doomed += Server(layout).cache.glob("*")
        return removed + _remove(doomed, check_mode)


def _remove(paths: list[Path], check_mode: bool) -> list[str]:
    if not check_mode:
        for path in paths:
            # The marker goes first, so that a half-removed generation is never taken for a whole one.
            if path.is_dir() and not path.is_symlink():
                (path / MARKER).unlink(missing_ok=True)
            remove(path)
    return [str(path) for path in paths]


def _generations(layout: Layout) -> list[Generations]:
    return [Generations(layout, path.name) for path in layout.generations.glob("*") if RECIPE_NAME.fullmatch(path.name)]


def _unused_wheels(layout: Layout, doomed: list[Path]) -> list[Path]:
    """gb10-fork installs from the wheels of a kept generation."""
    used = {
        layout.wheel(wheel["sha256"], wheel["file"]).parent
        for each in _generations(layout)
        for generation in set(each.all()) - set(doomed)
        if (lock := read_json(generation / MARKER).get("lock"))
        for wheel in (*lock["wheels"], *(file for package in lock["packages"] for file in package["files"]))
    }
    return sorted(set(layout.wheels.glob("*")) - used)


def _workspaces(layout: Layout) -> list[Workspace]:
    return [Workspace(path) for path in layout.workspaces.glob("*") if RECIPE_NAME.fullmatch(path.name)]


def _is_building(workspace: Workspace) -> bool:
    return JobFiles(workspace).read().get("state") in ACTIVE


def _clean_builds(layout: Layout, parts: list[str], spare: list[str], check_mode: bool) -> list[str]:
    workspaces = _workspaces(layout)
    idle = [workspace for workspace in workspaces if not _is_building(workspace)]
    doomed: list[Path] = []
    for workspace in idle:
        if "workspaces" in parts and workspace.path.name not in spare:
            if not check_mode:
                process_tree.stop(workspace.job)
            # These two go first, so that a half-removed workspace is never taken for a whole one.
            records = [path for path in (workspace.stamp, workspace.job) if path.exists()]
            doomed += [*records, *sorted(set(workspace.path.iterdir()) - {workspace.cache, *records})]
        if "caches" in parts:
            doomed += workspace.cache.glob("*")
    if "caches" in parts and idle == workspaces:
        doomed += [*layout.build_cache.glob("*"), *layout.build.glob("cudnn")]
    return _remove(doomed, check_mode)


def _uninstall(layout: Layout, check_mode: bool) -> list[str]:
    if account_exists() and as_account(lambda: any(map(_is_building, _workspaces(layout)))):
        raise Failure("A build is running on this box.", "Stop it with the cancel playbook first.")
    generations = [path for each in _generations(layout) for path in each.all()]
    if busy := [path for path in generations if in_use(path)]:
        raise Failure(f"A process is using {busy[0]}.", "Stop it first.")
    # An owner may have put programs or environments of their own beside ours. Without uv, a box counts as unprepared.
    links = [link for each in _generations(layout) for link in (each.link, each.next_link) if link.is_symlink()]
    folders = (
        layout.generations,
        layout.wheels,
        layout.cache,
        layout.logs,
        layout.runtimes,
        layout.build,
        layout.hub,
        layout.locks,
    )
    ours = (layout.uv, needrestart.exemption(layout), *links, *generations, *folders, layout.marker)
    doomed = [path for path in ours if os.path.lexists(path)]
    if check_mode:
        return [str(path) for path in doomed]
    Server(layout).uninstall()
    if account_exists():
        as_account(partial(_empty_build_folder, layout))
        # userdel refuses while the account has a process, as when it builds under another root folder.
        with suppress(CommandFailure):
            run(["userdel", ACCOUNT])
    removed = _remove(doomed, check_mode=False)
    for folder in (layout.uv.parent, layout.envs, layout.root):
        with suppress(OSError):
            folder.rmdir()
    return removed


def _empty_build_folder(layout: Layout) -> None:
    for workspace in _workspaces(layout):
        process_tree.stop(workspace.job)
    _remove(list(layout.build.glob("*")), check_mode=False)
