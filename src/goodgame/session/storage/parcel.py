"""The temporary folder in which the Python API hands a game to the window."""

from pathlib import Path

from goodgame.formats.native.container import pack, unpack
from goodgame.session.state import State
from goodgame.session.storage.game_schema import LargeParts, game_schema

_FILE = "game.safetensors"
_WHOLE_GAME = game_schema(LargeParts())


def write(folder: Path, state: State) -> None:
    (folder / _FILE).write_bytes(pack(_WHOLE_GAME, state))


def take(folder: Path) -> State:
    """Read the game, and delete the folder."""
    try:
        state: State = unpack(_WHOLE_GAME, folder / _FILE)
        return state
    finally:
        discard(folder)


def discard(folder: Path) -> None:
    (folder / _FILE).unlink(missing_ok=True)
    folder.rmdir()
