"""Choosing the samples that are held out for a test. The choice depends on their content, not on their order."""

import math
from hashlib import blake2b
from typing import Any

import numpy as np
from numpy.typing import NDArray

from goodgame.engine.arrays import Bools, Ints
from goodgame.engine.inputs import TableInputs
from goodgame.engine.samples import NO_CLASS, Samples

TEST_SHARE = 0.2
SPLIT_SEED = b"goodgame"
"""Fixed, so that all networks are tested on the same samples, whatever their own seeds."""
REGRESSION_STRATA = 10


def held_out(samples: Samples, gaps: Bools | None = None) -> Bools:
    """Marks a fifth of each class. `gaps` marks inputs that were missing; what fills them has no effect.

    Copies of a sample stay on one side, since a test on a copy of a training sample would flatter the network.
    But if the inputs have few possible values, as in XOR, repeats are independent cases, and both sides get them.
    """
    inputs = samples.inputs if gaps is None else np.where(gaps, np.float32(np.inf), samples.inputs)
    # Equal inputs with different quantities are no copies.
    keys = _fingerprints(inputs if samples.task.has_right_answers else np.hstack([inputs, samples.values]))
    strata = _strata(samples)
    order = np.lexsort((keys, strata))
    groups = np.split(order, np.flatnonzero(np.diff(strata[order])) + 1)
    first, spread = np.zeros((2, len(samples)), np.bool_)
    for rows in groups:  # equal samples are neighbours here
        count = max(round(len(rows) * TEST_SHARE), len(rows) > 1) if strata[rows[0]] != NO_CLASS else 0
        first[rows[:count]] = True
        spread[rows[(2 * np.arange(count) + 1) * len(rows) // (2 * count or 1)]] = True
    apart = first & ~np.isin(keys, keys[~first])
    repeats = len(np.unique(keys)) < len(keys)
    too_few = 2 * apart.sum() < first.sum()
    return spread if repeats and (too_few or _has_few_combinations(samples)) else apart


def _strata(samples: Samples) -> Ints:
    """The groups that each give up the same share: classes, patterns of switches, or bands of a quantity."""
    if samples.task.has_classes:
        return samples.labels
    values = samples.values
    if samples.task.has_right_answers:
        patterns, which = np.unique(values, axis=0, return_inverse=True)
        return which.ravel() if 10 * len(patterns) <= len(samples) else values[:, 0].astype(np.intp)
    edges = np.quantile(values[:, 0], np.linspace(0, 1, REGRESSION_STRATA + 1)[1:-1])
    return np.searchsorted(edges, values[:, 0])


def _has_few_combinations(samples: Samples) -> bool:
    """Whether the columns allow so few different rows that a table of this length must repeat many by chance."""
    if not isinstance(samples.description, TableInputs):
        return False
    counts, start = [], 0
    for column in samples.description.columns:
        counts.append(len(column.words) or len(np.unique(samples.inputs[:, start])))
        start += len(column.input_names)
    # A column with nearly as many values as there are rows is a measurement, which does not repeat by chance.
    return math.prod(map(float, counts)) <= 10 * len(samples) and 4 * max(counts) <= len(samples)


def _fingerprints(inputs: NDArray[Any]) -> NDArray[np.uint64]:
    """A number for each row that looks random and depends on its values alone."""
    digests = b"".join(blake2b(row.tobytes(), digest_size=8, salt=SPLIT_SEED).digest() for row in inputs)
    return np.frombuffer(digests, "<u8")
