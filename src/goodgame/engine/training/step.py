"""One step of learning, in the textbook's order: forward, errors, backward, gradient, update.

Dropout, smoothing, skipping, centring and clipping are additions: at zero, they leave the textbook's rule.
The two passes are in `passes.py`, a layer's arithmetic in `layers/dense.py`, and the update in `optimizers.py`.
"""

import math

import numpy as np

from goodgame.engine.arrays import Bools, Floats
from goodgame.engine.network import Network
from goodgame.engine.passes import LayerPass, Passes
from goodgame.engine.settings import Settings
from goodgame.engine.speed.buffers import constant, ones
from goodgame.engine.training.optimizers import Optimizer


class Step:
    """Changes a network's parameters in place, from batches of up to `rows` samples."""

    def __init__(self, network: Network, moments: Floats, settings: Settings, rows: int) -> None:
        self.passes = Passes(network, rows)
        self.gradient = np.empty(0, np.float32)
        """Of the last step, as the optimiser was given it."""
        self._settings = settings
        self._optimizer = Optimizer(self.passes, moments, settings)
        self._smooths = settings.smoothing > 0 and network.task.has_classes
        self._per_sample = constant(1 / rows)  # a short last batch makes a short step

    def make(
        self, inputs: Floats, targets: Floats, rate: float, number: int, random: np.random.Generator | None = None
    ) -> Floats:
        """Make step `number`, counted from 1, and return the outputs from before it. `random` is for dropout."""
        outputs, self.gradient = self.outputs_and_gradient(self.passes, inputs, targets, random)
        self.update(self.gradient, rate, number)
        return outputs

    def outputs_and_gradient(
        self, passes: Passes, inputs: Floats, targets: Floats, random: np.random.Generator | None
    ) -> tuple[Floats, Floats]:
        settings = self._settings
        outputs = passes.forward(inputs, settings.dropout, random)
        errors = outputs - (smoothed(targets, settings.smoothing) if self._smooths else targets)
        if settings.skip_within:
            errors = skip_easy_samples(passes, errors, np.abs(outputs - targets) > settings.skip_within)
        errors *= self._per_sample
        by_layer = passes.backward(errors)
        centred = centre(passes, by_layer, settings.centring) if settings.centring else by_layer
        return outputs, passes.gradient(by_layer, centred)

    def update(self, gradient: Floats, rate: float, number: int) -> None:
        spare_frozen_layers(self.passes.network, gradient)
        if self._settings.clip:
            clip(gradient, self._settings.clip)
        self._optimizer.update(gradient, rate, number)


def smoothed(targets: Floats, share: float) -> Floats:
    return np.asarray(targets * (1 - share) + share / targets.shape[1])


def skip_easy_samples(passes: Passes, errors: Floats, is_far_off: Bools) -> Floats:
    """The errors of the samples that still have something to teach. The others are not sent backward."""
    unsure = np.flatnonzero(is_far_off.any(axis=1))
    passes.narrow(unsure)
    return errors.take(unsure, axis=0)


def centre(passes: Passes, errors: list[Floats], share: float) -> list[Floats]:
    """Errors whose gradient has this share of its part along each dense layer's mean input taken out.

    Pixels and ReLU outputs are never negative, so all samples have much in common, and the loss is far steeper along
    that common direction than along any other. Damping it lets the learning rate suit all the other directions.
    """
    return [_centred(each, layer_errors, share) for each, layer_errors in zip(passes.layers, errors, strict=True)]


def _centred(each: LayerPass, errors: Floats, share: float) -> Floats:
    """With u the unit vector along the mean input, the gradient g is to become g − share · u uᵀg.

    Taking the same amount from every sample's error does just that, and there are far fewer errors than weights.
    """
    if len(each.layer.outgoing) > 1:
        return errors
    common = ones(len(errors)).dot(each.inputs)
    size = float(common.dot(common))
    if size < 1e-20:
        return errors
    centred: Floats = errors - each.inputs.dot(common).dot(errors) * (share / size)
    return centred


def spare_frozen_layers(network: Network, gradient: Floats) -> None:
    for layer in network.frozen:
        gradient[network.layout.spans[layer]] = 0


def clip(gradient: Floats, longest: float) -> None:
    """Shorten the gradient if it is too long, so that one odd batch cannot wreck the network."""
    length = math.sqrt(gradient.dot(gradient))
    if length > longest:
        gradient *= longest / length
