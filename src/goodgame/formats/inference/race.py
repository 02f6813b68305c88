"""Searching among the readings of a convolutional network, where there are too many to try them all.

The search goes in rounds. Each tries guesses, the most promising first, until its share of the arithmetic is spent.
A guess that does well makes its neighbours promising. The next round has more samples, and so room for fewer guesses.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise

import numpy as np

from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.passes import forward_pass
from goodgame.engine.scoring import predict
from goodgame.formats.inference.hard_samples import hardest
from goodgame.formats.inference.scalings import Scaling
from goodgame.formats.inference.skips import has_skips
from goodgame.formats.inference.trials import Candidate, TrialData, TrialResult
from goodgame.formats.partial import Reading

ACTIVATION_RARITIES = {"relu": 1, "tanh": 2, "sigmoid": 2.5, "linear": 2.5, "leaky_relu": 3, "elu": 3}
ACTIVATION_RARITIES |= {"leaky_relu:0.2": 3.5, "leaky_relu:0.1": 4, "gelu": 5, "silu": 5, "selu": 4}
"""Each counts only where the file points to another activation."""
FEWEST_SAMPLES = 16
ROUNDS = ((FEWEST_SAMPLES, 20e9), (64, 9e9), (256, 8e9), (1024, 8e9))
"""Each round's samples and arithmetic. The search counts arithmetic, not time, so that it always ends alike."""
MOST_GUESSES, MOST_EXPANDED = 120, 8
FINALISTS, CLOSE = 3, 0.4
COST_OF_MEMORY, COST_OF_BUILDING, COST_OF_JUDGING = 12, 40, 8e7
"""In multiplications: of a number that a pass holds, of copying a parameter, and of the rest of a trial."""
MEASURED_SAMPLES = 8
SKIP_GEOMETRIES, SKIP_ARITHMETIC = 6, 4e9
MISFIT_WEIGHT, MISCALIBRATION_WEIGHT = 4.0, 0.12
USUAL_LEAD, LEAD_WEIGHT = 10.0, 0.3
"""Training seldom puts the highest sum further ahead of the next. Inputs that are scaled up too far do."""


@dataclass(frozen=True)
class Guess:
    reading: Reading
    activations: tuple[str, ...]
    scaling: Scaling

    def network(self) -> Network:
        """With its scaling, and ending at its last layer's sums."""
        return self.scaling.folded_into(self.candidate().network)

    def candidate(self) -> Candidate:
        return Candidate(self.reading.arranged(), self.activations, self.scaling)


class Race:
    def __init__(
        self, data: TrialData, readings: Sequence[Reading], scalings: Sequence[Scaling], fixed: tuple[str, ...] | None
    ) -> None:
        """The activations are `fixed`, unless that is None."""
        # Statistics are measured on a few samples, so those range evenly from little ink to much.
        by_ink = np.argsort(data.inputs.sum(axis=1), kind="stable")
        middles = (np.arange(MEASURED_SAMPLES) + 0.5) / MEASURED_SAMPLES * len(by_ink)
        rows = by_ink[middles.astype(np.intp)]
        self._typical = data.inputs[rows]
        data = replace(data, samples=hardest(data.samples))
        self.data, self._scalings, self._are_open = data, scalings, fixed is None
        self._usual = readings[0].usual_activations
        self._starts = [Guess(each, self._usual if fixed is None else fixed, scalings[0]) for each in readings]
        self._misfits: dict[Guess, float] = {}
        self._rarities: dict[Guess, float] = {}
        self._lags: dict[Guess, float] = {}
        """How much worse each guess did than the best of its last round."""
        self.ranking = self._starts[:1]

    def run(self) -> Candidate:
        cost = 0.0
        for samples, arithmetic in ROUNDS:
            affordable = int(arithmetic / (FINALISTS * cost)) if cost else samples
            self._round(self.data.first(max(FEWEST_SAMPLES, min(samples, affordable))), arithmetic)
            cost = cost_of(self.ranking[0].network())
        return self.ranking[0].candidate()

    def has_skips(self) -> bool:
        """Skips need maps that keep their size, which a reading without them has no reason to prefer."""
        best = self.ranking[0]
        others = (replace(each, scaling=best.scaling) for each in self._starts[:SKIP_GEOMETRIES])
        candidates = {each.candidate(): each.reading for each in dict.fromkeys([best, *others])}
        return has_skips(candidates, self.data, int(SKIP_ARITHMETIC / cost_of(best.network())))

    @property
    def best_misfit(self) -> float:
        return self._misfits.get(self.ranking[0], 0.0)

    def _round(self, data: TrialData, arithmetic: float) -> None:
        # With few samples luck is great, so rarity has to count for more.
        weight, turns = 0.015 + 0.5 / math.sqrt(len(data.samples)), count()
        tried, queue, expanded = dict[Guess, float](), list[tuple[float, int, Guess]](), 0

        def total(guess: Guess) -> float:
            return tried[guess] + weight * self._rarity(guess)

        finalists, leader = self.ranking[:FINALISTS], self.ranking[0]
        while (finalists or (queue and arithmetic > 0)) and len(tried) < MOST_GUESSES:
            if (guess := finalists.pop(0) if finalists else heapq.heappop(queue)[2]) in tried:
                continue
            tried[guess], cost = self._tried(guess, data)
            arithmetic -= cost
            if len(tried) == 1:
                for other, lag in self._lags.items():
                    heapq.heappush(queue, (tried[guess] + lag + weight * self._rarity(other), next(turns), other))
            leader = min(leader, guess, key=total)
            # Listing neighbours takes time too, so only the guesses at or near the front have theirs tried.
            if guess is leader or (total(guess) < total(leader) + CLOSE and expanded < MOST_EXPANDED):
                expanded += 1
                for other in self._neighbours(guess):
                    if other not in tried and other not in self._lags:
                        # A change is a gamble, so a plainer neighbour does not jump the queue by that alone.
                        rarity = max(self._rarity(other), self._rarity(guess)) + self._rarity(other) / 10 + 1
                        heapq.heappush(queue, (tried[guess] + weight * rarity, next(turns), other))
        self.ranking = sorted(tried, key=total)
        self._lags |= {guess: badness - tried[leader] for guess, badness in tried.items()}

    def _tried(self, guess: Guess, data: TrialData) -> tuple[float, float]:
        """How bad it is, apart from its rarity, and the arithmetic that it took to find out."""
        try:
            network = guess.network()
        except GoodgameError:  # it is over one of the engine's limits
            return 100.0, COST_OF_JUDGING
        samples = len(data.samples)
        if guess.reading.has_statistics and guess not in self._misfits:
            misfit = guess.reading.misfit(forward_pass(network, self._typical))
            self._misfits[guess], samples = float(np.nan_to_num(misfit, nan=1)), samples + MEASURED_SAMPLES
        trial = data.judge(predict(network, data.inputs))
        badness = _badness(trial) + MISFIT_WEIGHT * self._misfits.get(guess, 0.0)
        return badness, cost_of(network) * samples + COST_OF_BUILDING * network.layout.count + COST_OF_JUDGING

    def _neighbours(self, guess: Guess) -> Iterator[Guess]:
        yield from (replace(guess, scaling=each) for each in self._scalings)
        yield from (Guess(each, guess.activations, guess.scaling) for each in guess.reading.variants())
        if guess is self._starts[0]:
            yield from self._starts
        now = guess.activations
        for name in ACTIVATION_RARITIES if self._are_open else ():
            uniform = tuple(old if old == "linear" else name for old in self._usual)
            for at in range(len(now)):
                for names in [(*now[:at], name, *now[at + 1 :]), now[:at] + uniform[at:], uniform[:at] + now[at:]]:
                    yield Guess(guess.reading, names, guess.scaling)

    def _rarity(self, guess: Guess) -> float:
        if guess not in self._rarities:
            rarity = guess.reading.rarity + 0.8 * guess.scaling.rarity
            self._rarities[guess] = rarity + (self._rarity_of(guess.activations) if self._are_open else 0)
        return self._rarities[guess]

    def _rarity_of(self, activations: tuple[str, ...]) -> float:
        if activations == self._usual:
            return 0
        pairs = list(zip(activations, self._usual, strict=True))
        chosen = [name for name, usual in pairs if usual != "linear"]
        kinds = [name for name in chosen if name != "linear"]
        rarity = sum(ACTIVATION_RARITIES[name] for name in set(kinds) - set(self._usual))
        rarity += ACTIVATION_RARITIES["linear"] * chosen.count("linear")
        rarity += 4 * sum(usual == "linear" != name for name, usual in pairs)
        return rarity + 2 * sum(a != b for a, b in pairwise(kinds))


def _badness(trial: TrialResult) -> float:
    # Losses below that of a mistake or two cannot be told apart, and may only show that the samples were learnt.
    badness = math.log(trial.loss + 0.02 + 2 / len(trial.sums)) + MISCALIBRATION_WEIGHT * min(1.5, trial.miscalibration)
    if not trial.data.samples.task.has_classes:
        return badness
    lead = float(np.median(np.ptp(np.sort(trial.sums, axis=1)[:, -2:], axis=1)))
    return badness + LEAD_WEIGHT * math.log(max(1, lead / USUAL_LEAD))


def cost_of(network: Network) -> float:
    """Of one sample's pass, in multiplications. Small filters spend most of their time moving numbers about."""
    return network.layout.work + COST_OF_MEMORY * network.layout.memory
