"""A first look at some samples: how many there are of each kind, and what each kind is like on average."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from goodgame.engine.analysis.tabular import Table, Tabular
from goodgame.engine.arrays import Ints
from goodgame.engine.samples import NO_CLASS, Samples
from goodgame.engine.tasks import amount_text

RANGES = 6


@dataclass(frozen=True, eq=False, repr=False)
class Overview(Tabular):
    """Samples in groups: by class, by their answer in a truth table, or by a range of a regression's first target."""

    names: tuple[str, ...]
    rows: tuple[Ints, ...]
    """Each group's rows. No group is empty."""
    averages: Samples
    """A sample for each group, with the mean of its inputs."""

    @property
    def counts(self) -> dict[str, int]:
        return {name: len(rows) for name, rows in zip(self.names, self.rows, strict=True)}

    def table(self) -> Table:
        total = sum(map(len, self.rows))
        return ("group", "samples", "share"), [(name, count, count / total) for name, count in self.counts.items()]


def overview(samples: Samples) -> Overview:
    names, groups = _groups(samples)
    order = np.argsort(groups, kind="stable")
    present, starts = np.unique(groups[order], return_index=True)
    rows = tuple(order[start:stop] for start, stop in pairwise([*starts, len(order)]))
    means = np.reshape([samples.inputs[each].mean(axis=0) for each in rows], (len(rows), samples.inputs.shape[1]))
    means = (np.rint(means) if samples.inputs.dtype == np.uint8 else means).astype(samples.inputs.dtype)
    named = tuple("no label" if group == NO_CLASS else names[group] for group in present)
    return Overview(named, rows, Samples(means, np.arange(len(rows)), named, samples.picture))


def _groups(samples: Samples) -> tuple[tuple[str, ...], Ints]:
    """The names of the groups, and each sample's index into them."""
    if samples.task.has_classes or not len(samples):
        return samples.classes, samples.labels
    if samples.task.has_right_answers:
        answers, groups = np.unique(samples.values >= 0.5, axis=0, return_inverse=True)
        return tuple(samples.task.answer(each, samples.classes) for each in answers), groups.ravel()
    values = samples.values[:, 0].astype(np.float64)
    edges = np.linspace(values.min(), values.max(), RANGES + 1)
    names = tuple(f"{amount_text(low)} to {amount_text(high)}".replace("-", "−") for low, high in pairwise(edges))
    return names, np.digitize(values, edges[1:-1])
