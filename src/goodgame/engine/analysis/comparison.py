"""Networks against each other: two on the same samples, and many by their size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from goodgame.engine.arrays import Bools, Ints
from goodgame.engine.errors import GoodgameError
from goodgame.engine.scoring import Score

NOISE = 0.05
"""A gap that luck would give at least this often is put down to luck."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Two scores on the same samples, counted on the samples whose classes both networks have."""

    first: Score
    second: Score
    names: tuple[str, str]

    def __post_init__(self) -> None:
        if not self.samples:
            raise GoodgameError("These two networks share no class that has test samples, so they cannot be compared.")

    def __repr__(self) -> str:
        return f"{self.verdict} {self.scope}".strip()

    @property
    def shared(self) -> Bools:
        return self.first.covered & self.second.covered

    @property
    def samples(self) -> int:
        return int(np.count_nonzero(self.shared))

    @property
    def accuracies(self) -> tuple[float, float]:
        """For a regression, both R²."""
        first, second = (float(each.credit[self.shared].mean(dtype=float)) for each in (self.first, self.second))
        return first, second

    @property
    def class_accuracies(self) -> dict[str, tuple[float, float]]:
        """Both accuracies on each shared class that has samples."""
        first, second = self.first.class_accuracy, self.second.class_accuracy
        return {name: (first[name], second[name]) for name in first if name in second and self.first.task.has_classes}

    @property
    def only_first(self) -> Ints:
        """The rows that only the first network gets right or, in a regression, that it comes closer to."""
        return np.flatnonzero(self.shared & (self.first.credit > self.second.credit))

    @property
    def only_second(self) -> Ints:
        return np.flatnonzero(self.shared & (self.second.credit > self.first.credit))

    @property
    def disagreements(self) -> Ints:
        """The rows with two different answers, which may both be wrong. Those on which both are surest come first."""
        differ = self.first.credit != self.second.credit
        if self.first.values is not None and self.second.values is not None and not self.first.task.has_right_answers:
            gaps = np.abs(self.first.values[0] - self.second.values[0]).sum(axis=1)
            return np.argsort(-gaps, kind="stable")[: np.count_nonzero(gaps)]  # the widest gap first
        if self.first.task.has_classes:
            first, second = (np.array(each.classes)[each.predictions] for each in (self.first, self.second))
            differ = first != second
        rows = np.flatnonzero(self.shared & differ)
        return rows[np.argsort(-np.minimum(self.first.confidence, self.second.confidence)[rows], kind="stable")]

    @property
    def p_value(self) -> float:
        return paired_test(len(self.only_first), len(self.only_second))

    @property
    def verdict(self) -> str:
        """The paired test in plain words."""
        wins, chance = (len(self.only_first), len(self.only_second)), self.p_value
        if not any(wins):
            return "It is a tie: both get exactly the same samples right."
        if not self.first.task.has_right_answers:
            closer = self.names[wins.index(max(wins))]
            return (
                f"{closer} is closer on {max(wins):,} of {self.samples:,} samples, "
                f"{'and that is more than' if chance < NOISE else 'but that could be'} noise."
            )
        if wins[0] == wins[1]:
            return f"It is a tie: each gets {wins[0]:,} right that the other misses."
        most, least = max(wins), min(wins)
        lead = f"{self.names[wins.index(most)]} is {100 * (most - least) / self.samples:.2f} points ahead"
        return (
            f"{lead}, {'and that is more than' if chance < NOISE else 'but that could be'} noise. "
            f"It gets {most:,} right that the other misses, and misses {least:,} that the other gets. "
            f"Two equally good networks would split these so unevenly {_how_often(chance)}."
        )

    @property
    def scope(self) -> str:
        """What they were compared on, if their classes differ."""
        if not self.first.task.has_classes or set(self.first.classes) == set(self.second.classes):
            return ""
        count = len(self.class_accuracies)
        return (
            f"Their classes differ, so they are compared on the {self.samples:,} samples of the "
            f"{'class' if count == 1 else f'{count} classes'} that they share. Each still chooses among all its own."
        )


def paired_test(wins: int, losses: int) -> float:
    """McNemar's exact test: how often a fair coin would split the samples that only one gets right this unevenly.

    Samples that both get right, or both wrong, say nothing about which is better. Of ten that only one gets right,
    a split of 8 to 2 or worse, either way round, comes up in 112 of 1,024 cases.
    """
    tosses, heads = wins + losses, np.arange(1, min(wins, losses) + 1)
    log_ways = np.cumsum(np.log([1, *((tosses - heads + 1) / heads)]))  # of 0 heads, of 1, of 2…
    return min(1.0, 2 * float(np.exp(log_ways - tosses * math.log(2)).sum()))


def weakest_class(score: Score) -> tuple[str, float] | None:
    """The class with the lowest accuracy, and that accuracy, if there are classes to choose from."""
    accuracies = score.class_accuracy
    return min(accuracies.items(), key=lambda each: each[1]) if len(accuracies) > 1 else None


def best_for_size(parameters: Sequence[int], accuracies: Sequence[float]) -> list[bool]:
    """Whether each network is unbeaten: no smaller one is as good, and none of its size better. NaN takes no part."""
    sizes, scores = np.array(parameters), np.array(accuracies)
    return [
        not (math.isnan(score) or ((sizes < size) & (scores >= score) | (sizes == size) & (scores > score)).any())
        for size, score in zip(sizes, scores, strict=True)
    ]


def _how_often(chance: float) -> str:
    if chance < 0.001:
        return "less than 1 time in 1,000"
    if chance < 0.095:
        return f"about 1 time in {1 / chance:.0f}"
    return "nearly every time" if chance >= 0.95 else f"about {max(1, round(10 * chance))} in 10 times"
