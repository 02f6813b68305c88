"""The named arrays in other programs' safetensors and JSON files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
from numpy.typing import NDArray

from goodgame.engine.errors import GoodgameError
from goodgame.files.content import read_bytes
from goodgame.files.npz import Arrays

_KINDS = {
    **{f"{letter}{8 * size}": f"<{letter.lower()}{size}" for letter in "IU" for size in (1, 2, 4, 8)},
    "F16": "<f2",
    "F32": "<f4",
    "F64": "<f8",
    "BOOL": "?",
}


def is_safetensors(head: bytes) -> bool:
    """The file starts with the length of a JSON header, as eight bytes."""
    return head[8:9] == b"{" and head[5:8] == b"\0\0\0"


def read_safetensors(path: Path) -> Arrays:
    arrays = {}
    for name, tensor in safetensors.deserialize(read_bytes(path)):  # type: ignore[no-untyped-call]
        values: NDArray[Any]
        if tensor["dtype"] == "BF16":
            values = from_bfloat16(np.frombuffer(tensor["data"], "<u2"))
        elif tensor["dtype"] in _KINDS:
            values = np.frombuffer(tensor["data"], _KINDS[tensor["dtype"]])
        else:
            raise GoodgameError(f"{path.name} holds numbers of type {tensor['dtype']}. Save it as float32.")
        arrays[name] = values.reshape(tensor["shape"])
    return dict(sorted(arrays.items()))


def from_bfloat16(words: NDArray[Any]) -> NDArray[np.float32]:
    """Each is the upper half of a float32, for which NumPy has no type."""
    return (words.astype(np.uint32) << 16).view(np.float32)


def json_arrays(content: object, name: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """The lists of numbers or names anywhere in parsed JSON, each named by the way to it: `layers.0.weights`."""
    if isinstance(content, list) and content:
        first = content[0][0] if isinstance(content[0], list) and content[0] else content[0]
        lengths = {len(each) if isinstance(each, list) else -1 for each in content}
        biases = name.endswith("biases") and isinstance(content[0], list)
        is_names = all(isinstance(each, str) for each in content)
        if is_names or (isinstance(first, int | float) and len(lengths) == 1 and not biases):
            yield name, np.array(content, object if is_names else None)
            return
    children = content.items() if isinstance(content, dict) else enumerate(content) if isinstance(content, list) else ()
    for key, child in children:
        yield from json_arrays(child, f"{name}.{key}".lstrip("."))
