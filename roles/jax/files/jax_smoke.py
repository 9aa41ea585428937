"""Proves that JAX computes on the GPU whose compute capability is the argument, such as 12.1."""

import os
import sys
from typing import Any

os.environ["JAX_PLATFORMS"] = "cuda,cpu"
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax
import jax.numpy as jnp
import numpy as np


def compare_with_numpy(device: Any) -> None:
    """Runs one operation for each library that a wheel can lack."""
    random = np.random.default_rng(0)
    matrix = random.standard_normal((128, 128), dtype=np.float32)
    definite = matrix @ matrix.T + 128 * np.eye(128, dtype=np.float32)
    images = random.random((2, 8, 16, 16), dtype=np.float32)
    filters = random.random((4, 8, 3, 3), dtype=np.float32)
    patches = np.lib.stride_tricks.sliding_window_view(images, (3, 3), axis=(2, 3))

    with jax.default_device(device), jax.default_matmul_precision("highest"):
        results = {
            "compiled matmul": (jax.jit(lambda x: jnp.tanh(x @ x / 16))(matrix), np.tanh(matrix @ matrix / 16)),
            "solve (cuSOLVER)": (jnp.linalg.solve(definite, matrix), np.linalg.solve(definite, matrix)),
            "FFT (cuFFT)": (jnp.fft.fft(matrix), np.fft.fft(matrix)),
            "convolution (cuDNN)": (
                jax.lax.conv(images, filters, (1, 1), "VALID"),
                np.einsum("nchwij,ocij->nohw", patches, filters),
            ),
        }
    for name, (result, expected) in results.items():
        if result.devices() != {device}:
            sys.exit(f"{name} ran on {result.devices()}, not on {device}")
        np.testing.assert_allclose(result, expected, rtol=1e-3, atol=1e-4, err_msg=name)
        print(f"{name}: right on {device}")


def main(capability: str) -> None:
    gpus = [device for device in jax.devices() if device.platform == "gpu"]
    if not gpus:
        sys.exit("JAX sees no GPU")
    matching = [gpu for gpu in gpus if gpu.compute_capability == capability]
    if not matching:
        sys.exit(f"JAX sees no GPU of compute capability {capability}, only {[gpu.device_kind for gpu in gpus]}")
    compare_with_numpy(matching[0])


if __name__ == "__main__":
    main(sys.argv[1])
