"""One step of learning, in the textbook's order: forward, errors, backward, gradient, update.

Dropout, smoothing, skipping, centring and clipping are additions: at zero, they leave the textbook's rule.
The two passes are in `passes.py`, a layer's arithmetic in `layers/dense.py`, and the update in `optimizers.py`.
"""

import math

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.engine.passes import LayerPass, Passes
from goodgame.engine.settings import Settings
from goodgame.engine.speed.buffers import constant, ones
from goodgame.engine.training.optimizers import Optimizer


class TrainingStep:
    """Changes a network's parameters in place, from batches of up to `rows` samples."""

    def __init__(self, network: Network, moments: Floats, settings: Settings, rows: int) -> None:
        self.passes, self.settings = Passes(network, rows), settings
        self.optimizer = Optimizer(self.passes, moments, settings)
        self.gradient = np.empty(0, np.float32)
        """Of the last step, as the optimiser was given it."""
        self._smoothing = settings.smoothing if network.task.has_classes else 0
        self._per_sample = constant(1 / rows)  # a short last batch makes a short step

    def make(
        self, inputs: Floats, targets: Floats, rate: float, number: int, random: np.random.Generator | None = None
    ) -> Floats:
        """Make step `number`, counted from 1, and return the outputs from before it. `random` is for dropout."""
        outputs, errors, centred = self.forward_and_backward(self.passes, inputs, targets, random)
        self.gradient = self.passes.gradient(errors, centred)
        self.update(self.gradient, rate, number)
        return outputs

    def forward_and_backward(
        self, passes: Passes, inputs: Floats, targets: Floats, random: np.random.Generator | None
    ) -> tuple[Floats, list[Floats], list[Floats]]:
        """The outputs, each layer's errors, and those errors centred."""
        settings = self.settings
        outputs = passes.forward(inputs, settings.dropout, random)
        errors = outputs - (smoothed(targets, self._smoothing) if self._smoothing else targets)
        if settings.skip_within:
            errors = skip_easy_samples(passes, errors, settings.skip_within)
        errors *= self._per_sample
        by_layer = passes.backward(errors)
        return outputs, by_layer, centre(passes, by_layer, settings.centring) if settings.centring else by_layer

    def update(self, gradient: Floats, rate: float, number: int) -> None:
        spare_frozen_layers(self.passes.network, gradient)
        if self.settings.clip:
            clip(gradient, self.settings.clip)
        self.optimizer.update(gradient, rate, number)


def smoothed(targets: Floats, share: float) -> Floats:
    return np.asarray(targets * (1 - share) + share / targets.shape[1])


def skip_easy_samples(passes: Passes, errors: Floats, within: float) -> Floats:
    """The errors of the samples that still have something to teach. The others are not sent backward."""
    unsure = np.flatnonzero((np.abs(errors) > within).dot(ones(errors.shape[1])))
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
    if each.weighed is not each.inputs:  # filters are not centred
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
