"""The ways in which people prepare inputs for their networks, and folding one into a first layer."""

from dataclasses import dataclass, field, replace

import numpy as np

from goodgame.engine.arrays import Floats, Ints
from goodgame.engine.samples import Samples, as_floats
from goodgame.formats.partial import Arrangement

MNIST_MEAN, MNIST_DEVIATION = 0.1307, 0.3081


@dataclass(frozen=True, eq=False)
class Scaling:
    """The network expects `inputs[:, order] * scale + shift`."""

    name: str
    scale: Floats | float = 1.0
    shift: Floats | float = 0.0
    order: Ints | slice = field(default_factory=lambda: slice(None))

    @classmethod
    def standardising(cls, name: str, centre: Floats, spread: Floats) -> "Scaling":
        scale = (1 / np.where(spread > 0, spread, 1)).astype(np.float32)
        return cls(name, scale, -centre * scale)

    def apply(self, inputs: Floats) -> Floats:
        return np.asarray(inputs[:, self.order] * self.scale + self.shift, np.float32)

    def folded_into(self, chain: Arrangement) -> Arrangement:
        """A chain that gives for goodgame's inputs what this one gives for the scaled ones."""
        first, biases = chain.weights[0], list(chain.biases)
        folded = np.empty_like(first)
        folded[self.order] = first * np.reshape(self.scale, (-1, 1))
        if np.any(self.shift):
            biases = biases or [np.zeros_like(matrix[0]) for matrix in chain.weights]
            biases[0] = biases[0] + np.broadcast_to(self.shift, len(first)) @ first
        return replace(chain, weights=[folded, *chain.weights[1:]], biases=biases)


AS_GIVEN = Scaling("")


def usual_scalings(samples: Samples) -> list[Scaling]:
    """The commonest first."""
    inputs = as_floats(samples.inputs)
    mean, deviation = inputs.mean(axis=0), inputs.std(axis=0)
    if samples.picture is None:
        return [
            AS_GIVEN,
            Scaling.standardising("each input standardised", mean, deviation),
            Scaling.standardising("each input scaled to run from 0 to 1", inputs.min(axis=0), np.ptp(inputs, axis=0)),
        ]
    by_column = np.arange(inputs.shape[1]).reshape(samples.picture).T.ravel()
    like_mnist = abs(inputs.mean() - MNIST_MEAN) < 0.02
    overall = (MNIST_MEAN, MNIST_DEVIATION) if like_mnist else (float(inputs.mean()), float(inputs.std()) or 1.0)
    standardised = Scaling(
        "pixels standardised by mean {:.4f} and deviation {:.4f}".format(*overall),
        1 / overall[1],
        -overall[0] / overall[1],
    )
    return [
        AS_GIVEN,
        standardised,
        Scaling("pixels from −1 to 1", 2.0, -1.0),
        Scaling("pixels from 0 to 255", 255.0),
        Scaling("pixels from −0.5 to 0.5", 1.0, -0.5),
        *([Scaling("pixels from 0 to 16", 16.0)] if samples.picture == (8, 8) else []),
        # A pixel that is nearly always blank has a deviation that a few samples cannot tell.
        Scaling.standardising("each pixel standardised", mean, np.maximum(deviation, np.float32(0.05))),
        Scaling("pixels from 1 for black to 0 for white", -1.0, 1.0),
        Scaling("pixels from 0 to 1, column by column", order=by_column),
        replace(standardised, name=f"{standardised.name}, column by column", order=by_column),
        Scaling("pixels from −1 to 1, column by column", 2.0, -1.0, by_column),
    ]
