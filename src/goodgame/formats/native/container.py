"""The container of everything that goodgame stores: a safetensors file with versioned JSON and a checksum."""

import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from goodgame.engine.errors import GoodgameError
from goodgame.formats.native.schema import Codec, Place, Tensors

VERSION = 2
METADATA_KEY = "goodgame"
MALFORMED = (
    safetensors.SafetensorError,
    ArithmeticError,
    AttributeError,
    IndexError,
    RecursionError,
    TypeError,
    ValueError,
)
"""What decoding raises when a file's values are not of the kinds and sizes that its format demands."""

Migration = Callable[[dict[str, Any], Tensors], dict[str, Any]]
"""Turns the JSON of format 1 into that of format 2, and renames the tensors to match."""


def pack(schema: Codec, value: Any) -> bytes:
    place = Place()
    text = json.dumps({"version": VERSION, **schema.write(value, place)}, allow_nan=False, separators=(",", ":"))
    tensors = {name: np.ascontiguousarray(tensor) for name, tensor in place.tensors.items()}
    return safetensors.numpy.save(tensors, {METADATA_KEY: text, "crc32": _checksum(tensors, text)})


def unpack(schema: Codec, path: Path, migrate: Migration | None = None) -> Any:
    """Whatever a malformed file raises while it is decoded becomes one clear error."""
    try:
        stored, tensors = _read_checked(path)
        if stored["version"] <= VERSION:
            stored = migrate(stored, tensors) if migrate and stored["version"] == 1 else stored
            return schema.read(stored, Place(tensors))
    except KeyError as error:
        raise GoodgameError(f"{path.name} is damaged: {error} is missing.") from error
    except (GoodgameError, *MALFORMED) as error:
        raise GoodgameError(f"{path.name} is damaged or cut short: {str(error).rstrip('.')}.") from error
    raise GoodgameError(f"{path.name} was saved by a newer goodgame. Update goodgame to open it.")


def _read_checked(path: Path) -> tuple[dict[str, Any], Tensors]:
    with safetensors.safe_open(path, "numpy") as file:
        metadata = file.metadata()
        stored = json.loads(metadata[METADATA_KEY])
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
    if stored["version"] <= VERSION and metadata["crc32"] != _checksum(tensors, metadata[METADATA_KEY]):
        raise ValueError("its checksum does not match")
    return stored, tensors


def _checksum(tensors: Tensors, text: str) -> str:
    checksum = zlib.crc32(text.encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].reshape(-1).view(np.uint8).data, checksum)
    return f"{checksum:08x}"
