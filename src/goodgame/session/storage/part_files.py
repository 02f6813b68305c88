"""The files in which a workspace keeps the large parts of a game. Each is written once and never changed."""

from collections.abc import Callable, Hashable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.files.atomic import make_folder, write_atomically
from goodgame.formats.native.container import pack, unpack
from goodgame.formats.native.network import LEARNER, SETTINGS
from goodgame.formats.native.schema import Codec, Place, plain
from goodgame.session.state import new_key
from goodgame.session.storage.game_schema import DATASET, GROUP, SAMPLE, LargeParts

_FOLDERS = ("networks", "data", "samples")
_KEY = plain(str, "the key of a file", lambda key: key.isascii() and key.isalnum())


class PartFiles:
    """The parts of a game are immutable, so one that is still the same object in memory needs no new file."""

    def __init__(self, folder: Path) -> None:
        self.used: set[Path] = set()
        """The files of the parts that were written or read since this was last emptied."""
        self.unreadable: set[Path] = set()
        self._folder = folder
        self._paths: dict[Hashable, Path] = {}
        self._contents: dict[Path, Any] = {}
        """Holding on to each part keeps its `id` from being given to another object."""
        self._network = self._apart("networks", LEARNER, _identity_of_learner)
        self.codecs = LargeParts(
            Codec(self._write_learner, self._read_learner),
            self._apart("data", DATASET, id),
            self._apart("samples", SAMPLE, id),
            self._apart("samples", GROUP, lambda group: tuple(map(id, group))),
        )

    def on_disk(self) -> set[Path]:
        return {path for name in _FOLDERS for path in self._folder.glob(f"{name}/*.safetensors")}

    def holds(self, learner: Learner) -> bool:
        return _identity_of_learner(learner) in self._paths

    def forget_unused(self) -> None:
        self._paths = {identity: path for identity, path in self._paths.items() if path in self.used}
        self._contents = {path: self._contents[path] for path in self._paths.values()}

    def _apart(self, subfolder: str, schema: Codec, identify: Callable[[Any], Hashable]) -> Codec:
        """Stores a part in a file of its own, and its key in the game's file."""

        def write(part: Any, _: Place) -> dict[str, Any]:
            path = self._paths.get(identity := identify(part))
            if path is None or not path.exists():
                path = self._folder / subfolder / f"{new_key()}.safetensors"
                make_folder(path.parent)
                write_atomically(path, pack(schema, part))
                self._paths[identity], self._contents[path] = path, part
            self.used.add(path)
            return {"stored_as": path.stem}

        def read(stored: dict[str, Any], place: Place) -> Any:
            path = self._folder / subfolder / f"{_KEY.read(stored['stored_as'], place)}.safetensors"
            if path not in self._contents:
                try:
                    self._contents[path] = unpack(schema, path)
                except GoodgameError, OSError:
                    self.unreadable.add(path)
                    return None
                self._paths[identify(self._contents[path])] = path
            self.used.add(path)
            return self._contents[path]

        return Codec(write, read)

    def _write_learner(self, learner: Learner, place: Place) -> dict[str, Any]:
        """Moving a slider does not write the weights again: the new settings go into the game's file."""
        stored: dict[str, Any] = self._network.write(learner, place)
        if learner.settings != self._contents[self._paths[_identity_of_learner(learner)]].settings:
            stored["settings"] = SETTINGS.write(learner.settings, place)
        return stored

    def _read_learner(self, stored: dict[str, Any], place: Place) -> Learner | None:
        learner: Learner | None = self._network.read(stored, place)
        if learner and "settings" in stored:
            return replace(learner, settings=SETTINGS.read(stored["settings"], place / "settings"))
        return learner


def _identity_of_learner(learner: Learner) -> Hashable:
    return tuple(id(getattr(learner, each.name)) for each in fields(learner) if each.name != "settings")
