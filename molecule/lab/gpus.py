"""What the fake `nvidia-smi` can report, as the text of the file that drives it.

A line is a GPU: name, compute capability, driver, memory, the driver's CUDA version. A line that starts with `!` is
printed as the driver's error instead.
"""

FILE = "/etc/lab-gpus"
PRESETS = {
    "gb10": "NVIDIA GB10, 12.1, 580.95.05, [N/A], 13.0",
    "thor": "NVIDIA Thor, 11.0, 580.00, [N/A], 13.0",
    "several": "NVIDIA GH200 480GB, 9.0, 580.95.05, 97871 MiB, 13.0\nNVIDIA GB10, 12.1, 580.95.05, [N/A], 13.0",
    "old_driver": "NVIDIA GB10, 12.1, 570.172.08, [N/A], 12.8",
    "dead_driver": (
        "!NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA driver."
        " Make sure that the latest NVIDIA driver is installed and running."
    ),
}


def text(gpus: str) -> str:
    """The file for a preset's name, or for lines of the caller's own."""
    if gpus not in PRESETS and not gpus.startswith("!") and ", " not in gpus:
        raise ValueError(f"unknown gpus {gpus!r}: choose from {', '.join(PRESETS)}")
    return PRESETS.get(gpus, gpus) + "\n"
