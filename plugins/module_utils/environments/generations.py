"""A recipe's environments on one box, and which of them `<root>/envs/<recipe>` points at."""

from pathlib import Path

from ..errors import Failure
from ..files import Json, is_locked, read_json, remove, sync_folder, write_json
from ..layout import Layout, check_recipe_name

# Written last, so a generation without it is half made.
MARKER = "gb10.json"


class Generations:
    """The link says which generation is current; `state.json` holds the history, proofs and holds."""

    def __init__(self, layout: Layout, recipe: str) -> None:
        self.recipe = check_recipe_name(recipe)
        self.folder = layout.generations / recipe
        self.link = layout.envs / recipe
        self.next_link = layout.envs / f".{recipe}.next"
        self._state_file = self.folder / "state.json"

    def _state(self) -> Json:
        return {"history": [], "proven": [], "held": [], **read_json(self._state_file)}

    def _save(self, **changes: list[str]) -> None:
        write_json(self._state_file, self._state() | changes)

    def all(self) -> list[Path]:
        """Oldest first, the half-made ones too."""
        return sorted(self.folder.glob("[0-9]*-*"), key=_number)

    def new_path(self, environment: str) -> Path:
        """Never a path that was used before, which a running process or the history may still name."""
        names = [*self.all(), *map(Path, self._state()["history"])]
        return self.folder / f"{max(map(_number, names), default=0) + 1}-{environment[:12]}"

    def find(self, environment: str) -> Path | None:
        matching = [path for path in self.all() if read_json(path / MARKER).get("id") == environment]
        return self.current() if self.current() in matching else next(reversed(matching), None)

    def current(self) -> Path | None:
        path = self.folder / self.link.readlink().name if self.link.is_symlink() else None
        return path if path and (path / MARKER).exists() else None

    def previous(self) -> Path | None:
        earlier = [path for name in self._history() if (path := self.folder / name) != self.current()]
        return next((path for path in reversed(earlier) if (path / MARKER).exists()), None)

    def _history(self) -> list[str]:
        """What follows the current generation in the record was rolled back, or never switched to."""
        history: list[str] = self._state()["history"]
        current = self.current()
        return history[: history.index(current.name) + 1] if current and current.name in history else history

    def is_proven(self, generation: Path | None) -> bool:
        return generation is not None and generation.name in self._state()["proven"]

    def mark_proven(self, generation: Path) -> None:
        if not self.is_proven(generation):
            self._save(proven=[*self._state()["proven"], generation.name])

    def withdraw_proof(self, generation: Path) -> None:
        if self.is_proven(generation):
            self._save(proven=[name for name in self._state()["proven"] if name != generation.name])

    def held(self) -> list[str]:
        """A rollback that was killed before its switch holds nothing."""
        current = read_json(self.link / MARKER).get("id")
        return [environment for environment in self._state()["held"] if environment != current]

    def release_holds(self) -> None:
        if self._state()["held"]:
            self._save(held=[])

    def switch_to(self, generation: Path) -> None:
        self._save(history=[*(name for name in self._history() if name != generation.name), generation.name])
        self._point_at(generation)

    def rollback_target(self) -> Path:
        if not self.current() or not (previous := self.previous()):
            raise Failure(f"{self.recipe} has no earlier environment on this box.", "There is nothing to undo.")
        return previous

    def roll_back(self) -> None:
        previous = self.rollback_target()
        rejected = read_json(self.link / MARKER)["id"]
        self._save(held=sorted({*self._state()["held"], rejected} - {read_json(previous / MARKER)["id"]}))
        self._point_at(previous)

    def _point_at(self, generation: Path) -> None:
        if self.link.exists() and not self.link.is_symlink():
            raise Failure(f"{self.link} is not a link of ours.", "Move it away.")
        remove(self.next_link)
        self.next_link.symlink_to(Path("..") / generation.relative_to(self.folder.parent.parent))
        self.next_link.replace(self.link)
        sync_folder(self.link.parent)

    def spare(self) -> list[Path]:
        """Those that are neither current, nor the one to roll back to, nor in use by a process."""
        kept = (self.current(), self.previous())
        return [path for path in self.all() if path not in kept and not in_use(path)]

    def describe(self) -> Json:
        current, previous = self.current(), self.previous()
        marker = read_json(current / MARKER) if current else {}
        return {
            "path": str(self.link) if current else "",
            "generation": current.name if current else "",
            "previous": previous.name if previous else "",
            "id": marker.get("id", ""),
            "lock": marker.get("lock", {}).get("id", ""),
            "wheels": [wheel["file"] for wheel in marker.get("lock", {}).get("wheels", [])],
            "proven": self.is_proven(current),
            "held": self.held(),
        }


def in_use(generation: Path) -> bool:
    """Each Python of a generation holds a shared lock on this file; see `startup.py`."""
    return is_locked(generation / "pyvenv.cfg", by_readers=True)


def _number(generation: Path) -> int:
    return int(generation.name.partition("-")[0])
