"""Running a network over many samples, and marking its answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from goodgame.engine.arrays import Bools, Floats, Ints, Pixels
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.engine.samples import NO_CLASS, Samples, as_floats
from goodgame.engine.speed.scoring import forward_only
from goodgame.engine.speed.threads import shares, together
from goodgame.engine.tasks import Task, amount_text

CHUNK_ROWS = 256
CHUNK_MEMORY = 2_500_000
"""Numbers that a pass through filters may hold, since it slows down once they leave the cache."""


def chunk_rows(network: Network) -> int:
    return min(CHUNK_ROWS, max(1, CHUNK_MEMORY // network.layout.memory)) if network.layout.convolutions else CHUNK_ROWS


def layer_outputs(network: Network, inputs: Pixels | Floats) -> Iterator[tuple[slice, list[Floats]]]:
    """Every layer's outputs, a chunk of rows at a time."""
    size = chunk_rows(network)
    passes = Passes(network, size)
    for start in range(0, len(inputs), size):
        rows = slice(start, start + size)
        passes.forward(as_floats(inputs[rows]))
        yield rows, passes.neurons


def predict(network: Network, inputs: Pixels | Floats) -> Floats:
    """The outputs, (samples, classes)."""
    outputs = np.empty((len(inputs), network.sizes[-1]), np.float32)

    def fill(share: slice) -> None:
        passes = forward_only(network, min(size, max(1, len(inputs))) if network.layout.convolutions else size)
        for start in range(share.start, min(share.stop, len(inputs)), size):
            outputs[start : start + size] = passes.forward(as_floats(inputs[start : start + size]))

    # Large dense layers share out their own work. With filters, each core takes some whole chunks.
    size = chunk_rows(network)
    chunks = -(-len(inputs) // size)
    cut = shares(chunks, chunks if network.layout.convolutions else 1)
    together([partial(fill, slice(each.start * size, each.stop * size)) for each in cut])
    return outputs


@dataclass(frozen=True, eq=False, repr=False)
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
    task: Task
    credit: Floats
    """What each answer earns; see `Task.credit`."""
    values: Floats | None
    """For a task without classes, (2, samples, outputs): the outputs, and then the targets."""
    trained_samples: int = 0
    """How many of the samples the network was trained on, where that has been counted."""
    target: tuple[str, ...] = ()
    """The titles of the answer columns, if the samples are a table's."""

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
        """From 0 to 1; NaN for a regression, and if no sample is covered."""
        return self.figure if self.task.has_right_answers else float("nan")

    @property
    def r2(self) -> float:
        """For a regression, the share of the targets' variance that it explains; otherwise NaN."""
        return float("nan") if self.task.has_right_answers else self.figure

    @property
    def rmse(self) -> float:
        """For a regression, the root of the mean squared error, in the targets' own units; otherwise NaN."""
        if self.values is None or self.task.has_right_answers or not self.samples:
            return float("nan")
        return float(np.sqrt(np.square(self.values[0] - self.values[1], dtype=np.float64).mean()))

    @property
    def figure(self) -> float:
        """The one number by which networks are ranked and curves are drawn: the accuracy, or a regression's R²."""
        return float(self.credit.sum(dtype=np.float64)) / self.samples if self.samples else float("nan")

    def __str__(self) -> str:
        """`94.76%`, or `RMSE 3.217, R² 0.873`, and a warning if it includes training samples or leaves some out."""
        cover = "" if self.covered.all() else f" on the {self.samples:,} samples of its classes"
        return self.figures + cover + (f" ({self.warning})" if self.trained_samples else "")

    __repr__ = __str__

    @property
    def figures(self) -> str:
        figure = self.task.figure_text(self.figure)
        return figure if self.task.has_right_answers else f"RMSE {amount_text(self.rmse)}, {figure}"

    @property
    def warning(self) -> str:
        count = self.trained_samples
        return f"it was trained on {count:,} of these {len(self.labels):,} samples" if count else ""

    @property
    def class_accuracy(self) -> dict[str, float]:
        """The accuracy on each class that has samples."""
        if not self.task.has_classes:
            return {}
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
    task, labels, targets = samples.task, samples.labels_for(network.classes), samples.targets_for(network)
    covered = labels != NO_CLASS
    losses = network.output_function.loss(outputs, targets)[covered]
    predictions = outputs.argmax(axis=1)
    return Score(
        network.classes,
        labels.astype(np.int32),
        predictions.astype(np.int32),
        outputs[np.arange(len(outputs)), predictions],
        task.marks(outputs, targets) & covered,
        float(losses.mean()) if len(losses) else float("nan"),
        task,
        task.credit(outputs, targets, samples.variance) * covered,
        None if task.has_classes else np.stack([outputs, targets]),
    )
