"""What a model's methods give back."""

from dataclasses import dataclass
from functools import cached_property

from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score, score


@dataclass(frozen=True, eq=False)
class Prediction:
    label: str
    """The class with the highest output. For a table without classes, its outputs rounded: `"1"` or `"0,1"`."""
    probabilities: Floats
    """Each output, in the order of the model's classes."""


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    seconds: float
    """Preparing and training, without scoring."""
    samples: int
    epochs: int
    score: Score
    """On the test set, at the end."""

    @property
    def accuracy(self) -> float:
        return self.score.accuracy

    def __repr__(self) -> str:
        return f"Trained on {self.samples:,} samples in {self.seconds:.2f} s: {self.accuracy:.2%}"


@dataclass(frozen=True, eq=False, repr=False)
class Change:
    """What an edit or a lesson did. The test accuracies are worked out when first asked for."""

    text: str
    _before: Network
    _after: Network
    _exam: Samples

    @cached_property
    def before(self) -> float:
        return score(self._before, self._exam).accuracy

    @cached_property
    def after(self) -> float:
        return score(self._after, self._exam).accuracy

    def __repr__(self) -> str:
        return f"{self.text}: {self.before:.2%} → {self.after:.2%}"
