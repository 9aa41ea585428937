"""Proving a generation: its smoke test runs as the build account, in an empty environment, with a time limit."""

import grp
import inspect
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import IO

from .. import process_tree
from ..box import hardware, page_cache
from ..diagnosis.api import diagnose_file
from ..errors import Failure
from ..files import GIB, Json, tail
from ..layout import Layout
from ..network import redact
from ..processes import CLEAN_ENV, as_account
from . import smoke_main

# On Jetson boards the GPU's device files belong to these.
GPU_GROUPS = ("video", "render")
# The test ends itself at its limit, and shows where it hung. This much later it is ended from outside.
LATE_SECONDS = 3
WATCH_SECONDS = 0.05
# No cgroup can cap a GPU's memory, so a test that leaves the box less than this is stopped.
LAST_MEMORY = GIB // 2
# Read now: the build account cannot open the archive that Ansible runs us from.
MAIN_SOURCE = inspect.getsource(smoke_main)


def prove(layout: Layout, generation: Path, smoke: Json, gpu: Json, log: Path) -> Json:
    """Return the result, or raise. Without `gpu["required"]` only the imports are tried, and nothing is proven."""
    groups = [group.gr_gid for group in grp.getgrall() if group.gr_name in GPU_GROUPS]
    if gpu["required"]:
        page_cache.make_room_for_gpu()
    started = time.monotonic()
    with log.open("wb") as output:
        ending = as_account(lambda: _run(layout, generation, smoke, gpu, output), groups)
    if ending == "timeout":
        raise Failure(
            f"The smoke test of {generation} did not end in {smoke['timeout']} s.",
            "Check that the GPU answers and that memory is free, or raise gb10_smoke_timeout.",
            detail=tail(log, limit=1000),
            log=str(log),
        )
    if ending == "memory":
        raise Failure(
            f"The box was running out of memory, so the smoke test of {generation} was stopped.",
            "Stop what else uses memory, such as a loaded model, and run again.",
            log=str(log),
        )
    if ending != "passed":
        failure = diagnose_file(log).failure(f"The smoke test of {generation} {ending}.", str(log))
        failure.detail = failure.detail or tail(log, limit=1000)
        raise failure
    last_line = redact("".join(tail(log).splitlines()[-1:]))[:300]
    return {"proven": gpu["required"], "seconds": round(time.monotonic() - started, 1), "last_line": last_line}


def _run(layout: Layout, generation: Path, smoke: Json, gpu: Json, output: IO[bytes]) -> str:
    # The marker is the same each time, so a test that outlived a killed run is found before the next one starts.
    marker = layout.deploy_lock
    process_tree.stop(marker, grace=1)
    with tempfile.TemporaryDirectory(prefix="gb10-smoke-") as scratch:
        folder = Path(scratch)
        main, script, receipt = folder / "main.py", folder / "smoke.py", folder / "passed"
        main.write_text(MAIN_SOURCE)
        script.write_text(smoke["script"])
        job = [smoke["imports"], str(script) if gpu["required"] else "", gpu["capability"], str(receipt)]
        python = [str(generation / "bin" / "python"), "-I", "-B", "-u", "-X", "faulthandler"]
        deadline = time.monotonic() + smoke["timeout"]
        process = subprocess.Popen(
            [*python, str(main), json.dumps([*job, smoke["timeout"]])],
            env={**CLEAN_ENV, "HOME": scratch, "TMPDIR": scratch, **gpu["env"], process_tree.MARKER: str(marker)},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
        try:
            ending = _watch(process, deadline)
        finally:
            process_tree.stop(marker, grace=1)
        return "left before its end" if ending == "passed" and not receipt.exists() else ending


def _watch(process: "subprocess.Popen[bytes]", deadline: float) -> str:
    while (status := process.poll()) is None and time.monotonic() < deadline + LATE_SECONDS:
        if hardware.memory()["available"] < LAST_MEMORY:
            return "memory"
        time.sleep(WATCH_SECONDS)
    if status == 0:
        return "passed"
    if status is None or time.monotonic() > deadline:
        return "timeout"
    return f"exited with status {status}" if status > 0 else f"was killed by signal {-status}"
