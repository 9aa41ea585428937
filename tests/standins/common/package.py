"""A stand-in: importing it loads each of its libraries."""

import ctypes
from pathlib import Path

LIBRARIES = {path.name: ctypes.CDLL(str(path)) for path in Path(__file__).parent.rglob("*.so*")}
