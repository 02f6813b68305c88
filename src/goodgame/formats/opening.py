"""Opening any network file: telling its format by its content, and inferring what it does not state."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import safetensors

from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner, no_moments
from goodgame.engine.samples import Samples
from goodgame.files.content import (
    GZIP_SIGNATURE,
    ZIP_SIGNATURE,
    check_size,
    damaged,
    glimpse,
    is_json,
    read_bytes,
    read_head,
    read_json,
    reading,
)
from goodgame.files.npz import NPY_SIGNATURE, npz_shapes, read_npz
from goodgame.formats import keras, native, neuron_json, nielsen, onnx, text2020
from goodgame.formats.arrays import containers, npy_files, parameters
from goodgame.formats.inference.completion import complete
from goodgame.formats.inference.corrections import KEYS, Corrections
from goodgame.formats.inference.records import Inference, Topic, headline, sentences, topics_named, verdict
from goodgame.formats.native.format1 import with_task_of
from goodgame.formats.partial import Arrangement, PartialNetwork, finite_floats
from goodgame.formats.pickles import reading as pickles
from goodgame.formats.pickles.files import is_pickle, is_pytorch

READABLE_SUFFIXES = (
    *(".safetensors", ".onnx", ".pt", ".pth", ".ckpt", ".pth.tar", ".keras", ".h5", ".hdf5"),
    *(".pkl", ".npz", ".npy", ".json", ".txt"),
)
_NETWORK_SUFFIXES = (".safetensors", ".onnx", ".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".joblib", ".h5", ".keras")
_TFLITE_SIGNATURE = b"TFL3"
"""It follows the first four bytes."""


@dataclass(frozen=True)
class Loaded:
    learner: Learner
    notes: tuple[str, ...] = ()
    """What was decided while reading it, in sentences for the user."""
    inferences: tuple[Inference, ...] = ()
    verdict: str = ""
    """How it does on the samples that it was tried on, in sentences."""
    headline: str = ""
    """The gist of the inferences and the verdict, as one short sentence without its full stop."""


class NetworkFile:
    """A network file of any format, read as far as it can be without data. `stated` is the result."""

    def __init__(self, path: Path) -> None:
        self._path, head = path, NPY_SIGNATURE if npy_files.parts_of(path) else read_head(path, pickles=True)
        with reading(path), np.errstate(all="ignore"):  # what overflows is refused as not finite
            try:
                content = _read(path, head)
            except KeyError as error:
                raise damaged(path, f"{error} is missing") from error
            except native.MALFORMED as error:
                raise damaged(path, error) from error
        if isinstance(content, Learner):
            # A converted file lists what was only assumed. Once the network has learnt here, that is beyond change.
            unstated = topics_named(() if content.progress.samples_seen else content.assumed)
            self.stated, self._partial = content, PartialNetwork([Arrangement(content.network)], unstated)
        else:
            finite_floats(path.name, content.arrangements[0].network.parameters)
            learner = Learner.from_elsewhere(content.arrangements[0].network, content.settings)
            self.stated, self._partial = replace(learner, trained_on=content.trained_on), content
        self.unstated = self._partial.unstated

    @property
    def summary(self) -> str:
        """What the file states, and what of it is left out or changed, in sentences."""
        return " ".join([self._stated_layers(), *self._partial.notes])

    def _stated_layers(self) -> str:
        layout = self.stated.network.layout
        if self._partial.readings:
            filters = ", ".join(str(each.units) for each in layout.weighted[: layout.convolutions])
            dense = ", ".join(map(str, layout.sizes[1 + layout.convolutions :]))
            return f"The file holds the weights of {filters} filters, and then of {dense} neurons."
        if Topic.ACTIVATIONS in self.unstated or not layout.activations:
            return f"The file holds the weights of {layout}."
        return f"The file states the layers {layout}, with {Inference(Topic.ACTIVATIONS, layout.activations)}."

    def load(self, samples: Samples | None, assume: Mapping[str, str] | None = None) -> Loaded:
        """The network, with what the file does not state inferred from these training samples if it suits them.

        `assume` holds the user's corrections, such as `{"activations": "tanh"}`.
        """
        partial, learner, corrections = self._partial, self.stated, Corrections.of(assume)
        if not partial.unstated:
            self._check_open(corrections, ())
            return Loaded(with_task_of(samples, learner), partial.notes)
        with reading(self._path):
            completion = complete(self._path.name, partial, samples, corrections)
            network = completion.network
            finite_floats(self._path.name, network.parameters)
        self._check_open(corrections, completion.inferences)
        assumed = frozenset(() if completion.is_confirmed else partial.unstated - corrections.topics)
        learner = replace(learner, network=network, moments=no_moments(network, learner.settings), assumed=assumed)
        inferences, fit = completion.inferences, completion.fit
        notes = (*partial.notes, *sentences(inferences, fit))
        return Loaded(learner, notes, inferences, verdict(inferences, fit), headline(fit))

    def _check_open(self, corrections: Corrections, inferences: tuple[Inference, ...]) -> None:
        if closed := corrections.topics - {each.topic for each in inferences}:
            keys = ", ".join(KEYS[each.topic] for each in inferences if each.topic in KEYS)
            raise GoodgameError(
                f"{self._path.name} leaves nothing to assume about “{KEYS[min(closed)]}”."
                + f" It leaves these open: {keys}." * bool(keys)
            )


def read_network(path: Path, samples: Samples | None = None, assume: Mapping[str, str] | None = None) -> Loaded:
    return NetworkFile(path).load(samples, assume)


def looks_like_network(path: Path) -> bool:
    """Whether to give a file to `read_network` rather than to the reader of data. Reads only its start."""
    if path.is_dir() or path.suffix == ".npy":
        return bool(npy_files.parts_of(path))
    if path.suffix.lower() in _NETWORK_SUFFIXES:
        return True
    try:
        head = read_head(path, pickles=True)
        if is_pickle(head):
            return is_pytorch(head)
        if keras.is_keras(head):
            return True
        if head.startswith(ZIP_SIGNATURE):
            with _unpacked(path) as unpacked:
                return parameters.holds_weights(npz_shapes(unpacked))
    except GoodgameError:
        return False  # either reader names the cause
    start = glimpse(head)
    if is_json(path, start):
        return not re.search(r'"(values|targets)"\s*:', start, re.IGNORECASE)
    return (
        head.startswith(_TFLITE_SIGNATURE, 4)
        or containers.is_safetensors(head)
        or onnx.is_onnx(head)
        or text2020.recognises(start)
    )


@contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    """The file itself or, if it is gzipped, an unpacked copy, for the readers that move about in a file."""
    with reading(path):
        with path.open("rb") as file:
            is_gzipped = file.read(len(GZIP_SIGNATURE)) == GZIP_SIGNATURE
        if not is_gzipped:
            yield path
            return
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            (copy := Path(folder, path.name)).write_bytes(read_bytes(path))
            yield copy


def _is_native(path: Path) -> bool:
    check_size(path, size := path.stat().st_size, size)
    with safetensors.safe_open(path, "numpy") as file:
        return native.METADATA_KEY in (file.metadata() or {})


def _read(path: Path, head: bytes) -> Learner | PartialNetwork:
    if head.startswith(_TFLITE_SIGNATURE, 4):
        raise GoodgameError(
            f"{path.name} is a TensorFlow Lite (LiteRT) model, which goodgame does not read. "
            "Open the .keras or .h5 file that it was made from, or convert it to ONNX."
        )
    if keras.is_keras(head):
        return keras.read(path)
    if is_pickle(head):
        return pickles.read(path)
    if head.startswith(NPY_SIGNATURE):
        return parameters.read(path.name, npy_files.read_parts(path))
    if containers.is_safetensors(head):
        with _unpacked(path) as unpacked:
            if _is_native(unpacked):
                return native.read(unpacked)
            return parameters.read(path.name, containers.read_safetensors(unpacked))
    if head.startswith(ZIP_SIGNATURE):
        with _unpacked(path) as unpacked:
            return parameters.read(path.name, read_npz(unpacked))
    if onnx.is_onnx(head):
        return onnx.read(path)
    if is_json(path, start := glimpse(head)):
        return _read_json(path)
    if text2020.recognises(start):
        return text2020.read(path)
    raise GoodgameError(
        f"{path.name} is damaged, or is not a network that goodgame reads: "
        "safetensors, ONNX, PyTorch, Keras, .npz, JSON or 2020 text."
    )


def _read_json(path: Path) -> PartialNetwork:
    content = read_json(path)
    if isinstance(content, dict) and content.keys() & {"inputlayer", "synapses"}:
        return neuron_json.read(path, content)
    if isinstance(content, dict) and content.keys() >= {"sizes", "weights", "biases"}:
        return nielsen.read(path, content)
    if isinstance(content, dict) and "modeltopology" in content:
        raise GoodgameError(
            f"{path.name} is a TensorFlow.js model, whose weights are in other files. "
            "Open the .keras or .h5 file that it was made from."
        )
    if isinstance(content, dict) and content.keys() >= {"class_name", "config"}:
        raise GoodgameError(
            f"{path.name} describes the layers of a Keras model, but holds no weights. "
            "Open the .h5 or .keras file that was saved with it."
        )
    if isinstance(content, list) and content and isinstance(content[0], dict) and "values" in content[0]:
        raise GoodgameError(f"{path.name} holds a data set, not a network. Open it as data.")
    return parameters.read(path.name, dict(containers.json_arrays(content)))
