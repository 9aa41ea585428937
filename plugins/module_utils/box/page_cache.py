"""A GB10's CUDA counts the page cache as used memory, and a build leaves that cache full."""

import os
from contextlib import suppress
from pathlib import Path

from ..files import GIB
from . import hardware

DROP_CACHES = Path("/proc/sys/vm/drop_caches")
ENOUGH_FREE = 8 * GIB


def make_room_for_gpu() -> None:
    """NVIDIA's remedy. It loses nothing: files are only read from disk again."""
    if hardware.gb10_on_pci() and hardware.memory()["free"] < ENOUGH_FREE:
        os.sync()
        # A container may not.
        with suppress(OSError):
            DROP_CACHES.write_text("1")
