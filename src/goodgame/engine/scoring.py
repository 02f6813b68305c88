"""Running a network over many samples, and marking its answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from goodgame.engine.arrays import Bools, Floats, Ints, Pixels
from goodgame.engine.layers.activations import OUTPUTS
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.engine.samples import NO_CLASS, Samples, as_floats, one_hot

CHUNK_ROWS = 256


def layer_outputs(network: Network, inputs: Pixels | Floats) -> Iterator[tuple[slice, list[Floats]]]:
    """Every layer's outputs, a chunk of rows at a time. The next chunk overwrites them."""
    passes = Passes(network, CHUNK_ROWS)
    for start in range(0, len(inputs), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        passes.forward(as_floats(inputs[rows]))
        yield rows, passes.neurons


def predict(network: Network, inputs: Pixels | Floats) -> Floats:
    """The outputs, (samples, classes)."""
    outputs = np.empty((len(inputs), network.sizes[-1]), np.float32)
    for rows, neurons in layer_outputs(network, inputs):
        outputs[rows] = neurons[-1]
    return outputs


def marks(outputs: Floats, targets: Floats, by_class: bool) -> Bools:
    """Which answers are right: the highest output is the class or, in a table, each is within 0.5 of its target."""
    if by_class:
        return np.asarray(outputs.argmax(axis=1) == targets.argmax(axis=1))
    return np.asarray((np.abs(outputs - targets) < 0.5).all(axis=1))


@dataclass(frozen=True, eq=False)
class Score:
    """A network's answers to some samples. Only samples of classes that the network has are covered."""

    classes: tuple[str, ...]
    labels: Ints
    """Each sample's index into the network's classes, or NO_CLASS if it is not covered."""
    predictions: Ints
    confidence: Floats
    """The winning output."""
    correct: Bools
    loss: float

    @property
    def covered(self) -> Bools:
        return np.asarray(self.labels != NO_CLASS)

    @property
    def samples(self) -> int:
        return int(np.count_nonzero(self.covered))

    @property
    def hits(self) -> int:
        return int(np.count_nonzero(self.correct))

    @property
    def accuracy(self) -> float:
        """From 0 to 1; NaN if no sample is covered."""
        return self.hits / self.samples if self.samples else float("nan")

    @property
    def class_accuracy(self) -> dict[str, float]:
        """The accuracy on each class that has samples."""
        counts = np.bincount(self.labels[self.covered], minlength=len(self.classes))
        hits = np.bincount(self.labels[self.correct], minlength=len(self.classes))
        return {name: float(hit / count) for name, hit, count in zip(self.classes, hits, counts, strict=True) if count}

    def accuracy_on(self, classes: Sequence[str]) -> float:
        chosen = np.isin(self.labels, [index for index, name in enumerate(self.classes) if name in classes])
        return float(self.correct[chosen].mean()) if chosen.any() else float("nan")


def score(network: Network, samples: Samples) -> Score:
    samples.check_fits(network)
    return score_outputs(network, samples, predict(network, samples.inputs))


def score_outputs(network: Network, samples: Samples, outputs: Floats) -> Score:
    labels = samples.labels_for(network.classes)
    covered = labels != NO_CLASS
    targets = one_hot(labels, network.sizes[-1]) if samples.targets is None else samples.targets
    losses = OUTPUTS[network.output].loss(outputs, targets)[covered]
    predictions = outputs.argmax(axis=1)
    return Score(
        network.classes,
        labels.astype(np.int32),
        predictions.astype(np.int32),
        outputs[np.arange(len(outputs)), predictions],
        marks(outputs, targets, by_class=samples.targets is None) & covered,
        float(losses.mean()) if len(losses) else float("nan"),
    )
