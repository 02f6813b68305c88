"""Networks with convolutions on several cores: each core takes a part of the batch forward and backward."""

from functools import partial
from itertools import pairwise

import numpy as np

from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.engine.settings import Settings
from goodgame.engine.speed.threads import together
from goodgame.engine.training.step import Step

PART_ROWS, MOST_PARTS = 32, 2
"""The parts follow from the batch alone, not from the cores, so every machine does the same arithmetic."""


class SplitStep(Step):
    def __init__(self, network: Network, moments: Floats, settings: Settings, rows: int) -> None:
        super().__init__(network, moments, settings, rows)
        count = min(MOST_PARTS, rows // PART_ROWS)
        self._parts = [
            (Passes(network, 1), slice(start, stop))
            for start, stop in pairwise(rows * part // count for part in range(count + 1))
        ]

    def outputs_and_gradient(
        self, passes: Passes, inputs: Floats, targets: Floats, random: np.random.Generator | None
    ) -> tuple[Floats, Floats]:
        one, randoms = super().outputs_and_gradient, random.spawn(len(self._parts)) if random else [None] * MOST_PARTS
        parts = zip(self._parts, randoms, strict=False)
        results = together([partial(one, own, inputs[rows], targets[rows], each) for (own, rows), each in parts])
        gradient = results[0][1]
        for _, part in results[1:]:
            gradient += part
        return np.concatenate([outputs for outputs, _ in results]), gradient


def fastest_step(network: Network, moments: Floats, settings: Settings, rows: int) -> Step:
    is_worthwhile = network.layout.convolutions and rows >= 2 * PART_ROWS
    return (SplitStep if is_worthwhile else Step)(network, moments, settings, rows)
