"""What a run has learnt so far, in a folder that Ansible deletes when it ends.

Tasks run in separate processes. Files let the plan read fifty boxes without evaluating fifty sets of host variables,
and keep a box's results when one of its tasks fails. A box's file is written by that box's tasks alone.
"""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..module_utils.files import digest
from .box import Box
from .planner import Work
from .store import Store


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.folder.mkdir(mode=0o700, exist_ok=True)

    def _path(self, name: str) -> Path:
        return self.folder / f"{digest(name)}.json"

    def _read(self, name: str) -> Any:
        return json.loads(self._path(name).read_bytes())

    def _write(self, name: str, value: Any) -> None:
        staged = self._path(name).with_suffix(".next")
        staged.write_text(json.dumps(value))
        staged.replace(self._path(name))

    def box(self, host: str) -> Box:
        return Box(**self._read(f"box {host}"))

    def boxes(self, hosts: Iterable[str]) -> dict[str, Box]:
        return {host: self.box(host) for host in hosts if self._path(f"box {host}").exists()}

    def save(self, box: Box) -> None:
        self._write(f"box {box.host}", vars(box))

    def plan(self) -> list[Work]:
        return [Work(**work) for work in self._read("plan")] if self._path("plan").exists() else []

    def save_plan(self, works: list[Work]) -> None:
        self._write("plan", [asdict(work) for work in works])

    def store(self, box: Box) -> Store:
        return Store(box.settings["store"], digest(str(self.folder))[:12], box.settings["relock"])
