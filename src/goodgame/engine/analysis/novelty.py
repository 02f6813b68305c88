"""Noticing a sample that is unlike those which a network has learnt from.

The outputs cannot say so, because one of them wins whatever the input is. But what the last hidden layers make of a
letter or a scribble is far from what they make of any training digit.
"""

import numpy as np

from goodgame.engine.arrays import Floats, Ints, Pixels
from goodgame.engine.network import Network
from goodgame.engine.scoring import layer_outputs

NEIGHBOURS = 3
LAYERS = 2
FAMILIAR_SHARE = 0.98
"""The limit is set so that this share of the training samples is within it."""
LEAST_DOUBT = 0.1
"""Answers with less doubt than this count as equally sure."""
CALIBRATED_ON = 1000
WORK, FEWEST, MOST = 2_500_000_000, 100, 2000
"""The multiplications to spend on the known samples, and the range of their number."""


def affordable_samples(network: Network) -> int:
    """How many known samples a detector can take in about a tenth of a second."""
    width = sum(layer.fan_in for layer in network.layout.weighted[-LAYERS:])
    return min(MOST, max(FEWEST, WORK // (network.layout.work + CALIBRATED_ON * width // 2)))


class NoveltyDetector:
    """Compares samples with `known` training samples, of which there must be more than NEIGHBOURS."""

    def __init__(self, network: Network, known: Pixels | Floats) -> None:
        self._network = network
        self._known, doubts = self._directions(known)
        rows = np.linspace(0, len(known) - 1, min(len(known), CALIBRATED_ON)).astype(np.intp)
        distances = self._distances([layer[rows] for layer in self._known])
        for layer in distances:  # a new sample would not find itself among the known ones
            layer[np.arange(len(rows)), rows] = np.inf
        self._limit = max(float(np.quantile(_strangeness(distances, doubts[rows]), FAMILIAR_SHARE)), 1e-6)

    def measure(self, inputs: Pixels | Floats) -> tuple[Floats, Ints]:
        """Each sample's novelty, which is above 1 if it is unfamiliar, and the nearest known rows, nearest first."""
        novelty, nearest = np.empty(len(inputs), np.float32), np.empty((len(inputs), NEIGHBOURS), np.intp)
        for start in range(0, len(inputs), CALIBRATED_ON):
            rows = slice(start, start + CALIBRATED_ON)
            directions, doubts = self._directions(inputs[rows])
            distances = self._distances(directions)
            novelty[rows] = _strangeness(distances, doubts) / self._limit
            nearest[rows] = np.argpartition(np.sum(distances, axis=0), range(NEIGHBOURS))[:, :NEIGHBOURS]
        return novelty, nearest

    def _directions(self, inputs: Pixels | Floats) -> tuple[list[Floats], Floats]:
        """What the last hidden layers pass on, scaled to length 1, and how far the best output is from certainty."""
        chunks = [neurons[-LAYERS - 1 :] for _, neurons in layer_outputs(self._network, inputs)]
        *hidden, outputs = (np.concatenate(layer) for layer in zip(*chunks, strict=True))
        directions = [layer / np.maximum(np.linalg.norm(layer, axis=1, keepdims=True), 1e-20) for layer in hidden]
        return directions, np.maximum(1 - outputs.max(axis=1), LEAST_DOUBT)

    def _distances(self, directions: list[Floats]) -> list[Floats]:
        """For each layer, the cosine distances as (samples, known samples)."""
        return [1 - layer @ known.T for layer, known in zip(directions, self._known, strict=True)]


def _strangeness(distances: list[Floats], doubts: Floats) -> Floats:
    """The geometric mean over the layers of the distance to the nearest samples, and more if the answer is unsure."""
    near = [np.partition(layer, NEIGHBOURS - 1)[:, :NEIGHBOURS].mean(axis=1).clip(0) for layer in distances]
    return np.asarray(np.prod(near, axis=0) ** (1 / len(near)) * doubts**0.25, np.float32)
