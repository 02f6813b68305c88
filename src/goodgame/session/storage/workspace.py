"""The folder in which one window keeps its work.

Each autosave is a new numbered file, and the one before it stays. So whenever the program or the disk fails, a whole
state is there to open.
"""

import contextlib
import itertools
import time
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import filelock

from goodgame.engine.errors import GoodgameError
from goodgame.files.atomic import PARTIAL_SUFFIX, make_folder, write_atomically
from goodgame.formats import native
from goodgame.session.state import State
from goodgame.session.storage import game_files

_Stored = TypeVar("_Stored")


class Desk:
    def __init__(self, folder: Path, lock: filelock.BaseFileLock | None = None) -> None:
        self.folder = folder
        self.notices: list[str] = []
        """What the user should be told about the loading."""
        self._lock = lock
        self._last_named: set[Path] = set()
        self._unread: list[Path] = []
        self._spared: set[Path] = set()
        """Files that could be neither read nor set aside."""

    @classmethod
    def claim(cls, home: Path, number: int = 0) -> tuple["Desk", int]:
        """The first desk that no other window has, or the one with this number. The lock ends with the process."""
        for tried in itertools.count(number or 1):
            folder = home / f"window-{tried}"
            lock = filelock.FileLock(folder / "lock")
            try:
                folder.mkdir(parents=True, exist_ok=True)
                lock.acquire(timeout=2 if tried == number else 0)
            except filelock.Timeout:
                continue
            except OSError:  # nothing can be written here, so nothing can be overwritten; saving will say so
                return cls(folder), tried
            desk = cls(folder, lock)
            if tried > 1 and not number:
                desk.notices.append(
                    f"goodgame is open already, so this is window {tried}. It keeps its own work, "
                    f"which is back whenever you have {tried} windows open."
                )
            return desk, tried
        raise AssertionError

    def release(self) -> None:
        if self._lock:
            self._lock.release()

    def load(self) -> State | None:
        """The newest whole state, if there is one."""
        state = self._newest_state()
        if self._unread:
            # What only a damaged autosave named must not be swept away as unused.
            for path in self._stored() - self._last_named:
                self._set_aside(path)
            names = ", ".join(path.name for path in self._unread[:3])
            outcome = "The last good work is open." if state else "No earlier work could be opened."
            self.notices.append(f"Could not read {names}: set aside in {self.folder / 'damaged'}. {outcome}")
        return state

    def _newest_state(self) -> State | None:
        learner_at = cache(lambda key: self._read(self._network_path(key), native.read))
        dataset_at = cache(lambda key: self._read(self._data_path(key), game_files.read_dataset))
        try:
            for path in reversed(self._autosaves()):
                state = self._read(path, lambda path: game_files.read_state(path, learner_at, dataset_at))
                if state:
                    self._last_named = {path, *self._named_by(state)}
                    return state
        except native.NewerVersionError:
            self.notices.append(
                "The saved work here is from a newer goodgame. It is untouched; this one saves beside it."
            )
            self.folder /= f"format-{native.VERSION}"
            return self._newest_state()
        return None

    def save(self, state: State) -> None:
        named = self._named_by(state)
        for path, content in named.items():
            if not path.exists():
                _write(path, content())
        number = max((int(path.stem.partition("-")[2]) for path in self._autosaves()), default=0) + 1
        autosave = self.folder / f"autosave-{number:08}.safetensors"
        _write(autosave, game_files.state_bytes(state))
        keep, self._last_named = self._last_named | {autosave, *named}, {autosave, *named}
        everything = {*self._stored(), *self._autosaves(), *self.folder.rglob(f".*{PARTIAL_SUFFIX}")}
        for path in everything - keep - self._spared:
            with contextlib.suppress(OSError):  # on Windows a virus scanner may hold it; the next sweep gets it
                path.unlink()

    def _named_by(self, state: State) -> dict[Path, Callable[[], bytes]]:
        named: dict[Path, Callable[[], bytes]] = {}
        for kept in (*state.game.shelf, *state.records):
            named[self._network_path(kept.key)] = partial(native.to_bytes, kept.learner)
        for key, dataset in state.datasets.items():
            named[self._data_path(key)] = partial(game_files.dataset_bytes, dataset)
        return named

    def _read(self, path: Path, read: Callable[[Path], _Stored]) -> _Stored | None:
        try:
            return read(path)
        except native.NewerVersionError:
            raise
        except (GoodgameError, OSError):
            self._unread.append(path)
            self._set_aside(path)
            return None

    def _set_aside(self, path: Path) -> None:
        aside = self.folder / "damaged" / f"{time.time_ns()}-{path.name}"
        try:
            aside.parent.mkdir(exist_ok=True)
            path.rename(aside)
        except OSError:
            self._spared.add(path)

    def _stored(self) -> set[Path]:
        return {*self.folder.glob("networks/*.safetensors"), *self.folder.glob("data/*.safetensors")}

    def _autosaves(self) -> list[Path]:
        return sorted(self.folder.glob(f"autosave-{'[0-9]' * 8}.safetensors"))

    def _network_path(self, key: str) -> Path:
        return self.folder / "networks" / f"{Path(key).name}.safetensors"

    def _data_path(self, key: str) -> Path:
        return self.folder / "data" / f"{Path(key).name}.safetensors"


def _write(path: Path, content: bytes) -> None:
    make_folder(path.parent)
    write_atomically(path, content)
