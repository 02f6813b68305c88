"""Accuracy under stress, and accuracy among the answers that a network is sure of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from goodgame.engine.analysis.breaking.distortions import distorted
from goodgame.engine.analysis.breaking.stress import DISTORTIONS, Stress, stressor_named
from goodgame.engine.analysis.tabular import Table, Tabular
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score, score

REMEMBERED_BYTES = 800_000
"""A curve's distorted copies of a set no larger than this are kept, since they cost more to make than to score."""
THRESHOLDS = tuple(each / 100 for each in range(100))


def damaged(network: Network, stress: Stress) -> Network:
    """A copy with noise on its weights, and then its smallest weights cut. Biases stay as they are."""
    if not (stress.weight_noise or stress.prune):
        return network
    copy, random = network.writable(), np.random.default_rng(0)
    for weights in copy.weights:
        if stress.weight_noise:
            weights += stress.weight_noise * weights.std() * random.standard_normal(weights.shape, np.float32)
        if count := round(stress.prune * weights.size):
            weights.flat[np.argpartition(np.abs(weights), count - 1, axis=None)[:count]] = 0
    return copy.sealed()


def score_under(network: Network, samples: Samples, stress: Stress) -> Score:
    return score(damaged(network, stress), _distorted(samples, stress) if stress.distorts else samples)


@dataclass(frozen=True, eq=False, repr=False)
class Robustness(Tabular):
    """The accuracy (for a regression, R²) at each amount of one stressor."""

    name: str
    amounts: tuple[float, ...]
    accuracies: tuple[float, ...]

    def table(self) -> Table:
        return (self.name, "accuracy"), zip(self.amounts, self.accuracies, strict=True)


def robustness(network: Network, samples: Samples, name: str, amounts: Sequence[float] | None = None) -> Robustness:
    amounts = stressor_named(name).amounts() if amounts is None else amounts
    distort = _remembered if samples.inputs.nbytes <= REMEMBERED_BYTES else _distorted
    stresses = [Stress.of(**{name: amount}) for amount in amounts]
    scores = (score(damaged(network, each), distort(samples, each) if each.distorts else samples) for each in stresses)
    return Robustness(name, tuple(amounts), tuple(each.figure for each in scores))


@dataclass(frozen=True, eq=False, repr=False)
class Thresholds(Tabular):
    """What happens if a network answers only when its highest output reaches a threshold."""

    thresholds: tuple[float, ...]
    answered: tuple[float, ...]
    """The share of the samples that get an answer."""
    accuracies: tuple[float, ...]
    """The share of those answers that are right; NaN if there are none."""

    def table(self) -> Table:
        return ("threshold", "answered", "accuracy"), zip(self.thresholds, self.answered, self.accuracies, strict=True)


def by_threshold(marked: Score, thresholds: Sequence[float] = THRESHOLDS) -> Thresholds:
    confidence, correct = marked.confidence[marked.covered], marked.correct[marked.covered]
    answers = [correct[confidence >= threshold] for threshold in thresholds]
    return Thresholds(
        tuple(thresholds),
        tuple(len(each) / max(1, len(correct)) for each in answers),
        tuple(float(each.mean()) if len(each) else float("nan") for each in answers),
    )


def _distorted(samples: Samples, stress: Stress) -> Samples:
    inputs: Pixels | Floats = samples.inputs
    return replace(samples, inputs=distorted(inputs, samples.picture, stress))


_remembered = lru_cache(maxsize=sum(each.points for each in DISTORTIONS.values()))(_distorted)
"""It has room for one curve of each distortion."""
