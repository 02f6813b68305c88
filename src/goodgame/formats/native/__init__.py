"""goodgame's own file format, which docs/formats.md describes."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.formats.native.container import MALFORMED, METADATA_KEY, pack, unpack
from goodgame.formats.native.format1 import migrate_network
from goodgame.formats.native.network import LEARNER
from goodgame.formats.native.schema import Place

__all__ = ["GAME_KIND", "GAME_SUFFIX", "MALFORMED", "METADATA_KEY", "NATIVE_SUFFIX", "read", "to_bytes"]

NATIVE_SUFFIX, GAME_SUFFIX = ".safetensors", ".goodgame"
GAME_KIND = "game"
"""The key `kind` has this value in a game file."""


def _read_network(stored: dict[str, Any], place: Place) -> Any:
    """Of a game file, this is the live network. An autosave has none of its own."""
    if stored.get("kind") == GAME_KIND:
        stored, place = stored["game"]["network"], place / "game" / "network"
    return None if "shown" in stored else LEARNER.read(stored, place)


_NETWORK_FILE = replace(LEARNER, read=_read_network)


def to_bytes(learner: Learner) -> bytes:
    return pack(LEARNER, learner)


def read(path: Path) -> Learner:
    learner: Learner | None = unpack(_NETWORK_FILE, path, migrate_network)
    if learner is None:
        raise GoodgameError(f"{path.name} is an autosave. Its networks are in the folder “networks” beside it.")
    return learner
