"""Named arrays as PyTorch, Keras and NumPy users save them: which are layers, and how they could be joined."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import MAX_LAYERS
from goodgame.files.names import natural_order
from goodgame.files.npz import Arrays, Shapes
from goodgame.formats.draft import Chain, Draft, finite_floats, not_dense, stated_classes

MAX_ORDERS = 6
MAX_SEARCH_STEPS = 20_000
BATCH_NORM_EPSILON = {"running_mean": 1e-5, "moving_mean": 1e-3}
"""PyTorch's default and Keras's, which their files do not record."""

_WEIGHT = re.compile(r"weights?|kernel|theta|coefs?|(?<![a-z])w(?=[a-z]{0,2}(?![a-z]))")
_BIAS = re.compile(r"bias(es)?|intercepts?|(?<![a-z])b(?=[a-z]{0,2}(?![a-z]))")
_TRAINING_STATE = re.compile(
    r"optim|adam|exp_avg|momentum|velocit|grad|history|loss|accura|num_batches|\A[dmv]_?[wb][0-9]"
)
_DATA = re.compile(r"\A[xy]s?\Z|[xy]_?(train|test|val)|(train|test|val)[a-z]*_?[xy]|images|labels|\Adata\Z|targets?\Z")
_CLASS_NAMES = re.compile(r"classes_?|(class|label|target)_?names")


@dataclass(frozen=True, eq=False)
class _Layer:
    name: str
    matrix: Floats
    """As it is in the file, which may be either way round."""
    bias: Floats | None = None


@dataclass(frozen=True, eq=False)
class _Norm:
    """Batch normalisation, which outside training is `x * scale + shift`."""

    scale: Floats
    shift: Floats


def holds_weights(shapes: Shapes) -> bool:
    """Whether arrays of these names and shapes are a network rather than a data set."""
    names = [name.lower() for name in shapes]
    if any(_WEIGHT.search(name) and len(shape) > 1 for name, shape in zip(names, shapes.values(), strict=True)):
        return True
    if any(map(_DATA.search, names)):
        return False
    # Labels are as many as their samples, and so are biases as their neurons; but only layers lead on to others.
    matrices = [shape for shape in shapes.values() if len(shape) == 2 and min(shape) > 1]
    chained = [a[1] == b[0] or a[0] == b[1] for a, b in zip(matrices, matrices[1:], strict=False)]
    return bool(chained) and all(chained)


def read(name: str, arrays: Arrays) -> Draft:
    if not holds_weights({key: array.shape for key, array in arrays.items()}) and any(
        map(_DATA.search, map(str.lower, arrays))
    ):
        raise GoodgameError(f"{name} holds a data set ({_some(list(arrays))}), not the weights of a dense network.")
    names = next((array.tolist() for key, array in arrays.items() if _CLASS_NAMES.fullmatch(key.lower())), None)
    numbers: dict[str, Floats] = {}
    for key, array in arrays.items():
        if array.ndim > 2 and array.dtype.kind == "f" and not _DATA.search(key.lower()):
            raise not_dense(name, f"“{key}” is {'×'.join(map(str, array.shape))}")
        if array.dtype.kind in "iu" and array.ndim == 2 and _WEIGHT.search(key.lower()):
            raise GoodgameError(
                f"{name} holds quantised (whole-number) weights. Save the network before quantising it."
            )
        aside = _TRAINING_STATE.search(key.lower()) or _DATA.search(key.lower())
        if array.dtype.kind == "f" and array.ndim in (1, 2) and array.size and not aside:
            numbers[key] = finite_floats(name, array)
    norms = _take_norms(numbers)
    layers = _take_layers(name, numbers)
    chains = [each for chain in _chains(layers) for each in _with_norms(chain, norms)]
    if not chains:
        shapes = _some([f"{layer.name} {'×'.join(map(str, layer.matrix.shape))}" for layer in layers])
        raise GoodgameError(f"The layers in {name} ({shapes}) do not join up into one chain of dense layers.")
    notes = (f"These arrays are not layers, and are not used: {_some(list(numbers))}.",) if numbers else ()
    return Draft(chains, classes=stated_classes(names, chains[0].ends[1]), notes=notes)


def _take_norms(arrays: dict[str, Floats]) -> list[_Norm]:
    norms = []
    for key, (mean_name, epsilon) in product(sorted(arrays, key=natural_order), BATCH_NORM_EPSILON.items()):
        if mean_name in key:
            mean = arrays.pop(key)
            variance, gain, shift = (
                next((arrays.pop(each) for word in words if (each := key.replace(mean_name, word)) in arrays), default)
                for words, default in [
                    (("running_var", "moving_variance"), np.ones_like(mean)),
                    (("weight", "gamma"), np.ones_like(mean)),
                    (("bias", "beta"), np.zeros_like(mean)),
                ]
            )
            scale = gain / np.sqrt(variance + np.float32(epsilon))
            norms.append(_Norm(scale.ravel(), (shift - mean * scale).ravel()))
    return norms


def _take_layers(name: str, arrays: dict[str, Floats]) -> list[_Layer]:
    """Each matrix with its biases, in the order of their names."""
    keys = sorted(arrays, key=natural_order)
    flat_biases = any(array.ndim == 1 for array in arrays.values())

    def is_matrix(key: str) -> bool:
        if arrays[key].ndim == 1 or min(arrays[key].shape) > 1:
            return arrays[key].ndim == 2
        return not _BIAS.search(key.lower()) and (bool(_WEIGHT.search(key.lower())) or flat_biases)

    matrices = [key for key in keys if is_matrix(key)]
    if not 0 < len(matrices) < MAX_LAYERS:
        raise GoodgameError(f"{name} holds {len(matrices):,} weight matrices; a network has 1 to {MAX_LAYERS - 1}.")
    vectors = [key for key in keys if key not in matrices]
    stems = {_BIAS.sub("", key.lower()): key for key in vectors if _BIAS.search(key.lower())}
    paired = {key: stems[stem] for key in matrices if (stem := _WEIGHT.sub("", key.lower())) in stems}
    if not paired:  # the names do not say, so biases go with the matrices in turn
        candidates = list(stems.values()) or [key for key in vectors if not re.search("mean|std|scale", key.lower())]
        if len(candidates) == len(matrices):
            paired = dict(zip(matrices, candidates, strict=True))
    layers = [
        _Layer(key, arrays.pop(key), arrays.pop(paired[key]).ravel() if key in paired else None) for key in matrices
    ]
    for key in arrays:
        if re.search(r"gamma|beta|\Aarr_", key.lower()) or _WEIGHT.search(key.lower()) or _BIAS.search(key.lower()):
            raise GoodgameError(
                f"{name} holds “{key[:60]}”, which belongs to no dense layer. "
                "goodgame cannot run layer normalisation, PReLU and the like."
            )
    return layers


def _chains(layers: list[_Layer]) -> list[Chain]:
    """Every order and orientation in which the shapes fit, with that of the names first."""
    found: list[tuple[bool, Chain]] = []
    has_biases = any(layer.bias is not None for layer in layers)
    # Some keep their biases as one more row of each matrix, for an input that is always 1.
    for extra_row, turned in product((0,) if has_biases else (0, 1), (True, False)):
        oriented = [replace(layer, matrix=layer.matrix.T) if turned else layer for layer in layers]
        if any(layer.bias is not None and len(layer.bias) != layer.matrix.shape[1] for layer in oriented):
            continue
        for order in islice(_orders(oriented, extra_row), MAX_ORDERS):
            weights = [layer.matrix for layer in order]
            shuffled = [layer.name for layer in order] != [layer.name for layer in layers]
            note = f"The layers are taken in the order {_some([layer.name for layer in order])}." if shuffled else ""
            if not extra_row:
                biases = [np.zeros_like(each.matrix[0]) if each.bias is None else each.bias for each in order]
                found.append((shuffled, Chain(weights, biases if has_biases else (), note)))
            elif min(map(len, weights)) > 1:
                for row, rest, which in [(0, slice(1, None), "first"), (-1, slice(-1), "last")]:
                    told = f"{note} Each neuron's {which} weight is taken as its bias.".strip()
                    found.append((shuffled, Chain([m[rest] for m in weights], [m[row] for m in weights], told)))
    # Without biases, a chain also fits backwards; networks narrow towards their outputs.
    return [
        chain for _, chain in sorted(found, key=lambda each: (each[1].ends[0] < each[1].ends[1] and each[0], each[0]))
    ]


def _orders(layers: list[_Layer], extra_row: int) -> Iterator[list[_Layer]]:
    unfinished: list[list[_Layer]] = [[]]
    for _ in range(MAX_SEARCH_STEPS // len(layers)):
        if not unfinished:
            return
        order = unfinished.pop()
        if len(order) == len(layers):
            yield order
        fitting = (each for each in layers if not order or len(each.matrix) == order[-1].matrix.shape[1] + extra_row)
        unfinished += reversed([[*order, layer] for layer in fitting if layer not in order])


def _with_norms(chain: Chain, norms: list[_Norm]) -> Iterator[Chain]:
    """The chain with batch normalisation folded in: before each activation, and after it."""
    if not norms:
        yield chain
        return
    for before in (True, False):
        weights, waiting = list(chain.weights), list(norms)
        biases = list(chain.biases) or [np.zeros_like(matrix[0]) for matrix in weights]
        for layer, size in enumerate([chain.ends[0], *(matrix.shape[1] for matrix in weights)]):
            if not waiting or len(waiting[0].scale) != size:
                continue
            norm = waiting.pop(0)
            if layer == len(weights) or (before and layer > 0):
                weights[layer - 1] = weights[layer - 1] * norm.scale
                biases[layer - 1] = biases[layer - 1] * norm.scale + norm.shift
            else:
                biases[layer] = biases[layer] + norm.shift @ weights[layer]
                weights[layer] = weights[layer] * norm.scale[:, None]
        if not waiting:
            note = f"Batch normalisation {'before' if before else 'after'} the activations is folded into the weights."
            yield Chain(weights, biases, f"{chain.note} {note}".strip())


def _some(names: Sequence[str]) -> str:
    return ", ".join(" ".join(name.split())[:40] for name in names[:6]) + ("…" if len(names) > 6 else "")
