"""Running one step of a job into its log, while watching the box."""

import os
import select
import shlex
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from .. import placeholders, process_tree
from ..diagnosis.api import diagnose_file
from ..errors import Failure
from ..files import CHUNK, Json
from ..network import redact
from ..patching.api import apply_patches, parse_patches
from .cgroup import StepGroup
from .job_state import JobFiles
from .resources import Limits

WATCH_SECONDS = 0.25
SAMPLE_SECONDS = 2
DRAIN_SECONDS = 1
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
    group: StepGroup | None = None
    # Called several times a second with the id of the step's process.
    meanwhile: Callable[[int], None] = lambda _: None
    _next_watch = _next_sample = 0.0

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
        kills = self._kills()
        try:
            process = subprocess.Popen(
                argv,
                cwd=step["cwd"],
                env={name: value for name, value in env.items() if value},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                preexec_fn=self._confine,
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
            if told or process.returncode in KILLED or self._kills() > kills:
                raise OutOfMemory(f"The step '{step['name']}' ran out of memory.", detail=failure.detail)
            raise failure

    def _kills(self) -> int:
        return self.group.kills() if self.group else 0

    def _confine(self) -> None:
        if self.group:
            self.group.enter()
        # If the whole box runs out after all, the kernel takes a compiler before anything of the owner's.
        with suppress(PermissionError):
            Path("/proc/self/oom_score_adj").write_text("1000")

    def _follow(self, process: "subprocess.Popen[bytes]") -> None:
        pending = b""
        with self.files.log.open("ab", buffering=0) as log:
            for chunk in _output_of(process):
                pending += chunk
                # Whole lines only, so that no address is cut in two before it is redacted.
                end = len(pending) if len(pending) > CHUNK else pending.rfind(b"\n") + 1
                log.write(_redacted(pending[:end]))
                pending = pending[end:]
                if process.returncode is None:
                    self._watch(process.pid)
            log.write(_redacted(pending + b"\n") if pending else b"")

    def _watch(self, step: int) -> None:
        now = time.monotonic()
        if now >= self._next_watch:
            self._next_watch = now + WATCH_SECONDS
            self._give_way_if_needed()
            self.meanwhile(step)
        if now >= self._next_sample:
            self._next_sample = now + SAMPLE_SECONDS
            self.peak_memory = max(self.peak_memory, process_tree.resident_bytes(self.files.folder))

    def _give_way_if_needed(self) -> None:
        if self.limits.memory_is_short():
            raise OutOfMemory("The box was running out of memory, so the build gave way.")
        if self.limits.disk_is_short(self.files.folder):
            raise OutOfDisk(
                f"Less than {self.limits.disk_reserve_gb:g} GiB of disk was left, so the build gave way.",
                "Free some space and run again: the build resumes.",
            )


def _output_of(process: "subprocess.Popen[bytes]") -> Iterator[bytes]:
    """Yield what the process writes, and nothing at short intervals while it is silent."""
    pipes = [cast(IO[bytes], process.stdout).fileno()]

    def read(seconds: float) -> bytes:
        if not select.select(pipes, [], [], seconds)[0]:
            return b""
        if not (chunk := os.read(pipes[0], CHUNK)):
            pipes.clear()
        return chunk

    while process.poll() is None:
        yield read(WATCH_SECONDS)
    # A daemon that the step left may hold the pipe open, and even go on writing.
    deadline = time.monotonic() + DRAIN_SECONDS
    while chunk := read(WATCH_SECONDS if pipes else 0):
        yield chunk
        if time.monotonic() > deadline:
            return


def _redacted(data: bytes) -> bytes:
    return redact(data.decode("latin-1")).encode("latin-1") if b"://" in data else data
