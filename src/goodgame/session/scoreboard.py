"""The best networks so far on the full MNIST test set, by weight class."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from goodgame.data.mnist import DIGITS
from goodgame.session.state import MNIST, Kept


@dataclass(frozen=True)
class WeightClass:
    label: str
    limit: float
    mark: float
    """The 2020 author's best published accuracy within the limit."""
    mark_shape: str


WEIGHT_CLASSES = (
    WeightClass("Up to 1,000", 1_000, 0.1969, "784-1-10"),
    WeightClass("Up to 6,000", 6_000, 0.9186, "784-7-10"),
    WeightClass("Up to 13,000", 13_000, 0.9329, "784-16-16-10"),
    WeightClass("Up to 200,000", 200_000, 0.9838, "784-200-100-10"),
    WeightClass("Open", math.inf, 0.9838, "784-200-100-10"),
)


def holder(records: Sequence[Kept], weight_class: WeightClass, imported: bool) -> Kept | None:
    """The best imported or home-trained network within a weight class. In a tie, the earlier one wins."""
    entrants = [
        kept
        for kept in records
        if kept.learner.imported == imported and kept.learner.network.layout.count <= weight_class.limit
    ]
    return max(entrants, key=lambda kept: kept.figure or 0, default=None)


def entered(records: tuple[Kept, ...], kept: Kept) -> tuple[Kept, ...]:
    """The records with this network among them if it sets one. An import never pushes out the user's own best."""
    learner = kept.learner
    has_learnt = learner.imported or learner.progress.samples_seen > 0
    if kept.data != MNIST or not has_learnt or not set(DIGITS) <= set(learner.network.classes):
        return records
    entrants = (*records, kept)
    holders = [holder(entrants, each, imported) for each in WEIGHT_CLASSES for imported in (False, True)]
    return tuple(entrant for entrant in entrants if entrant in holders) if kept in holders else records
