"""goodgame's own network file: safetensors, with tensors named and shaped as PyTorch's `nn.Sequential` has them.

docs/formats.md describes it.
"""

import json
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from goodgame.data.inputs import Origin
from goodgame.engine.arrays import read_only
from goodgame.engine.curves import Curves
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner, Progress
from goodgame.engine.network import Network
from goodgame.engine.settings import Settings

VERSION = 1
METADATA_KEY, ORIGIN_KEY = "goodgame", "origin"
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

Tensors = dict[str, NDArray[Any]]


class NewerVersionError(GoodgameError):
    """The file was written by a later goodgame."""


def to_bytes(learner: Learner, origin: Origin | None = None) -> bytes:
    tensors, description = encode(learner)
    return pack(tensors, description | ({ORIGIN_KEY: asdict(origin)} if origin else {}))


def read(path: Path) -> Learner:
    tensors, description = unpack(path)
    with reporting_damage(path):
        return decode(tensors, description)


def read_origin(path: Path) -> Origin | None:
    with reporting_damage(path), safetensors.safe_open(path, "numpy") as file:
        description = json.loads(file.metadata()[METADATA_KEY])
        return Origin.stated(description.get(ORIGIN_KEY), description["layers"][0])


def encode(learner: Learner) -> tuple[Tensors, dict[str, Any]]:
    """A learner as tensors, and a description that JSON can hold."""
    network = learner.network
    # In nn.Sequential, Linear layers alternate with activations and hold (outputs, inputs) matrices.
    tensors: Tensors = {f"{2 * layer}.weight": weights.T for layer, weights in enumerate(network.weights)}
    tensors |= {f"{2 * layer}.bias": biases for layer, biases in enumerate(network.biases)}
    tensors |= {"goodgame.moments": learner.moments}
    tensors |= {"goodgame.curves.train": learner.curves.train, "goodgame.curves.test": learner.curves.test}
    if network.scaling is not None:
        tensors["goodgame.scaling"] = network.scaling
    return tensors, {
        "layers": network.sizes,
        "biases": network.layout.has_biases,
        "activations": network.activations,
        "output": network.output,
        "classes": network.classes,
        "neuron_ids": network.ids,
        "next_neuron_id": network.next_id,
        "muted": sorted(network.muted),
        "frozen": sorted(network.frozen),
        "settings": asdict(learner.settings),
        "progress": asdict(learner.progress),
        "marks": learner.curves.marks,
        "imported": learner.imported,
    }


def decode(tensors: Tensors, description: Mapping[str, Any]) -> Learner:
    layout = Layout(tuple(map(int, description["layers"])), bool(description["biases"]))
    layers = range(len(layout.sizes) - 1)
    network = Network.from_layers(
        [tensors[f"{2 * layer}.weight"].T for layer in layers],
        [tensors[f"{2 * layer}.bias"] for layer in layers if layout.has_biases],
        description["activations"],
        description["output"],
        list(map(str, description["classes"])),
    )
    network = replace(
        network,
        layout=layout,
        ids=tuple(tuple(map(int, ids)) for ids in description["neuron_ids"]),
        next_id=int(description["next_neuron_id"]),
        muted=frozenset(map(int, description["muted"])),
        frozen=frozenset(map(int, description["frozen"])),
        scaling=tensors["goodgame.scaling"].astype(np.float32) if "goodgame.scaling" in tensors else None,
    )
    ids = [neuron for layer in network.ids for neuron in layer]
    progress = {name: int(count) for name, count in description["progress"].items()}
    if len(set(ids)) < len(ids) or max(ids, default=-1) >= network.next_id or not network.muted <= set(ids):
        raise ValueError("its neuron identities contradict each other")
    if not network.frozen <= set(layers) or min(progress.values(), default=0) < 0:
        raise ValueError("a count is out of range")
    if not all(np.isfinite(tensor).all() for name, tensor in tensors.items() if ".samples." not in name):
        raise ValueError("it holds numbers that are not finite")
    train, test = (tensors[f"goodgame.curves.{part}"].astype(np.float64).reshape(-1, 3) for part in ("train", "test"))
    marks = tuple((int(seen), str(text)) for seen, text in description["marks"])
    curves = Curves(read_only(train), read_only(test), marks)
    moments = read_only(np.asarray(tensors["goodgame.moments"], np.float32))
    settings = Settings(**description["settings"])
    return Learner(network, settings, moments, Progress(**progress), curves, bool(description["imported"]))


def pack(tensors: Tensors, description: Mapping[str, Any]) -> bytes:
    """A safetensors file with a versioned description, and a checksum over both."""
    tensors = {name: np.ascontiguousarray(tensor) for name, tensor in tensors.items()}
    text = json.dumps({"version": VERSION, **description}, allow_nan=False)
    return safetensors.numpy.save(tensors, {METADATA_KEY: text, "crc32": _checksum(tensors, text)})


def unpack(path: Path) -> tuple[Tensors, dict[str, Any]]:
    with reporting_damage(path), safetensors.safe_open(path, "numpy") as file:
        metadata = file.metadata()
        description = json.loads(metadata[METADATA_KEY])
        if description["version"] > VERSION:
            raise NewerVersionError(f"{path.name} was saved by a newer goodgame. Update goodgame to open it.")
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        if metadata["crc32"] != _checksum(tensors, metadata[METADATA_KEY]):
            raise ValueError("its checksum does not match")
        return tensors, description


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    """Turn whatever a malformed file raises while it is decoded into one clear error."""
    try:
        yield
    except NewerVersionError:
        raise
    except KeyError as error:
        raise GoodgameError(f"{path.name} is damaged: {error} is missing.") from error
    except (GoodgameError, *MALFORMED) as error:
        raise GoodgameError(f"{path.name} is damaged or cut short: {str(error).rstrip('.')}.") from error


def _checksum(tensors: Tensors, text: str) -> str:
    checksum = zlib.crc32(text.encode())
    for name in sorted(tensors):
        checksum = zlib.crc32(tensors[name].reshape(-1).view(np.uint8).data, checksum)
    return f"{checksum:08x}"
