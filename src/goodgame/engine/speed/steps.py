"""Steps that share their work among the cores. They give the results of the plain step, apart from rounding."""

from functools import partial
from itertools import pairwise

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.engine.settings import Settings
from goodgame.engine.speed.bands import bands_of, fastest_form
from goodgame.engine.speed.threads import together
from goodgame.engine.training.step import TrainingStep

PART_ROWS, MOST_PARTS = 64, 8
"""The parts of a batch follow from its size alone, not from the cores, so every machine does the same arithmetic."""


class BandedStep(TrainingStep):
    """For large dense layers. Waking a helper is slow, so each core goes straight from its gradient to its update."""

    def make(
        self, inputs: Floats, targets: Floats, rate: float, number: int, random: np.random.Generator | None = None
    ) -> Floats:
        outputs, errors, centred = self.forward_and_backward(self.passes, inputs, targets, random)
        self.gradient, of_weights, of_biases = self.passes.gradient_views
        for each, layer_errors, part in zip(self.passes.layers, errors, of_biases, strict=False):
            each.layer.bias_gradient(layer_errors, part)
        needs_whole_gradient = self.settings.clip or self.passes.network.frozen
        self.optimizer.prepare(rate, number)

        def work(core: int) -> None:
            for each, layer_errors, part in zip(self.passes.layers, centred, of_weights, strict=True):
                for band in bands_of(each.layer)[core : core + 1]:
                    np.matmul(each.inputs[:, band].T, layer_errors, part[band])
            if not needs_whole_gradient:
                self.optimizer.update_share(core, self.gradient)

        together([partial(work, core) for core in range(max(len(bands_of(each.layer)) for each in self.passes.layers))])
        if needs_whole_gradient:
            self.update(self.gradient, rate, number)
        return outputs


class SplitStep(TrainingStep):
    """For networks with filters. Each core takes a part of the batch forward and backward."""

    def __init__(self, network: Network, moments: Floats, settings: Settings, rows: int) -> None:
        super().__init__(network, moments, settings, rows)
        count = min(MOST_PARTS, max(2, rows // PART_ROWS))
        ends = pairwise(rows * part // count for part in range(count + 1))
        self._parts = [(Passes(network, stop - start), slice(start, stop)) for start, stop in ends]

    def make(
        self, inputs: Floats, targets: Floats, rate: float, number: int, random: np.random.Generator | None = None
    ) -> Floats:
        def work(passes: Passes, rows: slice, own: np.random.Generator | None) -> tuple[Floats, Floats]:
            outputs, errors, centred = self.forward_and_backward(passes, inputs[rows], targets[rows], own)
            return outputs, passes.gradient(errors, centred)

        randoms = random.spawn(len(self._parts)) if random else [None] * len(self._parts)
        results = together([partial(work, *part, own) for part, own in zip(self._parts, randoms, strict=True)])
        self.gradient = results[0][1]
        for _, part in results[1:]:
            self.gradient += part
        self.update(self.gradient, rate, number)
        return np.concatenate([outputs for outputs, _ in results])


def fastest_step(network: Network, moments: Floats, settings: Settings, rows: int) -> TrainingStep:
    kind = TrainingStep
    if network.layout.convolutions:
        kind = SplitStep if rows >= PART_ROWS else TrainingStep
    elif any(len(bands_of(fastest_form(layer, rows))) > 1 for layer in network.layout.weighted):
        kind = BandedStep
    return kind(network, moments, settings, rows)
