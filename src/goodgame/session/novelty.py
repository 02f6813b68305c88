"""Whether a picture is unlike what a network has learnt from, with its nearest training samples as the evidence."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.generated import generated_for
from goodgame.data.mnist import MNIST_NAME, load_mnist
from goodgame.engine.analysis.novelty import FEWEST, NoveltyDetector, affordable_samples
from goodgame.engine.arrays import Floats, Ints, Pixels
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.samples import NO_CLASS, Samples, as_floats
from goodgame.engine.settings import Settings
from goodgame.engine.training.validation import split_rows
from goodgame.session.sample import Part, Sample

MOST_OWN = 300


@dataclass(frozen=True, eq=False)
class Novelty:
    value: float
    """How far the sample is from its nearest training samples. At 1, it is further than 97% of them are."""
    nearest: tuple[Sample, ...]

    @property
    def unfamiliar(self) -> bool:
        return self.value > 1


@dataclass(frozen=True)
class Learnt:
    """A network with the data that it has learnt from."""

    network: Network
    settings: Settings
    dataset: Dataset
    own: Samples

    @classmethod
    def of(cls, learner: Learner, at_hand: Dataset, own: Samples) -> Learnt | None:
        """None unless it has learnt from pictures, and they are MNIST or the data at hand.

        An imported network does not say what it has learnt from, so the training part of the data at hand stands in.
        """
        network, record = learner.network, learner.trained_on
        dataset = load_mnist() if record and record.name == MNIST_NAME != at_hand.name else at_hand
        is_source = record.name == dataset.name if record else learner.imported and dataset.test is not None
        fits = dataset.train.picture and dataset.train.inputs.shape[1] == network.sizes[0]
        return cls(network, learner.settings, dataset, own) if is_source and fits else None

    def novelty(self, inputs: Pixels | Floats) -> list[Novelty | None]:
        """For each row of inputs. It is None unless the data is at least a hundred pictures with classes."""
        if (prepared := _prepared(self)) is None:
            return [None] * len(inputs)
        detector, known = prepared
        with np.errstate(all="ignore"):
            values, nearest = detector.measure(inputs)
        return [
            Novelty(value, tuple(Sample.of(*known[place]) for place in places))
            for value, places in zip(values.tolist(), nearest.tolist(), strict=True)
        ]


@lru_cache(maxsize=2)
def _prepared(learnt: Learnt) -> tuple[NoveltyDetector, list[tuple[Samples, Part, int]]] | None:
    """A detector for a spread of what a run sees, and where each of those samples is."""
    network, settings, train = learnt.network, learnt.settings, learnt.dataset.train
    if not (train.picture and train.task.has_classes):
        return None
    taught = [name for name in network.classes if name not in settings.left_out]
    generated, count = generated_for(learnt.dataset, settings), affordable_samples(network)
    trained_on, _ = split_rows(train, settings, network.classes)
    typical = _some(trained_on, max(FEWEST, count // 2) if generated else count)
    if len(typical) < FEWEST:
        return None
    sets = [(train, Part.TRAIN, typical)]
    if generated:
        sets.append((generated, Part.GENERATED, _some(_rows_of(generated, taught), count // 2)))
    if settings.mine_share and len(learnt.own):
        sets.append((learnt.own, Part.MINE, _some(_rows_of(learnt.own, taught), MOST_OWN)))
    known = [(samples, part, row) for samples, part, rows in sets for row in rows.tolist()]
    inputs = np.concatenate([as_floats(samples.inputs[rows]) for samples, _, rows in sets])
    with np.errstate(all="ignore"):
        return NoveltyDetector(network, inputs, len(typical)), known


def _rows_of(samples: Samples, classes: list[str]) -> Ints:
    return np.flatnonzero(samples.labels_for(classes) != NO_CLASS)


def _some(rows: Ints, count: int) -> Ints:
    """Up to `count` rows. They are drawn at random, since even steps could miss classes that come in turn."""
    return np.sort(np.random.default_rng(0).choice(rows, min(count, len(rows)), replace=False))
