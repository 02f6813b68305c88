"""Telling which of a file's named arrays are weights, which are biases, and which are neither."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from goodgame.data.mnist import PICTURE
from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layers.activations import spelt_activation
from goodgame.engine.layout import MAX_LAYERS, MAX_PARAMETERS
from goodgame.files.names import natural_order
from goodgame.files.npz import Arrays, Shapes
from goodgame.formats.arrays.arrangements import arrangements
from goodgame.formats.arrays.batch_norm import BatchNorm, take_batch_norms
from goodgame.formats.arrays.orders import NamedLayer
from goodgame.formats.arrays.outline import Outline, owner_of
from goodgame.formats.arrays.plans import plans
from goodgame.formats.arrays.stack import stacked
from goodgame.formats.inference.corrections import Corrections
from goodgame.formats.inference.records import Inference, Topic, listed
from goodgame.formats.inference.scalings import Scaling
from goodgame.formats.partial import (
    UNSTATED_IN_ARRAYS,
    Arrangement,
    PartialNetwork,
    finite_floats,
    with_class_names,
)

_WEIGHT = re.compile(r"weights?|kernel|theta|coefs?|(?<![a-z])w(?=[a-z]{0,2}(?![a-z]))", re.I)
_BIAS = re.compile(r"bias(es)?|intercepts?|(?<![a-z])b(?=[a-z]{0,2}(?![a-z]))", re.I)
_TRAINING_STATE = re.compile(r"optim|adam|exp_avg|moment|velocit|grad|history|loss|accura|\A[dmv]_?[wb][0-9]", re.I)
_DATA = re.compile(
    r"\A[xy]s?\Z|[xy]_?(train|test|val)|(train|test|val)[a-z]*_?[xy]|images|labels|\Adata\Z|targets?\Z", re.I
)
_RECURRENT = re.compile(r"weight_hh_l[0-9]|recurrent_kernel")
_REPARAMETRISED = re.compile(r"\.weight_(orig|g)\Z|parametrizations\.")
CLASS_NAMES = re.compile(r"classes_?|(class|label|target)_?names", re.I)
_MEAN, _DEVIATION = re.compile(r"(?<![a-z])(mean|mu)_?\Z", re.I), re.compile(r"(?<![a-z])(std|sigma)_?\Z", re.I)


def holds_weights(shapes: Shapes) -> bool:
    """Whether arrays of these names and shapes are a network rather than a data set."""
    if any(_WEIGHT.search(name) and len(shape) > 1 for name, shape in shapes.items()):
        return True
    if any(map(_DATA.search, shapes)):
        return False
    # Labels are as many as their samples, and so are biases as their neurons; but only layers lead on to others.
    matrices = [shape for shape in shapes.values() if len(shape) == 2 and min(shape) > 1]
    chained = [a[1] == b[0] or a[0] == b[1] for a, b in pairwise(matrices)]
    has_filters = any(len(shape) == 4 for shape in shapes.values()) and len(shapes) > 4
    return has_filters or (bool(chained) and all(chained))


def is_parameter_name(name: str) -> bool:
    return bool(_WEIGHT.search(name) or _BIAS.search(name)) and not _TRAINING_STATE.search(name)


def read(name: str, arrays: Arrays, layer_names: Sequence[str] = ()) -> PartialNetwork:
    """`layer_names` are in the network's order, if the file has one. The array `LAYER.kernel` belongs to `LAYER`."""
    names = layer_names or list(dict.fromkeys(map(owner_of, sorted(arrays, key=natural_order))))
    return read_outlined(name, arrays, Outline(names))


def read_outlined(name: str, arrays: Arrays, outline: Outline) -> PartialNetwork:
    if any(map(_DATA.search, arrays)) and not holds_weights({key: array.shape for key, array in arrays.items()}):
        raise GoodgameError(f"{name} holds a data set ({listed(list(arrays))}), not the weights of a network.")
    names = take_class_names(arrays)
    left = _parameters(name, arrays, outline)
    candidates = set(left)
    norms = take_batch_norms(left)
    scaling = _take_scaling(left)
    slopes = _take_slopes(left)
    outline = replace(outline, activations=outline.activations or slopes)
    layers, spare_biases = _take_layers(name, left)
    unused = [key for key in arrays if (key in left or key not in candidates) and "num_batches" not in key]
    notes = [f"These arrays are not layers, and are not used: {listed(unused)}."] * bool(unused)
    # A model may define layers that it never calls. They are saved with the rest, just as they started.
    trained = [layer for layer in layers if not layer.is_untrained]
    found = _joined(layers, spare_biases, norms, outline)
    without = _joined(trained, spare_biases, norms, outline) if 0 < len(trained) < len(layers) else None
    if without and (not found or _input_count(without) == _input_count(found)):  # a first layer may have been frozen
        found = without
        idle = [owner_of(layer.name) for layer in layers if layer not in trained]
        notes.append(f"These layers were never trained, so they are taken to be unused: {listed(idle)}.")
    if not found:
        shapes = listed([f"{layer.name} {'×'.join(map(str, layer.weights.shape))}" for layer in layers])
        raise GoodgameError(
            f"The layers in {name} ({shapes}) do not join up into one chain. It may have branches, "
            "skip connections or layer normalisation, which goodgame cannot run."
        )
    if scaling and not found.readings:
        fitting = [each for each in found.arrangements if np.size(scaling.centre) in (1, each.network.sizes[0])]
        found = replace(found, arrangements=[*(_scaled(each, scaling) for each in fitting), *found.arrangements])
    return with_class_names(replace(found, notes=tuple(notes)), names)


def take_class_names(arrays: Arrays) -> object:
    return next((arrays.pop(key).tolist() for key in list(arrays) if CLASS_NAMES.fullmatch(key)), None)


def _input_count(found: PartialNetwork) -> int:
    return found.arrangements[0].network.sizes[0]


def _joined(
    layers: list[NamedLayer], spare_biases: list[Floats], norms: list[BatchNorm], outline: Outline
) -> PartialNetwork | None:
    if all(layer.weights.ndim == 2 for layer in layers):
        found = arrangements(layers, spare_biases, norms, outline)
        return PartialNetwork(found, UNSTATED_IN_ARRAYS) if found else None
    if (stack := stacked(layers, spare_biases, norms, outline)) and (readings := plans(stack, PICTURE, Corrections())):
        return PartialNetwork([readings[0].arranged()], UNSTATED_IN_ARRAYS, readings=partial(plans, stack))
    return None


def _parameters(name: str, arrays: Arrays, outline: Outline) -> dict[str, Floats]:
    """The arrays that may be part of the network, in the order of their layers or else of their names."""
    parameters = {}
    for key in sorted(arrays, key=lambda key: (outline.place(key), natural_order(key))):
        array = arrays[key]
        if _TRAINING_STATE.search(key) or (_DATA.search(key) and not _WEIGHT.search(key)) or not array.size:
            continue
        is_whole = array.dtype.kind in "iu"
        if is_whole and array.itemsize <= 2 and array.ndim > 1 and _WEIGHT.search(key):
            raise GoodgameError(f"{name} holds quantised (whole-number) weights. Save it before quantising it.")
        # Weights that were typed in, or written by JavaScript, may all be whole numbers.
        if array.dtype.kind != "f" and not (is_whole and array.ndim and (_WEIGHT.search(key) or _BIAS.search(key))):
            continue
        is_row = array.ndim > 2 and (array.size == max(array.shape) or _MEAN.search(key) or _DEVIATION.search(key))
        is_filters = array.ndim == 4 and (not is_row or _WEIGHT.search(key))
        if array.ndim > 2 and not (is_row or is_filters):
            raise GoodgameError(
                f"{name} holds “{key[:60]}” of {'×'.join(map(str, array.shape))}. goodgame runs two-dimensional "
                "convolutions and dense layers, but not other convolutions or attention."
            )
        if _REPARAMETRISED.search(key):
            raise GoodgameError(
                f"{name} holds “{key[:60]}”, from which PyTorch computes the weights. "
                "Make its pruning or its weight normalisation permanent, and save it again."
            )
        if _RECURRENT.search(key):
            raise GoodgameError(f"{name} is a recurrent network (it holds “{key[:60]}”), which goodgame cannot run.")
        parameters[key] = array if array.ndim == 2 or is_filters else array.reshape(-1)
    if (count := sum(array.size for array in parameters.values())) > 2 * MAX_PARAMETERS:
        raise GoodgameError(f"{name} holds {count:,} parameters; the limit is {MAX_PARAMETERS:,}.")
    return {key: finite_floats(name, array) for key, array in parameters.items()}


def _take_scaling(arrays: dict[str, Floats]) -> Scaling | None:
    keys = [next(filter(pattern.search, arrays), "") for pattern in (_MEAN, _DEVIATION)]
    if not all(keys):
        return None
    mean, deviation = (arrays.pop(key).ravel() for key in keys)
    return Scaling.dividing(f"inputs standardised by the file's {' and '.join(keys)}", mean, deviation)


def _take_slopes(arrays: dict[str, Floats]) -> list[str]:
    """PyTorch's PReLU is a leaky ReLU whose slope is learnt. It is saved as a weight of one number."""
    keys = [key for key, array in arrays.items() if key.endswith(".weight") and array.shape == (1,)]
    return [spelt_activation(f"leaky_relu:{arrays.pop(key).item()}") for key in keys]


def _scaled(arrangement: Arrangement, scaling: Scaling) -> Arrangement:
    inference = Inference(Topic.STORED_SCALING, (scaling.name,))
    return Arrangement(scaling.folded_into(arrangement.network), (*arrangement.inferences, inference))


def _take_layers(name: str, arrays: dict[str, Floats]) -> tuple[list[NamedLayer], list[Floats]]:
    """Each matrix with the biases of the same name, and the biases whose names match none."""
    flat_biases = any(array.ndim == 1 for array in arrays.values())

    def is_matrix(key: str) -> bool:
        if arrays[key].ndim != 2 or min(arrays[key].shape) > 1:
            return arrays[key].ndim > 1
        return not _BIAS.search(key) and (bool(_WEIGHT.search(key)) or flat_biases)

    def stem(key: str) -> str:
        return _BIAS.sub("", _WEIGHT.sub("", key)).lower()

    matrices = {key: arrays.pop(key) for key in list(filter(is_matrix, arrays))}
    if not 0 < len(matrices) < MAX_LAYERS:
        raise GoodgameError(f"{name} holds {len(matrices):,} weight matrices; a network has 1 to {MAX_LAYERS - 1}.")
    for key in arrays:
        if re.search("gamma|beta|/alpha", key, re.I) or key.endswith(".weight"):
            raise GoodgameError(
                f"{name} holds “{key[:60]}”, which belongs to no dense layer or convolution. "
                "goodgame cannot run group or layer normalisation, or a PReLU with a slope for each neuron."
            )
    named = {stem(key): key for key in arrays if _BIAS.search(key)}
    layers = [
        NamedLayer(key, matrix, arrays.pop(named.pop(stem(key))).ravel() if stem(key) in named else None)
        for key, matrix in matrices.items()
    ]
    sizes = {size for layer in layers if layer.bias is None for size in layer.weights.shape}
    spare = [key for key, array in arrays.items() if _BIAS.search(key) or (array.size in sizes and _is_numbered(key))]
    return layers, [arrays.pop(key).ravel() for key in spare]


def _is_numbered(key: str) -> bool:
    """Like `arr_1` or `params.3`, as against `learning_rate`."""
    return any(map(str.isdecimal, key))
