"""Trying a candidate network on training samples, and judging the result.

Trials are compared by their loss, since accuracy is too coarse to tell similar activations or scalings apart.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from goodgame.data.mnist import DIGITS, PICTURE
from goodgame.engine.arrays import Floats
from goodgame.engine.layers.outputs import OUTPUTS, softmax
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples, as_floats
from goodgame.engine.scoring import predict
from goodgame.formats.inference.endings import Ending, matched_order
from goodgame.formats.inference.records import Fit, Verdict
from goodgame.formats.inference.scalings import Scaling
from goodgame.formats.partial import Arrangement

FEW_SAMPLES, FEW_MISTAKES = 50, 8
MARGIN = 0.05
"""The share by which an unusual choice must lower the loss."""
DOUBLINGS = (-3, -2, -1.5, -1, -0.5, -0.25, 0, 0.25, 0.5, 0.75, 1, 1.5, 2, 2.5, 3)
REFITTING_STEPS = 6
NEGLIGIBLE_LOSS = 0.005
"""Added to losses before they are compared, since the ratio of two tiny ones means nothing."""
CONVINCING = 0.6
"""The share of a blind guess's loss that a network must remove to suit digits, where it means about 75% right."""
USEFUL = 0.15
"""The same for other data, which may be much harder."""
NEAR_CHANCE = 0.06
"""How far above guessing a network must be, as a share of the way from guessing to perfect."""


@dataclass(frozen=True)
class Candidate:
    arrangement: Arrangement
    activations: tuple[str, ...]
    scaling: Scaling

    @cached_property
    def network(self) -> Network:
        """The network for inputs that are already scaled. It ends at its last layer's sums."""
        network = self.arrangement.network
        return replace(network, layout=network.layout.with_activations(self.activations, "linear"))

    def prepared(self, inputs: Floats) -> tuple[Network, Floats]:
        """A network and inputs, one of which has the scaling. For a dense network, scaling the inputs is quicker."""
        if len(self.network.layout.incoming) > 1:
            return self.scaling.folded_into(self.network), inputs
        return self.network, self.scaling.apply(inputs)


@dataclass(frozen=True, eq=False)
class TrialData:
    """Some training samples, with the endings that a network could have for them."""

    name: str
    samples: Samples
    endings: Sequence[Ending]
    may_reorder: bool
    """Whether the file leaves the order of the classes open."""

    @cached_property
    def inputs(self) -> Floats:
        return as_floats(self.samples.inputs)

    @property
    def are_digits(self) -> bool:
        return self.samples.picture == PICTURE and self.samples.classes == DIGITS

    def first(self, count: int) -> TrialData:
        return replace(self, samples=self.samples.select(slice(count)))

    def run(self, candidate: Candidate) -> TrialResult:
        return self.judge(predict(*candidate.prepared(self.inputs)))

    def judge(self, sums: Floats) -> TrialResult:
        """The trial of these sums of a last layer, with the ending that suits them best."""
        sums = np.nan_to_num(sums).clip(-1e15, 1e15)
        best, *others = (TrialResult(self, sums, ending) for ending in self.endings)
        for trial in others:
            if trial.beats(best, MARGIN):
                best = trial
        # Any order at all is so much freedom that it could flatter an untrained network, so it has to convince.
        if self.may_reorder and (order := matched_order(self.samples, sums)):
            trial = TrialResult(self, sums, replace(best.ending, classes=order))
            if trial.explained > CONVINCING and trial.beats(best, MARGIN):
                return trial
        return best


@dataclass(frozen=True, eq=False)
class TrialResult:
    data: TrialData
    sums: Floats
    ending: Ending

    @cached_property
    def targets(self) -> Floats:
        samples, classes = self.data.samples, self.ending.classes
        return samples.task.targets(samples.labels_for(classes), samples.targets, len(classes))

    @cached_property
    def _losses_by_doubling(self) -> dict[float, Floats]:
        """Each sample's loss when the sums are doubled so many times, which changes only the confidence."""
        task = self.data.samples.task
        ending = replace(self.ending, output="softmax") if task.has_classes else self.ending
        options = DOUBLINGS if task.has_right_answers else [0]
        return {each: self._losses(ending.outputs(self.sums * np.float32(2**each))) for each in options}

    @cached_property
    def losses(self) -> Floats:
        """Each sample's loss at the best level of confidence, so that mere confidence gains a candidate nothing."""
        return min(self._losses_by_doubling.values(), key=lambda losses: float(losses.sum()))

    @cached_property
    def refitted(self) -> TrialResult:
        """The trial with the confidence and the output biases that suit these samples best.

        The last steps of training leave both a little off. A wrong candidate can gain by making up for that by chance.
        """
        if not self.data.samples.task.has_classes:
            return self
        best = min(DOUBLINGS, key=lambda each: float(self._losses_by_doubling[each].sum()))
        sums = self.sums * np.float32(2**best)
        # Newton's method, for the biases and the confidence in turn. A steep slope shortens the step.
        for _ in range(REFITTING_STEPS):
            shares = softmax(sums)
            slopes = (shares - self.targets).sum(axis=0)
            curvature = np.diag(shares.sum(axis=0) + np.abs(slopes) + 1) - shares.T @ shares
            sums = sums - np.linalg.solve(curvature, slopes)
            shares = softmax(sums)
            slope = np.sum((shares - self.targets) * sums)
            spread = np.sum(shares * np.square(sums - np.sum(shares * sums, axis=1, keepdims=True)))
            sums = sums * (1 - slope / (spread + 4 * abs(slope) + 1))
        return min(self, replace(self, sums=np.asarray(sums, np.float32)), key=lambda each: each.loss)

    @cached_property
    def miscalibration(self) -> float:
        """How many doublings it is from being as confident as it is right. Training leaves this near 0."""
        if not self.data.samples.task.has_classes or (1 - self.figure) * len(self.sums) < FEW_MISTAKES:
            return 0.0  # with hardly a mistake, more confidence is always better, and that tells nothing
        good = [
            each for each, losses in self._losses_by_doubling.items() if losses.mean() < self.loss + NEGLIGIBLE_LOSS
        ]
        return min((abs(each - 0.25) for each in good), default=0.0)

    @cached_property
    def loss(self) -> float:
        return float(self.losses.mean(dtype=np.float64))

    @cached_property
    def figure(self) -> float:
        """The accuracy, or a regression's R²."""
        samples = self.data.samples
        return float(samples.task.credit(self.ending.outputs(self.sums), self.targets, samples.variance).mean())

    @cached_property
    def explained(self) -> float:
        """The share of a blind guess's loss that the network removes: 1 is perfect, and 0 is no use."""
        blind = float(self._losses(np.broadcast_to(self.targets.mean(axis=0), self.targets.shape)).mean())
        return 1 - self.loss / blind if blind > 0 else 0.0

    @property
    def suits(self) -> bool:
        """Whether the network was evidently made for such samples. Only then do they decide anything."""
        return self.explained > (CONVINCING if self.data.are_digits or len(self.data.samples) < FEW_SAMPLES else USEFUL)

    @property
    def log_loss(self) -> float:
        return math.log(self.loss + NEGLIGIBLE_LOSS)

    def beats(self, other: TrialResult, margin: float) -> bool:
        """Whether its loss is lower than the other's by this share, and by what luck could add to that."""
        if len(self.losses) < FEW_SAMPLES:
            return other.figure < self.figure and self.loss < other.loss / 2
        return other.log_loss - self.log_loss > margin + 2 * self.luck(other)

    def luck(self, other: TrialResult) -> float:
        """The standard error of the difference between the two losses, as a share of the other's."""
        return float((other.losses - self.losses).std()) / math.sqrt(len(self.losses)) / (other.loss + NEGLIGIBLE_LOSS)

    def fit(self) -> Fit:
        task, count = self.data.samples.task, len(self.targets)
        chance = np.unique(self.targets, axis=0, return_counts=True)[1].max() / count if task.has_right_answers else 0
        luck = min(0.25, 3 * math.sqrt(chance * (1 - chance) / count))
        near_chance = self.figure < chance + max(NEAR_CHANCE, luck) * (1 - chance)
        verdict = Verdict.SUITS if self.suits else Verdict.NEAR_CHANCE if near_chance else Verdict.POOR
        return Fit(self.data.name, count, task.figure_text(self.figure), verdict)

    def _losses(self, outputs: Floats) -> Floats:
        samples = self.data.samples
        if samples.task.has_classes:
            return np.abs(OUTPUTS["softmax"].loss(outputs, self.targets))
        spread = np.asarray(np.sqrt(np.where(samples.variance > 0, samples.variance, 1)), np.float32)
        return OUTPUTS["linear"].loss(outputs / spread, self.targets / spread)
