"""goodgame's own file format, which docs/formats.md describes."""

from pathlib import Path

from goodgame.engine.learner import Learner
from goodgame.formats.native.container import MALFORMED, METADATA_KEY, pack, unpack
from goodgame.formats.native.format1 import migrate_network
from goodgame.formats.native.network import LEARNER

__all__ = ["MALFORMED", "METADATA_KEY", "read", "to_bytes"]


def to_bytes(learner: Learner) -> bytes:
    return pack(LEARNER, learner)


def read(path: Path) -> Learner:
    learner: Learner = unpack(LEARNER, path, migrate_network)
    return learner
