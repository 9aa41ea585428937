"""Running the real playbooks against lab boxes, and a recipe that builds in a second."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
NEWEST = Path(sys.executable).parent
OLDEST = PROJECT / ".venv-oldest" / "bin"
# Lab boxes have no GPU, and share this machine's memory and disk.
LAB_SETTINGS = {
    "gb10_require_gpu": False,
    "gb10_poll_seconds": 2,
    "gb10_memory_reserve_gb": 1,
    "gb10_disk_reserve_gb": 1,
    "gb10_bytecode": False,
}


@dataclass
class Run:
    status: int
    output: str
    events: list

    @property
    def report(self):
        reports = [event["report"] for event in self.events if event["event"] == "report"]
        assert reports, self.output
        return reports[-1]

    @property
    def statuses(self):
        return {(row["host"], row["recipe"]): row["status"] for row in self.report["results"]}

    def result(self, host, recipe):
        return next(row for row in self.report["results"] if (row["host"], row["recipe"]) == (host, recipe))


class Controller:
    """An Ansible controller whose store and scratch files are in `folder`."""

    def __init__(self, inventory, folder, ansible=NEWEST, **variables):
        self.inventory, self.folder, self.ansible = inventory, Path(folder), ansible
        self.store = self.folder / "store"
        self.variables = {**LAB_SETTINGS, "gb10_store": str(self.store), **variables}

    def start(self, playbook="site", *arguments, env=None, **variables):
        """Return the process, and the folder that gets its `output` and `events`."""
        self.folder.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(dir=self.folder, prefix="run-"))
        values = {**self.variables, "gb10_event_log": str(scratch / "events"), **variables}
        (scratch / "variables.json").write_text(json.dumps(values, default=str))
        (scratch / "events").touch()
        path = playbook if isinstance(playbook, Path) else PROJECT / "playbooks" / f"{playbook}.yml"
        command = [self.ansible / "ansible-playbook", path, "-i", self.inventory, "-e", f"@{scratch}/variables.json"]
        with (scratch / "output").open("w") as output:
            process = subprocess.Popen(
                [*command, *arguments],
                cwd=PROJECT,
                env={**os.environ, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        return process, scratch

    def finish(self, process, scratch, timeout=1200):
        status = process.wait(timeout)
        events = [json.loads(line) for line in (scratch / "events").read_text().splitlines()]
        return Run(status, (scratch / "output").read_text(), events)

    def run(self, playbook="site", *arguments, **options):
        return self.finish(*self.start(playbook, *arguments, **options))

    def converge(self, playbook="site", *arguments, **options):
        run = self.run(playbook, *arguments, **options)
        assert run.status == 0, run.output
        return run


def tiny_recipe(name="tiny", body="VALUE = 1", before=(), **fields):
    """A recipe for a pure-Python wheel whose module `name` holds `body`. The steps `before` run first."""
    return {
        "source": {"path": str(PROJECT / "tests" / "support" / "tiny")},
        "verify": {name: {"gpu_code": False}},
        "smoke": {"imports": [name], "script": f"import {name}"},
        "run": {"disk_gb": 0.1},
        **fields,
        "build": {
            "steps": [*before, {"name": "pack", "run": ["@python@", "pack.py", name, body, "@out@"]}],
            "toolkit": False,
            "memory_per_job_gb": 0.1,
            "disk_gb": 0.1,
            "minutes": 1,
            **fields.get("build", {}),
        },
    }


def with_recipes(**recipes):
    return {"gb10_recipes": list(recipes), "gb10_custom_recipes": recipes}
