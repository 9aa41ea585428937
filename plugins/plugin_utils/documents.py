"""Changing every text in a JSON value."""

from collections.abc import Callable
from typing import Any

from ..module_utils.network import redact


def map_text(change: Callable[[str], str], value: Any) -> Any:
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {key: map_text(change, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_text(change, item) for item in value]
    return value


def redacted(value: Any) -> Any:
    """Text by text, since in serialised JSON an address can swallow the backslash of a quote that follows it."""
    return map_text(redact, value)
