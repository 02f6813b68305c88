"""goodgame's own file format, which docs/formats.md describes."""

from dataclasses import asdict
from pathlib import Path

from goodgame.data.inputs import Origin
from goodgame.engine.learner import Learner
from goodgame.formats.native.container import MALFORMED, METADATA_KEY, pack, read_json, reporting_damage, unpack
from goodgame.formats.native.format1 import migrate_network
from goodgame.formats.native.network import LEARNER
from goodgame.formats.native.schema import Codec

__all__ = ["MALFORMED", "METADATA_KEY", "read", "to_bytes"]


def to_bytes(learner: Learner, origin: Origin | None = None) -> bytes:
    more = {"origin": asdict(origin)} if origin else {}
    return pack(Codec(lambda value, place: LEARNER.write(value, place) | more, LEARNER.read), learner)


def read(path: Path) -> Learner:
    learner: Learner = unpack(LEARNER, path, migrate_network)
    return learner


def read_origin(path: Path) -> Origin | None:
    stored = read_json(path)
    with reporting_damage(path):
        return Origin.stated(stored.get("origin"), stored["layers"][0])
