"""Writing a file only if it differs, so that a rerun restarts nothing."""

from pathlib import Path

from ..files import write_text


def update_text(path: Path, text: str, mode: int = 0o644) -> bool:
    if changed := not path.is_file() or path.read_text() != text:
        write_text(path, text, mode)
    return changed
