"""Choosing the samples that tell good networks apart. On most samples, every sensible reading is right."""

import numpy as np

from goodgame.engine.samples import Samples, as_floats
from goodgame.engine.tasks import one_hot

POOL, HARD_SHARE = 6000, 6
MAX_INPUTS = 1100


def hardest(samples: Samples) -> Samples:
    """The sixth on which a linear model hesitates most, in their old order. Few samples are all kept."""
    if len(samples) < POOL / 2 or not samples.task.has_classes or samples.inputs.shape[1] > MAX_INPUTS:
        return samples
    inputs = as_floats(samples.inputs)
    overlaps = inputs.T @ inputs
    overlaps[np.diag_indices_from(overlaps)] += np.trace(overlaps) / len(overlaps) / 20 + 1e-6
    scores = inputs @ np.linalg.solve(overlaps, inputs.T @ one_hot(samples.labels, max(2, len(samples.classes))))
    # Choosing by its mistakes would gather the wrongly labelled samples, on which the right reading does worst.
    hesitation = np.diff(np.sort(scores, axis=1)[:, -2:], axis=1).ravel()
    return samples.select(np.sort(np.argsort(hesitation, kind="stable")[: len(samples) // HARD_SHARE]))
