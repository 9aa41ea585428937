"""Softmax on the GPU. Importing this loads cuDNN, and needs no GPU."""

import ctypes
from collections.abc import Sequence
from pathlib import Path

_library = ctypes.CDLL(str(Path(__file__).with_name("libsoftmax.so")))
_library.softmax.argtypes = [ctypes.POINTER(ctypes.c_float), ctypes.c_int, ctypes.c_float]
_library.softmax.restype = ctypes.c_char_p


class CudaError(RuntimeError):
    """CUDA or cuDNN reported a failure."""


def softmax(values: Sequence[float], temperature: float = 1.0) -> list[float]:
    """The softmax of `values / temperature`, computed on the GPU in single precision."""
    if len(values) == 0 or not temperature > 0:
        raise ValueError("softmax needs at least one value and a positive temperature")
    buffer = (ctypes.c_float * len(values))(*values)
    if error := _library.softmax(buffer, len(values), temperature):
        raise CudaError(error.decode())
    return list(buffer)
