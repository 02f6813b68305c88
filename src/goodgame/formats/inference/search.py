"""Searching for the arrangement, activations and input scaling with which a network does best.

The search starts from the usual choices. An unusual choice has to lower the loss by a margin, and by more than luck.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

from goodgame.formats.inference.scalings import Scaling
from goodgame.formats.inference.skips import has_skips
from goodgame.formats.inference.trials import MARGIN, Candidate, TrialData, TrialResult
from goodgame.formats.partial import Arrangement

ACTIVATION_MARGINS = {
    **dict.fromkeys(["relu", "sigmoid", "tanh", "elu", "selu"], 0.02),
    **dict.fromkeys(["leaky_relu", "leaky_relu:0.1", "leaky_relu:0.2", "leaky_relu:0.3"], 0.02),
    # These two are smooth forms of ReLU, and often do a little better in a network that was trained with ReLU.
    **dict.fromkeys(["gelu", "silu"], 0.07),
    "linear": 0.1,
}
"""The activations that are tried, each with the share by which it must lower the loss to replace the usual one."""
SCREENING_SHARE, FINALISTS = 16, 6
"""Every candidate is tried on one sample in 16, and the best 6 on all of them."""
FEWEST_SCREENING_SAMPLES = 64
BEYOND_DOUBT = 0.8
MAX_MIXED_LAYERS = 8
MAX_ROUNDS = 4


class Search:
    def __init__(
        self,
        data: TrialData,
        arrangements: Sequence[Arrangement],
        scalings: Sequence[Scaling],
        fixed: tuple[str, ...] | None,
    ) -> None:
        """The activations are `fixed`, unless that is None."""
        self._arrangements, self._scalings = arrangements, scalings
        self._activations = tuple(ACTIVATION_MARGINS) if fixed is None else ()
        self._fixed = fixed
        self.data = data
        self._screening = data.first(max(FEWEST_SCREENING_SAMPLES, len(data.samples) // SCREENING_SHARE))
        self._screened: dict[Candidate, TrialResult] = {}
        self._usual = self._best = Candidate(arrangements[0], self._uniform(arrangements[0])[0], scalings[0])
        self._best_trial = data.run(self._usual)
        self._finalists = {self._usual}

    def run(self) -> Candidate:
        """Try the plain combinations first, and then change one thing at a time while that helps."""
        for arrangement in self._arrangements:
            combinations = product(self._scalings, self._uniform(arrangement))
            self._challenge(Candidate(arrangement, activations, scaling) for scaling, activations in combinations)
            if self._best_trial.explained > BEYOND_DOUBT:
                break
        for _ in range(MAX_ROUNDS):
            before = self._best
            self._challenge(self._neighbours(before))
            if self._best is before:
                break
        return self._best

    def has_skips(self) -> bool:
        activations = dict.fromkeys([self._usual.activations, self._best.activations])
        scalings = dict.fromkeys([self._best.scaling, *self._scalings[:4]])
        others = [Candidate(self._usual.arrangement, *each) for each in product(activations, scalings)]
        return has_skips(dict.fromkeys([self._best, *others]), self.data, 2 * len(self.data.samples))

    def _uniform(self, arrangement: Arrangement) -> list[tuple[str, ...]]:
        """One activation throughout, except in the layers that evidently have none."""
        usual = arrangement.network.activations if self._fixed is None else self._fixed
        return [usual, *(tuple(old if old == "linear" else new for old in usual) for new in self._activations)]

    def _neighbours(self, candidate: Candidate) -> Iterator[Candidate]:
        names = candidate.activations
        yield from (replace(candidate, scaling=each) for each in self._scalings)
        yield from (replace(candidate, arrangement=each) for each in self._arrangements)
        yield from (replace(candidate, activations=each) for each in self._uniform(candidate.arrangement))
        if len(names) <= MAX_MIXED_LAYERS:
            for layer, name in product(range(len(names)), self._activations):
                yield replace(candidate, activations=(*names[:layer], name, *names[layer + 1 :]))

    def _challenge(self, candidates: Iterable[Candidate]) -> None:
        fresh = [each for each in dict.fromkeys(candidates) if each not in self._finalists]
        self._screened |= {each: self._screening.run(each) for each in fresh if each not in self._screened}
        rough = {each: self._screened[each].log_loss + self._handicap(each, self._screened[each]) for each in fresh}
        finalists = sorted(fresh, key=rough.__getitem__)[:FINALISTS]
        self._finalists.update(finalists)
        for candidate in sorted(finalists, key=self._margin):
            trial = self.data.run(candidate)
            margin = self._handicap(candidate, trial) - self._handicap(self._best, self._best_trial)
            is_plainer = self._margin(candidate) <= self._margin(self._best)
            if (
                self._best_trial.log_loss - trial.log_loss > margin
                if is_plainer
                else trial.beats(self._best_trial, margin)
            ):
                self._best, self._best_trial = candidate, trial

    def _handicap(self, candidate: Candidate, trial: TrialResult) -> float:
        """What counts against a candidate besides its loss."""
        return self._margin(candidate) + 2 * MARGIN * min(1, trial.miscalibration)

    def _margin(self, candidate: Candidate) -> float:
        usual, kinds = self._usual, set(candidate.activations)
        oddities = (candidate.arrangement is not usual.arrangement) + candidate.scaling.rarity
        oddities += max(0, len(kinds) - len(set(usual.activations)))
        return MARGIN * oddities + sum(ACTIVATION_MARGINS[name] for name in kinds - set(usual.activations))
