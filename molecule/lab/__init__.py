"""Boxes to run the playbooks against: Debian 13 with real sshd, sudo, apt and nvcc. Only `nvidia-smi` is a fake."""

from .box import Box, Spec
from .fleet import Lab

__all__ = ["Box", "Lab", "Spec"]
