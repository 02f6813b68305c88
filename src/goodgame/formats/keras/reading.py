"""Opening a Keras file: finding its configuration, and giving each layer its weights.

A `.keras` file is a zip archive of a configuration and a weights file. An `.h5` file has both in one, or only weights.
"""

import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from goodgame.data.mnist import PICTURE
from goodgame.engine.errors import GoodgameError
from goodgame.files.content import MAX_JSON_BYTES, ZIP_SIGNATURE, check_size, damaged, read_bytes
from goodgame.files.hdf5 import Hdf5Content, read_hdf5
from goodgame.files.names import natural_order
from goodgame.formats.arrays import parameters
from goodgame.formats.chain import ChainBuilder
from goodgame.formats.inference.records import listed
from goodgame.formats.keras.config import MODELS, KerasLayer, parse_layer
from goodgame.formats.keras.layers import add_layer, weight_counts
from goodgame.formats.partial import PartialNetwork
from goodgame.formats.pending import Array

MAX_KERAS_LAYERS = 2000
_LIST_OF_LAYERS = re.compile(r"(?:^|(?<=/))(?:layers|_layer_checkpoint_dependencies)/")

Folders = dict[str, list[Array]]
"""The arrays of each layer by its path, such as `sequential/dense_1`."""


def read_model(path: Path) -> PartialNetwork:
    content, config = read_bytes(path), None
    if content.startswith(ZIP_SIGNATURE):
        try:
            content, config = _unzipped(path, content)
        except RuntimeError as error:  # zipfile's error for a password, or a version that it does not know
            raise damaged(path, error) from error
    stored = read_hdf5(path, content, ["model_config", "backend", "layer_names", "weight_names"])
    if (config := config or next(iter(stored.texts.get("model_config", ())), None)) is None:
        return _weights_alone(path, stored)
    model = parse_layer(path.name, json.loads(config))
    if model.kind not in MODELS:
        raise GoodgameError(f"{path.name} is of a custom class, which is code that goodgame never runs.")
    if len(layers := list(model.leaves())) > MAX_KERAS_LAYERS:
        raise GoodgameError(f"{path.name} has {len(layers):,} layers; the limit is {MAX_KERAS_LAYERS:,}.")
    if "model_config" in stored.texts:
        _assign_by_name(model, stored)
    else:
        _assign_by_kind(model, _folders(stored))
    chain = ChainBuilder(path.name, _input_shape(model, layers))
    for layer in layers:
        add_layer(chain, layer)
    return chain.finish()


def _unzipped(path: Path, content: bytes) -> tuple[bytes, str]:
    """The weights file and the configuration."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if "model.weights.h5" not in archive.namelist():
            raise GoodgameError(f"{path.name} has no model.weights.h5 inside. Save it with model.save(“name.keras”).")
        weights, config = archive.getinfo("model.weights.h5"), archive.getinfo("config.json")
        if max(weights.compress_type, config.compress_type) > zipfile.ZIP_DEFLATED:
            raise damaged(path, "it is packed in a way that Keras does not use")
        check_size(path, len(content), weights.file_size)
        check_size(path, len(content), config.file_size, MAX_JSON_BYTES)
        with archive.open(weights) as weights_file, archive.open(config) as config_file:
            return weights_file.read(weights.file_size), config_file.read(config.file_size).decode()


def _assign_by_name(model: KerasLayer, stored: Hdf5Content) -> None:
    """An `.h5` file lists each layer's arrays. For an inner model, all that learn come before all that do not."""
    for layer in model.layers:
        group, leaves = f"model_weights/{layer.name}", list(layer.leaves())
        names = stored.texts.get(f"{group}/weight_names", [])
        arrays = [stored.arrays[f"{group}/{name}"] for name in names]
        learning = [leaf for leaf in leaves if leaf.is_trainable for _ in range(weight_counts(leaf)[0])]
        others = [leaf for leaf in leaves for _ in range(sum(weight_counts(leaf)[leaf.is_trainable :]))]
        if len(leaves) > 1 and any(name.split("/")[-1].startswith("moving_") for name in names[: len(learning)]):
            learning, others = [], [leaf for leaf in leaves for _ in range(sum(weight_counts(leaf)))]  # before 2.3
        for leaf, array in zip(leaves * len(arrays) if len(leaves) == 1 else learning + others, arrays, strict=False):
            leaf.weights.append(array)
        # Theano flips each kernel. Keras 1 does not name its backend, but TensorFlow's names end in :0.
        is_old = any("nb_filter" in leaf.options for leaf in leaves) and not any(":" in name for name in names)
        for leaf in leaves:
            leaf.options["flips_kernels"] = is_old or stored.texts.get("backend") == ["theano"]


def _folders(stored: Hdf5Content) -> Folders:
    """Keras 3 keeps arrays at `layers/dense_1/vars/0`. A layer is named by its kind, and counted within that kind."""
    folders = defaultdict(list)
    for name in sorted(stored.arrays, key=natural_order):
        found = re.fullmatch(r"(.+)/vars/\d+", _LIST_OF_LAYERS.sub("", name))
        if found and not re.search("metrics|generator", name):  # a random generator's state is stored like a weight
            folders[found[1]].append(stored.arrays[name])
    return dict(sorted(folders.items(), key=lambda item: [natural_order(part) for part in item[0].split("/")]))


def _assign_by_kind(model: KerasLayer, folders: Folders) -> None:
    """Versions differ in how they count, so the folders of each kind are simply taken in order."""
    waiting = defaultdict(list)
    for name in dict.fromkeys(path.partition("/")[0] for path in folders):
        waiting[re.sub(r"_\d+$|_", "", name)].append(name)
    for layer in model.layers:
        names = waiting[layer.kind.lower()]
        if names and any(any(weight_counts(leaf)) for leaf in layer.leaves()):
            layer.weights = folders.get(name := names.pop(0), [])
            inner = {path.partition("/")[2]: each for path, each in folders.items() if path.startswith(f"{name}/")}
            _assign_by_kind(layer, inner)


def _input_shape(model: KerasLayer, layers: list[KerasLayer]) -> list[int]:
    """For one sample. A model that was built by its first batch may not state it, and then its weights tell."""
    stated = layers[0].options["batch_shape"] or model.options["batch_shape"]
    if isinstance(stated, dict):  # TensorFlow 2 wraps a tuple or a shape in a record
        stated = stated["items"]
    if stated:
        return [1, *(int(size or PICTURE[0]) for size in stated[1:])]
    if (kernel := next((array for layer in layers for array in layer.weights if array.ndim > 1), None)) is None:
        raise ValueError("it states no input shape, and holds no weights")
    return [1, len(kernel)] if kernel.ndim == 2 else [1, *PICTURE, kernel.shape[2]]


def _weights_alone(path: Path, stored: Hdf5Content) -> PartialNetwork:
    order = stored.texts.get("layer_names", [])
    arrays = dict(_listed_arrays(stored, order) if order else _counted_arrays(path, _folders(stored)))
    if not arrays:
        raise GoodgameError(f"{path.name} is an HDF5 file without a Keras model or its weights.")
    return parameters.read(path.name, arrays, order)


def _listed_arrays(stored: Hdf5Content, order: list[str]) -> Iterator[tuple[str, Array]]:
    """Keras 2 names its arrays, as in `dense_1/kernel:0`."""
    for layer in order:
        for name in stored.texts.get(f"{layer}/weight_names", []):
            *owners, role = name.partition(":")[0].split("/")
            is_inner = len(stored.texts[f"{layer}/weight_names"]) > 1 and owners and not owners[-1].startswith(layer)
            yield f"{owners[-1] if is_inner else layer}/{role}", stored.arrays[f"{layer}/{name}"]


def _counted_arrays(path: Path, folders: Folders) -> Iterator[tuple[str, Array]]:
    """Keras 3 only numbers its arrays. They get the names that Keras 2 gave them."""
    for name, arrays in folders.items():
        ranks = [each.ndim for each in arrays]
        if ranks == [1] * 4:
            roles = ["gamma", "beta", "moving_mean", "moving_variance"]
        elif ranks in ([2], [4], [2, 1], [4, 1]) and not re.search("depthwise|transpose|embedding", name):
            roles = ["kernel", "bias"]
        else:
            raise GoodgameError(
                f"{path.name} holds only weights, which do not tell what its layer “{listed([name])}” does. "
                "Save the whole model, with model.save(“name.keras”)."
            )
        yield from ((f"{name}/{role}", array) for role, array in zip(roles, arrays, strict=False))
