"""The folder in which one window keeps its work.

Each autosave is a new numbered file, and the one before it stays. So whenever the program or the disk fails, a whole
state is there to open. Each format has a subfolder of its own, so the work of other versions is never changed.
"""

import contextlib
import itertools
import time
from pathlib import Path

import filelock

from goodgame.engine.errors import GoodgameError
from goodgame.files.atomic import PARTIAL_SUFFIX, make_folder, write_atomically
from goodgame.formats.native.container import VERSION, pack, unpack
from goodgame.session.state import State
from goodgame.session.storage import format1
from goodgame.session.storage.game_schema import game_schema
from goodgame.session.storage.part_files import PartFiles


class Workspace:
    def __init__(self, window_folder: Path, lock: filelock.BaseFileLock | None = None) -> None:
        self.folder = window_folder / f"format-{VERSION}"
        self.notices: list[str] = []
        """What the user should be told about the loading."""
        self._lock = lock
        self._parts = PartFiles(self.folder)
        self._schema = game_schema(self._parts.codecs)
        self._previous: set[Path] = set()
        """The last autosave and the files that it names."""
        self._spared: set[Path] = set()
        """Files that could be neither read nor set aside."""

    @classmethod
    def claim(cls, home: Path, number: int = 0) -> tuple[Workspace, int]:
        """The first workspace that no window has, or the one with this number. The lock ends with the process."""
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
            workspace = cls(folder, lock)
            if tried > 1 and not number:
                workspace.notices.append(
                    f"goodgame is open already, so this is window {tried}. It keeps its own work, "
                    f"which is back whenever you have {tried} windows open."
                )
            return workspace, tried
        raise AssertionError

    def release(self) -> None:
        if self._lock:
            self._lock.release()

    def load(self) -> State | None:
        """The newest whole state, if there is one. At the first start, that is what goodgame 1.0 left."""
        if not _autosaves(self.folder):
            return self._load_format_1()
        state = self._load_newest()
        if unreadable := self._parts.unreadable:
            # What only a damaged autosave named must not be swept away as unused.
            for path in unreadable | (self._parts.on_disk() - self._previous):
                self._set_aside(path)
            self._tell_of(unreadable, f"set aside in {self.folder / 'damaged'}", state)
        return state

    def save(self, state: State) -> None:
        self._parts.used = set()
        content = pack(self._schema, state)
        number = max((int(path.stem.partition("-")[2]) for path in _autosaves(self.folder)), default=0) + 1
        make_folder(self.folder)
        write_atomically(autosave := self.folder / f"autosave-{number:08}.safetensors", content)
        self._parts.forget_unused()
        named = {autosave, *self._parts.used}
        keep, self._previous = self._previous | named | self._spared, named
        everything = {*self._parts.on_disk(), *_autosaves(self.folder), *self.folder.rglob(f".*{PARTIAL_SUFFIX}")}
        for path in everything - keep:
            with contextlib.suppress(OSError):  # on Windows a virus scanner may hold it; the next sweep gets it
                path.unlink()

    def _load_newest(self) -> State | None:
        """An autosave whose live network is lost is opened only if no other has its own."""
        best: State | None = None
        for path in reversed(_autosaves(self.folder)):
            self._parts.used = set()
            try:
                state: State = unpack(self._schema, path)
            except GoodgameError, OSError:
                self._parts.unreadable.add(path)
                continue
            is_whole = self._parts.holds(state.game.learner) or not self._parts.unreadable
            if is_whole or best is None:
                best, self._previous = state, {path, *self._parts.used}
            if is_whole:
                break
        return best

    def _load_format_1(self) -> State | None:
        state, unreadable = None, set[Path]()
        for path in reversed(_autosaves(self.folder.parent)):
            try:
                state = format1.read_autosave(path, unreadable)
                break
            except GoodgameError, OSError:
                unreadable.add(path)
        if unreadable:
            self._tell_of(unreadable, f"left untouched in {self.folder.parent}", state)
        return state

    def _tell_of(self, unreadable: set[Path], fate: str, state: State | None) -> None:
        names = ", ".join(sorted(path.name for path in unreadable)[:3])
        outcome = "The last good work is open." if state else "No earlier work could be opened."
        self.notices.append(f"Could not read {names}: {fate}. {outcome}")

    def _set_aside(self, path: Path) -> None:
        aside = self.folder / "damaged" / f"{time.time_ns()}-{path.name}"
        try:
            aside.parent.mkdir(exist_ok=True)
            path.rename(aside)
        except OSError:
            self._spared.add(path)


def _autosaves(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"autosave-{'[0-9]' * 8}.safetensors"))
