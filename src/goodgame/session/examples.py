"""The examples of added classes, on their way between Mine and a network's file.

Training keeps an added class only while its examples are mixed in, so they go wherever the network goes.
"""

from dataclasses import replace

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.engine.inputs import TableInputs
from goodgame.engine.learner import Learner
from goodgame.engine.samples import NO_CLASS, Samples
from goodgame.session.data_mark import mark_of
from goodgame.session.sample import MAX_MINE, Sample, belonging, stack


def with_examples(learner: Learner, mine: tuple[Sample, ...], dataset: Dataset) -> Learner:
    """The learner, carrying those of the user's samples whose classes it has and the data set lacks."""
    own = stack(belonging(mine, dataset), dataset)
    added = tuple(name for name in learner.network.classes if name not in dataset.train.classes)
    labels = own.labels_for(added)
    rows = np.flatnonzero(labels != NO_CLASS)
    examples = Samples(own.inputs[rows], labels[rows], added, own.picture, description=dataset.train.description)
    return replace(learner, examples=examples) if len(rows) else learner


def move_examples(learner: Learner, mine: tuple[Sample, ...], dataset: Dataset) -> tuple[Learner, tuple[Sample, ...]]:
    """The learner without its examples, and Mine with those of them that it did not have yet."""
    if not learner.examples or not Sample(learner.examples.inputs[0]).fits(dataset):
        return learner, mine
    examples, mark = learner.examples.spread(MAX_MINE), mark_of(dataset)
    present = {(sample.inputs.tobytes(), sample.label) for sample in belonging(mine, dataset)}
    new = tuple(
        Sample(inputs, examples.classes[label], collected_for=mark)
        for inputs, label in zip(examples.inputs[:, _order(examples, dataset)], examples.labels, strict=True)
        if 0 <= label < len(examples.classes) and (inputs.tobytes(), examples.classes[label]) not in present
    )
    return replace(learner, examples=None), mine + new


def _order(examples: Samples, dataset: Dataset) -> list[int] | slice:
    """A table may have the same columns in another order."""
    old, new = examples.description, dataset.train.description
    if isinstance(old, TableInputs) and isinstance(new, TableInputs) and sorted(set(old.names)) == sorted(new.names):
        return list(map(old.names.index, new.names))
    return slice(None)
