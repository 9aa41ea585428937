"""A job as it lies on disk, and how far it has come."""

import re
import time
from pathlib import Path

from ..errors import Failure
from ..files import Json, is_locked, read_json, tail, write_json
from ..layout import Workspace

ACTIVE = ("queued", "running")
# ninja prints [3/10], Bazel [1,234 / 5,678] and make [ 30%].
PROGRESS = re.compile(r"^\s*\[ *(?:([\d,]+) ?/ ?([\d,]+)|(\d+)%)\]", re.MULTILINE)
TAIL_LINES = 8


class JobFiles:
    def __init__(self, workspace: Workspace) -> None:
        self.folder = workspace.job
        self.spec = self.folder / "spec.json"
        self.state = self.folder / "state.json"
        self.secrets = self.folder / "secrets.json"
        self.log = self.folder / "build.log"
        # Deleted at the job's end, so that even a full disk has room to record why.
        self.ballast = self.folder / "ballast"
        self.script = self.folder / "commands.sh"
        # The supervisor holds this lock while it lives, so neither a kill nor a reboot leaves a false `running`.
        self.alive = self.folder / "alive"

    def read(self) -> Json:
        alive = is_locked(self.alive)
        state = read_json(self.state)
        if state.get("state") in ACTIVE and not alive and not is_locked(self.alive):
            state["state"] = "interrupted"
        return state

    def update(self, **changes: object) -> None:
        write_json(self.state, {**read_json(self.state), **changes})

    def record_failure(self, failure: Failure, changes: Json) -> None:
        failure.log = str(self.log)
        self.update(**changes | {"state": "failed", "failure": failure.to_dict()})


def boot_id() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()


def percent_in(text: str) -> int | None:
    if not (matches := PROGRESS.findall(text)):
        return None
    done, total, percent = (int(number.replace(",", "") or 0) for number in matches[-1])
    return min(100, done * 100 // total if total else percent)


def describe(workspace: Workspace) -> Json:
    """The job's state with its progress, or nothing if this workspace has had no job."""
    files = JobFiles(workspace)
    if not (state := files.read()):
        return {}
    text = tail(files.log, state.get("log_offset", 0), limit=262144)
    running_for = time.time() - state["step_started"] if state["state"] == "running" else 0
    return {
        **state,
        "percent": percent_in(text),
        "seconds": round(state["seconds"] + running_for),
        "log": str(files.log),
        "log_tail": [line[:300] for line in text.splitlines()[-TAIL_LINES:]],
    }
