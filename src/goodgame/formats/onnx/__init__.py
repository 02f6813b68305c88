"""Reading and writing ONNX. The onnx package is slow to import, so the modules here are imported only for a file."""

from pathlib import Path

from goodgame.engine.learner import Learner
from goodgame.formats.partial import PartialNetwork


def is_onnx(head: bytes) -> bool:
    """A model starts with its first field, a small version number, and the tag of a later field."""
    return len(head) > 2 and head[0] == 0x08 and 0 < head[1] < 32 and head[2] in b"\x12\x1a\x22\x28\x32\x3a\x42"


def read(path: Path) -> PartialNetwork:
    from goodgame.formats.onnx.reading import read_model

    return read_model(path)


def to_bytes(learner: Learner) -> bytes:
    from goodgame.formats.onnx.writing import model_of

    return bytes(model_of(learner).SerializeToString())
