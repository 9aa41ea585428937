"""Starting, following and cancelling a recipe's job."""

import time

from .. import process_tree
from ..box import hardware
from ..errors import Failure
from ..files import GIB, Json, is_locked, locked, read_json, tail, write_json, write_text
from ..layout import Layout, Workspace, check_file_name
from ..network import Network, redact
from ..processes import as_account
from . import git, job_state, launch, remote, spec
from .durability import distrust_unsynced
from .job_state import ACTIVE, JobFiles
from .resources import Limits
from .steps import StepRunner

START_SECONDS = 120


def is_under_way(workspace: Workspace, artifact: str) -> bool:
    """Say whether a job for `artifact` lives in the workspace. One for another artifact is an error."""
    state = JobFiles(workspace).read()
    if state.get("state") in ACTIVE and state["artifact"] != artifact:
        raise Failure(
            f"A build of {workspace.path.name} with other settings is {state['state']} on this box.",
            "Let it end, or stop it with the cancel playbook.",
        )
    return state.get("state") in ACTIVE


def needs_start(layout: Layout, request: Json) -> bool:
    workspace = layout.workspace(request["recipe"])
    if is_under_way(workspace, request["artifact"]):
        return False
    state = JobFiles(workspace).read()
    return (state.get("artifact"), state.get("state")) != (request["artifact"], "succeeded")


def start(layout: Layout, network: Network, request: Json, credentials: Json) -> bool:
    """Start or resume the job, unless it is under way or done."""
    recipe = request["recipe"]
    files = JobFiles(layout.workspace(recipe))
    with locked(layout.workspace_lock(recipe)):
        if not as_account(lambda: needs_start(layout, request)):
            return False
        cap = Limits(**request["limits"]).most_memory() if hardware.systemd_runs() else 0
        as_account(lambda: _set_up(layout, network, request, credentials, cap))
        launch.launch(layout, recipe, cap)
        as_account(lambda: _wait_until_started(files))
    return True


def _set_up(layout: Layout, network: Network, request: Json, credentials: Json, memory_cap: int) -> None:
    workspace = layout.workspace(request["recipe"])
    files = JobFiles(workspace)
    if read_json(workspace.stamp).get("artifact") != request["artifact"] or not workspace.venv.is_dir():
        raise Failure("The workspace does not hold this build's source and venv.", "Run again.")
    # A supervisor that was killed outright leaves its compilers running.
    process_tree.stop(files.folder)
    for folder in (workspace.home, workspace.tmp, workspace.cache, workspace.files, files.folder):
        folder.mkdir(exist_ok=True)
    for folder in (workspace.home, workspace.cache):
        # Bazel keeps its client's variables in logs of its own, and a proxy's password can be among them.
        folder.chmod(0o700)
    for name, text in request["build"]["files"].items():
        write_text(workspace.files / check_file_name(name), text, 0o755)

    job = spec.compose(layout, request)
    outside = network.pip_variables() | git.variables(network, request["source"].get("mirrors", {}))
    outside |= remote.configure(workspace, request, credentials)
    write_json(files.spec, job, 0o600)
    write_text(files.script, redact(spec.script(job)), 0o755)
    earlier = files.read()
    if earlier.get("boot_id") not in (None, job_state.boot_id()):
        distrust_unsynced(workspace)
    fresh = {"artifact": request["artifact"], "steps_done": 0, "seconds": 0, "peak_memory": 0, "step": "", "jobs": 0}
    state = fresh | earlier | {"steps": len(job["steps"]), "memory_cap": memory_cap, "boot_id": None}
    try:
        _run_checks(files, job, outside)
    except Failure as failure:
        files.record_failure(failure, state)
        raise
    write_json(files.secrets, {"env": outside}, 0o600)
    write_json(files.state, state | {"state": "interrupted", "failure": None})


def _run_checks(files: JobFiles, job: Json, outside: dict[str, str]) -> None:
    limits = Limits(**job["limits"])
    runner = StepRunner(files, job["env"] | outside, limits)
    try:
        for check in job["checks"]:
            runner.note(check["name"])
            runner.run(check, jobs=1, memory=int(limits.memory_per_job_gb * GIB))
    finally:
        process_tree.stop(files.folder)


def _wait_until_started(files: JobFiles) -> None:
    deadline = time.monotonic() + START_SECONDS
    starting = True
    while not files.read()["boot_id"]:
        if not starting or time.monotonic() > deadline:
            files.secrets.unlink(missing_ok=True)
            raise Failure("The job did not start.", "Run again.", detail=tail(files.log, 0, 1000), log=str(files.log))
        time.sleep(0.1)
        starting = bool(process_tree.members(files.folder))


def wait(layout: Layout, recipe: str, seconds: float) -> Json:
    """Describe the job when it has ended, or after `seconds`."""

    def follow() -> Json:
        workspace = layout.workspace(recipe)
        deadline = time.monotonic() + seconds
        while is_locked(JobFiles(workspace).alive) and time.monotonic() < deadline:
            time.sleep(0.2)
        return job_state.describe(workspace)

    return as_account(follow)


def cancel(layout: Layout, recipe: str) -> bool:
    """Stop the job with all its processes. Its work is kept, so a later start resumes it."""
    files = JobFiles(layout.workspace(recipe))

    def stop() -> bool:
        found, was_active = bool(process_tree.members(files.folder)), files.read().get("state") in ACTIVE
        process_tree.stop(files.folder, grace=15)
        # The supervisor may have seen its step die before it heard of the stop.
        if was_active and files.read()["state"] != "succeeded":
            files.update(state="interrupted", failure=None)
        return found

    with locked(layout.workspace_lock(recipe)):
        found = as_account(stop)
        launch.stop_unit(layout, recipe)
    return found
