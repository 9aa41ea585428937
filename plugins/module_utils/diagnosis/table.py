"""Every known failure. Where two signatures match one line, the earlier one has it."""

from .signatures import bazel, box, build, cuda, fetch, gpu, packages, paddle

TOPICS = {
    "The box": box.SIGNATURES,
    "Paddle builds": paddle.SIGNATURES,
    "Bazel builds: TensorFlow and JAX": bazel.SIGNATURES,
    "CUDA compilers": cuda.SIGNATURES,
    "Imports and smoke tests": gpu.SIGNATURES,
    "Downloads and git": fetch.SIGNATURES,
    "apt, pip and uv": packages.SIGNATURES,
    "Any build": build.SIGNATURES,
}
SIGNATURES = tuple(signature for topic in TOPICS.values() for signature in topic)
