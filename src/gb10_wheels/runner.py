"""One run of a playbook under ansible-runner, and why it ended."""

import os
import re
import signal
import sys
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import ansible_runner

from ansible_collections.gb10.wheels.plugins.module_utils import errors
from ansible_collections.gb10.wheels.plugins.module_utils.errors import Failure
from ansible_collections.gb10.wheels.plugins.module_utils.network import redact

# Named first, so that an older copy from ansible-galaxy does not run in our place.
OUR_COLLECTIONS = Path(errors.__file__).parents[5]
USUAL_COLLECTIONS = "~/.ansible/collections:/usr/share/ansible/collections"
GRACE_SECONDS = 5
# Nobody sees this terminal, so a question from ssh must get a refusal and not a wait.
REFUSALS = {r"\(yes/no[^)]*\)\? $": "no", r"Enter passphrase for .*: $": ""}
COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
ERROR = re.compile(r"^(?:\[ERROR\]:|ERROR!) (.*)", re.MULTILINE)
LOOKUP_WRAPPING = re.compile(r".*lookup plugin 'gb10\.wheels\.\w+'(?: failed: |.*original message: )")


class Playbook:
    """`run` blocks its thread, and `stop` may be called from another."""

    def __init__(self, name: str, arguments: Sequence[str], sudo_password: str | None, private: Path, scratch: Path):
        self.status: int | None = None
        self._pid = 0
        self._stop_time: float | None = None
        self._signalled = False
        self._messages: deque[str] = deque(maxlen=40)
        self._task_failure = ""
        answers = REFUSALS | ({} if sudo_password is None else {r"^BECOME password.*: $": sudo_password})
        self._config = ansible_runner.RunnerConfig(
            str(private),
            playbook=f"gb10.wheels.{name}",
            project_dir=str(Path.cwd()),
            passwords=answers,
            envvars=_environment(scratch),
            fact_cache_type="",
            settings={"pexpect_timeout": 0.2, "suppress_output_file": True},
            quiet=True,
        )
        self._config.prepare()
        # This Python's Ansible, whatever PATH holds.
        launcher = [sys.executable, "-P", "-m", "ansible.cli.playbook"]
        asking = [] if sudo_password is None else ["--ask-become-pass"]
        self._config.command[:1] = [*launcher, *arguments, *asking]
        if "ANSIBLE_HOST_KEY_CHECKING" not in os.environ:
            # ansible-runner turns it off unasked.
            del self._config.env["ANSIBLE_HOST_KEY_CHECKING"]

    def run(self) -> None:
        runner = ansible_runner.Runner(self._config, cancel_callback=self._must_be_killed, event_handler=self._note)
        _, self.status = runner.run()

    def stop(self) -> None:
        self._stop_time = self._stop_time or time.monotonic()

    def _must_be_killed(self) -> bool:
        """Ansible gets a signal that it can pass on: ansible-runner's SIGKILL would leave its workers running."""
        if self._stop_time is None:
            return False
        if self._pid and not self._signalled:
            self._signalled = True
            with suppress(ProcessLookupError):
                os.killpg(self._pid, signal.SIGTERM)
        return not self._pid or time.monotonic() > self._stop_time + GRACE_SECONDS

    def _note(self, event: dict[str, Any]) -> bool:
        kind, data = event.get("event"), event.get("event_data", {})
        if kind == "playbook_on_start":
            self._pid = event["pid"]
        elif kind == "runner_on_failed" and not self._task_failure:
            self._task_failure = f"{data['host']}: {data['res'].get('msg', data['task'])}"
        elif kind in ("verbose", "warning", "error"):
            self._messages.append(COLOUR.sub("", event.get("stdout", "")).replace("\r", ""))
        # Nothing is written to disk.
        return False

    def failure(self) -> Failure:
        """For a run that failed in a way that no report tells."""
        output = redact("\n".join(self._messages)).strip()
        if found := ERROR.search(output):
            cause, detail = LOOKUP_WRAPPING.sub("", found[1]), output.replace(found[0], "").strip()
        else:
            cause, detail = f"Ansible ended with status {self.status}.", output
        return Failure(redact(self._task_failure), detail="") if self._task_failure else Failure(cause, detail=detail)


def _environment(scratch: Path) -> dict[str, str]:
    others = os.environ.get("ANSIBLE_COLLECTIONS_PATH", USUAL_COLLECTIONS)
    return {
        "ANSIBLE_COLLECTIONS_PATH": f"{OUR_COLLECTIONS}:{others}",
        # Ansible does not clear this folder when it is stopped.
        "ANSIBLE_LOCAL_TEMP": str(scratch),
        "PYTHONWARNINGS": os.environ.get("PYTHONWARNINGS", "ignore"),
    }
