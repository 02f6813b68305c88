"""Update rules: each turns a gradient into a step. All buffers share one layout, so a rule is a pass over vectors."""

import math
from functools import partial

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.engine.settings import Settings
from goodgame.engine.speed.bands import PIECE, SHARED_UPDATE, pieces_by_core
from goodgame.engine.speed.buffers import aligned, constant, flush_tiny
from goodgame.engine.speed.threads import together

ADAM_DECAY = 0.999
_DECAY, _EPSILON = constant(ADAM_DECAY), constant(1e-8 / math.sqrt(1 - ADAM_DECAY))

_Piece = tuple[slice, Floats, list[Floats], Floats, Floats | None]


def sgd(gradient: Floats, moments: list[Floats], rate: Floats, momentum: Floats, step: Floats) -> None:
    """Fill in `step`, which is then taken from the weights."""
    (velocity,) = moments
    velocity *= momentum
    velocity += gradient
    np.multiply(velocity, rate, step)


def adam(gradient: Floats, moments: list[Floats], rate: Floats, momentum: Floats, step: Floats) -> None:
    """Kingma and Ba's rule, with moments that are decaying sums. The rate must include `adam_correction`."""
    mean, square = moments
    mean *= momentum
    mean += gradient
    square *= _DECAY
    square += np.square(gradient, step)
    np.sqrt(square, step)
    step += _EPSILON
    np.divide(mean, step, step)
    step *= rate


def adam_correction(momentum: float, number: int) -> float:
    """What makes averages of the two sums, which hold 1 + decay + decay² + … gradients' worth."""
    return math.sqrt((1 - ADAM_DECAY**number) / (1 - ADAM_DECAY)) / ((1 - momentum**number) / (1 - momentum))


class Optimizer:
    """Applies weight decay, and SGD or Adam, to the layers that are not frozen. Each core has its pieces of them."""

    def __init__(self, passes: Passes, moments: Floats, settings: Settings) -> None:
        network = passes.network
        self._rule = adam if settings.optimizer == "adam" else sgd
        self._settings = settings
        self._rate, self._momentum = np.zeros((), np.float32), constant(settings.momentum)
        self._kept, self._flushes = np.ones((), np.float32), False
        asleep = _asleep(network) if network.muted else None
        layers = zip([each.layer for each in passes.layers], network.layout.spans, strict=True)
        self._cores: list[list[_Piece]] = []
        for pieces in pieces_by_core([each for number, each in enumerate(layers) if number not in network.frozen]):
            room = aligned(min(PIECE, network.layout.count))
            self._cores.append(
                [
                    (
                        at,
                        network.parameters[at],
                        list(moments[:, at]),
                        room[: at.stop - at.start],
                        None if asleep is None else asleep[at],
                    )
                    for at in pieces
                ]
            )

    def update(self, gradient: Floats, rate: float, number: int) -> None:
        """Make step `number`, counted from 1. The gradient is left as it is."""
        self.prepare(rate, number)
        if len(gradient) > SHARED_UPDATE:
            together([partial(self.update_share, core, gradient) for core in range(len(self._cores))])
        else:
            for core in range(len(self._cores)):
                self.update_share(core, gradient)

    def prepare(self, rate: float, number: int) -> None:
        self._rate[()] = rate * adam_correction(self._settings.momentum, number) if self._rule is adam else rate
        if self._settings.weight_decay:
            self._kept[()] = max(0.0, 1 - rate * self._settings.weight_decay)
        self._flushes = number % 128 == 0

    def update_share(self, core: int, gradient: Floats) -> None:
        for at, weights, moments, step, asleep in self._cores[core]:
            self._rule(gradient[at], moments, self._rate, self._momentum, step)
            if self._settings.weight_decay:
                weights *= self._kept if asleep is None else np.maximum(self._kept, asleep)
            weights -= step
            if self._flushes:
                for row in moments:
                    flush_tiny(row)


def _asleep(network: Network) -> Floats:
    """0 for each parameter, but 1 for those of a muted unit, which must not waste away while it cannot learn."""
    asleep, layout = np.zeros_like(network.parameters), network.layout
    blocks, weights = layout.blocks(asleep), layout.weights(asleep)
    for layer, index in map(network.locate, network.muted):
        blocks[layer - 1][:, index] = layout.weighted[layer].rows_of(weights[layer])[index] = 1
    return asleep
