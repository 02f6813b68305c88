"""Noticing a sample that is unlike those which a network has learnt from.

The outputs cannot say so, because one of them wins whatever the input is. But the features that the network finds in a
letter or a scribble are far from those that it finds in any training digit.
"""

import numpy as np

from goodgame.engine.arrays import Floats, Ints, Pixels
from goodgame.engine.network import Network
from goodgame.engine.scoring import layer_outputs

NEIGHBOURS = 3
FAMILIAR_SHARE = 0.97
"""The limit is set so that this share of the training samples is within it."""
FEWEST_FEATURES = 100
LEAST_DOUBT = 0.1
"""Answers with less doubt than this count as equally sure."""
ROWS_AT_ONCE = 1000
WORK, FEWEST, MOST = 3_500_000_000, 100, 2000
"""The multiplications to spend on the known samples, and the range of their number."""


def feature_layer(network: Network) -> int:
    """The layer in which samples are compared, which may be the input.

    The last hidden layer, and any narrow one, keeps little but the class. So this is the last wide layer before it.
    """
    widths = [int(np.prod(layer.incoming)) for layer in network.layout.weighted[:-1]]
    return max((layer for layer, width in enumerate(widths) if width >= FEWEST_FEATURES), default=0)


def affordable_samples(network: Network) -> int:
    """How many known samples a detector can take in about a tenth of a second."""
    width = int(np.prod(network.layout.weighted[feature_layer(network)].incoming))
    return min(MOST, max(FEWEST, WORK // (network.layout.work + ROWS_AT_ONCE * width)))


class NoveltyDetector:
    def __init__(self, network: Network, known: Pixels | Floats, typical: int) -> None:
        """`known` are training samples, more than NEIGHBOURS. The limit is set on the first `typical` of them."""
        self._network, self._layer = network, feature_layer(network)
        features, doubts = self._features(known)
        # Most ink is in the middle of any picture, so pixels are compared by how they differ from the mean.
        self._origin = 0 if self._layer else features.mean(axis=0)
        self._known = self._directions(features)
        rows = np.linspace(0, typical - 1, min(typical, ROWS_AT_ONCE)).astype(np.intp)
        distances = 1 - self._known[rows] @ self._known.T
        distances[np.arange(len(rows)), rows] = np.inf  # a new sample would not find itself among the known ones
        self._limit = max(float(np.quantile(_strangeness(distances, doubts[rows]), FAMILIAR_SHARE)), 1e-6)

    def measure(self, inputs: Pixels | Floats) -> tuple[Floats, Ints]:
        """Each sample's novelty, which is above 1 if it is unfamiliar, and the nearest known rows, nearest first."""
        novelty, nearest = np.empty(len(inputs), np.float32), np.empty((len(inputs), NEIGHBOURS), np.intp)
        for start in range(0, len(inputs), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            features, doubts = self._features(inputs[rows])
            distances = 1 - self._directions(features) @ self._known.T
            novelty[rows] = _strangeness(distances, doubts) / self._limit
            nearest[rows] = np.argpartition(distances, range(NEIGHBOURS))[:, :NEIGHBOURS]
        return novelty, nearest

    def _features(self, inputs: Pixels | Floats) -> tuple[Floats, Floats]:
        """What the feature layer passes on, and how far the best output is from certainty."""
        chunks = [(neurons[self._layer], neurons[-1]) for _, neurons in layer_outputs(self._network, inputs)]
        features, outputs = map(np.concatenate, zip(*chunks, strict=True))
        return features, np.maximum(1 - outputs.max(axis=1), LEAST_DOUBT)

    def _directions(self, features: Floats) -> Floats:
        """Scaled to length 1, so that the product of two is the cosine of the angle between them."""
        features = features - self._origin
        lengths = np.linalg.norm(features, axis=1, keepdims=True).clip(1e-20)
        return np.asarray(features / lengths, np.float32)


def _strangeness(distances: Floats, doubts: Floats) -> Floats:
    """The mean distance to the nearest known samples, and somewhat more if the network is unsure of its answer."""
    near = np.partition(distances, NEIGHBOURS - 1)[:, :NEIGHBOURS].mean(axis=1).clip(0)
    return np.asarray(near * doubts**0.25, np.float32)
