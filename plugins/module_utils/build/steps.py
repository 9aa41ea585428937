"""Running one step of a job into its log, while watching the box."""

import os
import select
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from .. import placeholders, process_tree
from ..diagnosis.api import diagnose_file
from ..errors import Failure
from ..files import CHUNK, Json
from ..network import redact
from ..patching.api import apply_patches, parse_patches
from .job_state import JobFiles
from .resources import Limits, out_of_memory_kills

WATCH_SECONDS = 0.25
SAMPLE_SECONDS = 2
KILLED = (-9, 137)


class OutOfMemory(Failure):
    """The step may pass with fewer jobs."""


class OutOfDisk(Failure):
    """Trying again at once would not help."""


@dataclass
class StepRunner:
    files: JobFiles
    env: dict[str, str]
    limits: Limits
    peak_memory: int = 0

    def note(self, line: str) -> int:
        """Write a line of our own to the log, and return the offset of what follows it."""
        with self.files.log.open("ab") as log:
            log.write(f"==> {redact(line)}\n".encode())
            return log.tell()

    def run(self, step: Json, jobs: int, memory: int) -> None:
        sizes = {"jobs": str(jobs), "memory_mb": str(memory // 1024**2)}
        if step["patches"]:
            for result in apply_patches(Path(step["cwd"]), parse_patches(step["patches"])):
                self.note(f"{result.name}: {result.status}")
            return
        argv = placeholders.fill(step["run"], sizes)
        env = placeholders.fill(self.env | step["env"], sizes) | {process_tree.MARKER: str(self.files.folder)}
        start = self.note(shlex.join(argv))
        kills = out_of_memory_kills()
        try:
            process = subprocess.Popen(
                argv,
                cwd=step["cwd"],
                env={name: value for name, value in env.items() if value},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            raise Failure(
                f"The step '{step['name']}' could not start: {error}.",
                "Check its `run` and `cwd`, and that build.apt or build.pip supplies the program.",
            ) from error
        with process:
            try:
                self._follow(process)
            except BaseException:
                process_tree.stop(self.files.folder, grace=1)
                raise
        if process.returncode:
            diagnosis = diagnose_file(self.files.log, start)
            failure = diagnosis.failure(f"The step '{step['name']}' exited with status {process.returncode}.")
            told = any(cause.id == "out_of_memory" for cause in diagnosis.causes)
            if told or process.returncode in KILLED or out_of_memory_kills() > kills:
                raise OutOfMemory(f"The step '{step['name']}' ran out of memory.", detail=failure.detail)
            raise failure

    def _follow(self, process: "subprocess.Popen[bytes]") -> None:
        output = [cast(IO[bytes], process.stdout).fileno()]
        pending = b""
        next_watch = next_sample = 0.0
        with self.files.log.open("ab", buffering=0) as log:
            # A daemon that the step left may hold the pipe open, so its end is not the step's end.
            while (ready := select.select(output, [], [], WATCH_SECONDS)[0]) or process.poll() is None:
                if ready:
                    chunk = os.read(ready[0], CHUNK)
                    if not chunk:
                        output = []
                    pending += chunk
                    # Whole lines only, so that no address is cut in two before it is redacted.
                    end = len(pending) if len(pending) > CHUNK else pending.rfind(b"\n") + 1
                    log.write(_redacted(pending[:end]))
                    pending = pending[end:]
                if (now := time.monotonic()) >= next_watch:
                    next_watch = now + WATCH_SECONDS
                    self._give_way_if_needed()
                if now >= next_sample:
                    next_sample = now + SAMPLE_SECONDS
                    self.peak_memory = max(self.peak_memory, sum(process_tree.members(self.files.folder).values()))
            log.write(_redacted(pending + b"\n") if pending else b"")

    def _give_way_if_needed(self) -> None:
        if self.limits.memory_is_short():
            raise OutOfMemory("The box was running out of memory, so the build gave way.")
        if self.limits.disk_is_short(self.files.folder):
            raise OutOfDisk(
                f"Less than {self.limits.disk_reserve_gb:g} GiB of disk was left, so the build gave way.",
                "Free some space and run again: the build resumes.",
            )


def _redacted(data: bytes) -> bytes:
    return redact(data.decode("latin-1")).encode("latin-1") if b"://" in data else data
