"""Proves that TensorFlow computes on the GPU whose compute capability is the argument, such as 12.1."""

import os
import sys

os.environ["TF_FORCE_GPU_ALLOW_GROWTH"] = "true"

import numpy as np
import tensorflow as tf


def compare_with_numpy(device: str) -> None:
    """Runs one operation for each compiler and library that a wheel can lack."""
    # Otherwise an operation without a GPU kernel moves to the CPU.
    tf.config.set_soft_device_placement(False)
    tf.config.experimental.enable_tensor_float_32_execution(False)
    random = np.random.default_rng(0)
    matrix = random.random((64, 64), dtype=np.float32)
    definite = matrix @ matrix.T + 64 * np.eye(64, dtype=np.float32)
    images = random.random((2, 16, 16, 8), dtype=np.float32)
    filters = random.random((3, 3, 8, 4), dtype=np.float32)
    patches = np.lib.stride_tricks.sliding_window_view(images, (3, 3), axis=(1, 2))
    compiled = tf.function(lambda x: tf.sin(x) @ tf.exp(x), jit_compile=True)

    with tf.device(device):
        results = {
            "tanh (MLIR kernels)": (tf.tanh(matrix), np.tanh(matrix)),
            "top_k (nvcc kernels)": (tf.math.top_k(matrix, 8).values, -np.sort(-matrix)[:, :8]),
            "matmul (cuBLAS)": (tf.matmul(matrix, matrix), matrix @ matrix),
            "Cholesky (cuSOLVER)": (tf.linalg.cholesky(definite), np.linalg.cholesky(definite)),
            "FFT (cuFFT)": (tf.signal.fft(matrix.astype(np.complex64)), np.fft.fft(matrix)),
            "convolution (cuDNN)": (
                tf.nn.conv2d(images, filters, 1, "VALID"),
                np.einsum("nhwcij,ijco->nhwo", patches, filters),
            ),
            "compiled function (XLA)": (compiled(tf.identity(matrix)), np.sin(matrix) @ np.exp(matrix)),
        }
    for name, (result, expected) in results.items():
        if not result.backing_device.endswith(device):
            sys.exit(f"{name} ran on {result.backing_device}, not on {device}")
        np.testing.assert_allclose(result.numpy(), expected, rtol=1e-3, atol=1e-3, err_msg=name)
        print(f"{name}: right on {device}")


def main(capability: str) -> None:
    if not tf.test.is_built_with_cuda():
        sys.exit("This TensorFlow was built without CUDA")
    details = [tf.config.experimental.get_device_details(gpu) for gpu in tf.config.list_physical_devices("GPU")]
    capabilities = [".".join(map(str, gpu["compute_capability"])) for gpu in details]
    if capability not in capabilities:
        sys.exit(f"TensorFlow sees no GPU of compute capability {capability}; it sees {capabilities or 'none'}")
    compare_with_numpy(f"GPU:{capabilities.index(capability)}")


if __name__ == "__main__":
    main(sys.argv[1])
