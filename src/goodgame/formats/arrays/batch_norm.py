"""Batch normalisation among a file's arrays: finding it, working out its place, and folding it into the weights."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby, islice

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.files.names import natural_order
from goodgame.formats.arrays.outline import sequential_place
from goodgame.formats.inference.corrections import Side
from goodgame.formats.inference.records import Inference, Topic

PYTORCH_EPSILON, KERAS_EPSILON = 1e-5, 1e-3
"""The defaults, which files do not record."""
MAX_PLACINGS = 2000
_NAMINGS = [
    (("weight", "bias", "running_mean", "running_var"), PYTORCH_EPSILON),
    (("gamma", "beta", "running_mean", "running_var"), PYTORCH_EPSILON),
    (("gamma", "beta", "moving_mean", "moving_variance"), KERAS_EPSILON),
]


@dataclass(frozen=True, eq=False)
class BatchNorm:
    """Outside training, it computes `x * scale + shift`."""

    name: str
    scale: Floats
    shift: Floats
    mean: Floats
    """Of the values that reached it in training."""
    variance: Floats

    @classmethod
    def of(cls, name: str, parts: Sequence[Floats], epsilon: float) -> BatchNorm:
        gain, shift, mean, variance = (part.ravel() for part in parts)
        scale = gain / np.sqrt(variance + np.float32(epsilon))
        return cls(name, scale, shift - mean * scale, mean, variance)

    @property
    def is_unused(self) -> bool:
        """Whether no value ever reached it, as when a model defines it and does not call it."""
        return not self.mean.any() and bool((self.variance == 1).all())

    def distance(self, outputs: Floats) -> float:
        """How unlike those of its training these (units, values) outputs are, from 0 to 1."""
        deviation = np.abs(self.scale) * np.sqrt(self.variance)
        shift, spread = outputs.mean(axis=1) - (self.mean * self.scale + self.shift), outputs.std(axis=1)
        gap = np.hypot(shift, spread - deviation)
        return float(np.mean(gap / (gap + np.minimum(spread, deviation) + 1e-6)))


@dataclass(frozen=True)
class Placing:
    layer: int
    """The layer of neurons that is normalised, counted from 0 for the inputs."""
    before_activation: bool
    after_pooling: bool = False

    @property
    def side(self) -> Side:
        return Side.BEFORE if self.before_activation else Side.POOLED if self.after_pooling else Side.AFTER


def placed(places: Sequence[Placing]) -> Inference:
    words = {Side.BEFORE: "before the activation", Side.AFTER: "after the activation", Side.POOLED: "after the pooling"}
    texts = ["of the inputs"] * any(not each.layer for each in places)
    for side, text in words.items():
        if layers := [str(each.layer) for each in places if each.side is side and each.layer]:
            texts.append(f"{text} of layer{'s' * (len(layers) > 1)} {', '.join(layers)}")
    sides = [each.side for each in places]
    return Inference(Topic.BATCH_NORM, tuple(texts), typed=",".join(sides if len(set(sides)) > 1 else sides[:1]))


def take_batch_norms(arrays: dict[str, Floats]) -> list[BatchNorm]:
    """Remove the arrays of batch normalisation from `arrays`, which are in the order of their names."""
    norms = []
    for key in list(arrays):
        namings = [
            ([key.replace(words[2], word) for word in words], epsilon) for words, epsilon in _NAMINGS if words[2] in key
        ]
        if namings:
            keys, epsilon = max(namings, key=lambda naming: sum(each in arrays for each in naming[0]))
            defaults = np.full((4, arrays[key].size), [[1], [0], [0], [1]], np.float32)
            norms.append(BatchNorm.of(key, list(map(arrays.pop, keys, defaults, strict=True)), epsilon))
    # Keras's `get_weights` has no names. It lists a gain, a shift, a mean and a variance, all of one size.
    for _, group in groupby(list(arrays), lambda key: (arrays[key].shape if key in arrays else (), _stem(key))):
        keys = list(group)[-4:]
        parts = [arrays[key] for key in keys]
        if len(parts) == 4 and parts[0].ndim == 1 and parts[0].mean() > 0.1 and (parts[3] >= 0).all():
            norms.append(BatchNorm.of(keys[0], [arrays.pop(key) for key in keys], KERAS_EPSILON))
    return [norm for norm in norms if not norm.is_unused]


def placings(norms: Sequence[BatchNorm], names: Sequence[str], sizes: Sequence[int]) -> Iterator[list[Placing]]:
    """The places that the sizes allow, the likeliest first. `names` are those of the weight matrices, in order."""
    named = [_named_layer(norm, names) for norm in norms]
    wanted = {len(norm.scale) for norm in norms}
    choices = combinations([layer for layer, size in enumerate(sizes) if size in wanted], len(norms))
    fitting = [
        layers
        for layers in islice(choices, MAX_PLACINGS)
        if all(sizes[layer] == len(norm.scale) for layer, norm in zip(layers, norms, strict=True))
    ]
    for layers in sorted(fitting, key=lambda layers: np.not_equal(layers, named).sum()):
        likely = tuple(seems_before(norm, names[layer - 1]) for layer, norm in zip(layers, norms, strict=True))
        options = [
            tuple(
                Placing(layer, layer == len(names) or (layer > 0 and side))
                for layer, side in zip(layers, sides, strict=True)
            )
            for sides in (likely, [True] * len(norms), [False] * len(norms))
        ]
        yield from map(list, dict.fromkeys(options))


def folded(
    weights: Sequence[Floats], biases: Sequence[Floats], norms: Sequence[BatchNorm], places: Sequence[Placing]
) -> tuple[list[Floats], list[Floats]]:
    weights, biases = list(weights), list(biases)
    for norm, place in zip(norms, places, strict=True):
        biases = biases or [np.zeros_like(matrix[0]) for matrix in weights]
        if place.before_activation:
            weights[place.layer - 1] = weights[place.layer - 1] * norm.scale
            biases[place.layer - 1] = biases[place.layer - 1] * norm.scale + norm.shift
        else:
            biases[place.layer] = biases[place.layer] + norm.shift @ weights[place.layer]
            weights[place.layer] = weights[place.layer] * norm.scale[:, None]
    return weights, biases


def _stem(name: str) -> str:
    """A name up to its last number: `arr_` for `arr_3`, and `net.` for `net.4.running_mean`."""
    return re.sub(r"[0-9]+[^0-9]*\Z", "", name)


def _named_layer(norm: BatchNorm, names: Sequence[str]) -> int:
    """The layer that the names point to, or −1."""
    siblings = [layer for layer, name in enumerate(names, start=1) if _stem(name) == _stem(norm.name)]
    if siblings:  # they are numbered together, as in `3.weight` and `4.running_mean`
        earlier = [layer for layer in siblings if natural_order(names[layer - 1]) < natural_order(norm.name)]
        return max(earlier, default=siblings[0] - 1)
    numbers = re.findall("[0-9]+", norm.name)  # `bn2` belongs to `fc2`
    return next((layer for layer, name in enumerate(names, 1) if numbers and re.findall("[0-9]+", name) == numbers), -1)


def seems_before(norm: BatchNorm, layer_name: str) -> bool:
    own, layers = sequential_place(norm.name), sequential_place(layer_name)
    if own and layers and own[0] == layers[0]:
        return own[1] == layers[1] + 1  # otherwise an activation has the index between them
    return bool((norm.mean < 0).any())  # the outputs of ReLU and the sigmoid are never negative
