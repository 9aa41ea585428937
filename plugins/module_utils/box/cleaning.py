"""Freeing disk space. Only what we made is touched: a root folder without our marker is left alone."""

from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from ..build.job_state import ACTIVE, JobFiles
from ..environments.generations import MARKER, Generations, in_use
from ..errors import Failure
from ..files import is_locked, locked, read_json, remove
from ..layout import ACCOUNT, RECIPE_NAME, Layout
from ..processes import CommandFailure, as_account, run
from .base import account_exists


def clean(layout: Layout, parts: list[str], check_mode: bool) -> list[str]:
    """Remove the named parts, and return the paths that went."""
    if not layout.marker.exists():
        return []
    with ExitStack() as locks:
        if not check_mode and layout.locks.is_dir():
            for lock in (layout.deploy_lock, *sorted(layout.locks.glob("work-*"))):
                locks.enter_context(locked(lock))
        if "everything" in parts:
            return _uninstall(layout, check_mode)
        removed = as_account(partial(_clean_builds, layout, parts, check_mode)) if account_exists() else []
        doomed = [path for each in _generations(layout) for path in each.spare()] if "generations" in parts else []
        if "caches" in parts:
            doomed += [*layout.cache.glob("*"), *_unused_wheels(layout, doomed)]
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
        for wheel in read_json(generation / MARKER).get("lock", {}).get("wheels", [])
    }
    return sorted(set(layout.wheels.glob("*")) - used)


def _clean_builds(layout: Layout, parts: list[str], check_mode: bool) -> list[str]:
    workspaces = [
        layout.workspace(path.name) for path in layout.workspaces.glob("*") if RECIPE_NAME.fullmatch(path.name)
    ]
    idle = [workspace for workspace in workspaces if JobFiles(workspace).read().get("state") not in ACTIVE]
    doomed: list[Path] = []
    for workspace in idle:
        if "workspaces" in parts:
            others = set(workspace.path.iterdir()) - {workspace.cache, workspace.stamp}
            doomed += [*workspace.path.glob(workspace.stamp.name), *sorted(others)]
        if "caches" in parts:
            doomed += workspace.cache.glob("*")
    if "caches" in parts and idle == workspaces:
        doomed += [*layout.build_cache.glob("*"), *layout.build.glob("cudnn")]
    return _remove(doomed, check_mode)


def _uninstall(layout: Layout, check_mode: bool) -> list[str]:
    if is_locked(layout.build_lock):
        raise Failure("A build is running on this box.", "Stop it with the cancel playbook first.")
    if busy := [str(path) for each in _generations(layout) for path in each.all() if in_use(path)]:
        raise Failure(f"A process is using {busy[0]}.", "Stop it first.")
    ours = (layout.envs, layout.generations, layout.wheels, layout.cache, layout.logs, layout.runtimes)
    doomed = [path for path in (*ours, layout.uv.parent, layout.build, layout.locks, layout.marker) if path.exists()]
    if check_mode:
        return [str(path) for path in doomed]
    if account_exists():
        as_account(lambda: _remove(list(layout.build.glob("*")), check_mode=False))
        # userdel refuses while the account has a process, as when it builds under another root folder.
        with suppress(CommandFailure):
            run(["userdel", ACCOUNT])
    removed = _remove(doomed, check_mode=False)
    with suppress(OSError):
        layout.root.rmdir()
    return removed
