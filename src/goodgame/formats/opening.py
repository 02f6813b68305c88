"""Opening any network file: telling its format by its content, and settling what it leaves unsaid."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import safetensors

from goodgame.data.inputs import Origin
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.files.content import ZIP_SIGNATURE, check_size, damaged, glimpse, is_json, read_head, read_json, reading
from goodgame.files.npz import npz_shapes, read_npz
from goodgame.formats import native, neuron_json, nielsen, text2020
from goodgame.formats.arrays import containers, parameters
from goodgame.formats.inference.search import infer
from goodgame.formats.onnx import file as onnx_file
from goodgame.formats.partial import PartialNetwork, finite_floats

READABLE_SUFFIXES = (".safetensors", ".onnx", ".npz", ".json", ".txt")
_NETWORK_SUFFIXES = (".safetensors", ".onnx", ".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".joblib", ".h5", ".keras")


@dataclass(frozen=True)
class Loaded:
    learner: Learner
    notes: tuple[str, ...] = ()
    """What was decided while reading it, in sentences for the user."""
    origin: Origin | None = None


class NetworkFile:
    """A network file of any format, read as far as it can be without data."""

    def __init__(self, path: Path) -> None:
        self._path, head = path, read_head(path)
        self._content: Learner | PartialNetwork
        with reading(path):
            try:
                if containers.is_safetensors(head) and _is_native(path):
                    self._content, self.origin = native.read(path), native.read_origin(path)
                    return
                with np.errstate(all="ignore"):  # what overflows is refused as not finite
                    self._content = _read_partial(path, head)
                self.origin = self._content.origin
            except KeyError as error:
                raise damaged(path, f"{error} is missing") from error
            except native.MALFORMED as error:
                raise damaged(path, error) from error

    def settled(self, samples: Samples | None) -> Loaded:
        """The network, with what the file does not state settled on these training samples."""
        if isinstance(self._content, Learner):
            return Loaded(self._content, origin=self.origin)
        with reading(self._path):
            network, notes = infer(self._content, samples)
            finite_floats(self._path.name, network.parameters)
            return Loaded(Learner.from_elsewhere(network, self._content.settings), notes, self.origin)


def read_network(path: Path, samples: Samples | None = None) -> Loaded:
    return NetworkFile(path).settled(samples)


def looks_like_network(path: Path) -> bool:
    """Whether to give a file to `read_network` rather than to the reader of data. Reads only its start."""
    if path.is_dir():
        return False
    if path.suffix.lower() in _NETWORK_SUFFIXES:
        return True
    try:
        head = read_head(path)
        if head.startswith(ZIP_SIGNATURE):
            return parameters.holds_weights(npz_shapes(path))
    except GoodgameError:
        return False  # either reader names the cause
    start = glimpse(head)
    if is_json(path, start):
        return not re.search(r'"(values|targets)"\s*:', start, re.IGNORECASE)
    return containers.is_safetensors(head) or onnx_file.is_onnx(head) or text2020.recognises(start)


def _is_native(path: Path) -> bool:
    check_size(path, size := path.stat().st_size, size)
    with safetensors.safe_open(path, "numpy") as file:
        return native.METADATA_KEY in (file.metadata() or {})


def _read_partial(path: Path, head: bytes) -> PartialNetwork:
    if containers.is_safetensors(head):
        return parameters.read(path.name, containers.read_safetensors(path))
    if head.startswith(ZIP_SIGNATURE):
        return parameters.read(path.name, read_npz(path))
    if onnx_file.is_onnx(head):
        return onnx_file.read(path)
    if is_json(path, start := glimpse(head)):
        return _read_json(path)
    if text2020.recognises(start):
        return text2020.read(path)
    raise GoodgameError(
        f"{path.name} is damaged, or is not a network that goodgame reads: safetensors, ONNX, .npz, JSON or 2020 text."
    )


def _read_json(path: Path) -> PartialNetwork:
    content = read_json(path)
    if isinstance(content, dict) and content.keys() & {"inputlayer", "synapses"}:
        return neuron_json.read(path, content)
    if isinstance(content, dict) and content.keys() >= {"sizes", "weights", "biases"}:
        return nielsen.read(path, content)
    if isinstance(content, list) and content and isinstance(content[0], dict) and "values" in content[0]:
        raise GoodgameError(f"{path.name} holds a data set, not a network. Open it as data.")
    return parameters.read(path.name, dict(containers.json_arrays(content)))
