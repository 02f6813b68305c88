"""What a model's methods give back."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from goodgame.data.pages.page import Box, Page
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score, score
from goodgame.engine.speed.threads import helpers
from goodgame.engine.training.validation import Validation
from goodgame.session.commands.paper import HeldOut
from goodgame.session.novelty import Learnt, Novelty
from goodgame.session.sample import Sample


@dataclass(eq=False)
class _Batch:
    """The samples behind some answers. They are compared with the training samples only once that is asked for."""

    learnt: Learnt
    inputs: Pixels | Floats

    @cached_property
    def novelty(self) -> list[Novelty | None]:
        with helpers():
            return self.learnt.novelty(self.inputs)


@dataclass(frozen=True, eq=False)
class Prediction:
    label: str
    """The answer as text: a class, a regression's number, or a truth table's outputs such as `"0,1"`."""
    probabilities: Floats
    """Each output, in the order of the model's classes. For a regression, these are its numbers.

    For a picture of several characters they are all NaN, since each of `characters` has its own.
    """
    _batch: _Batch | None = field(default=None, repr=False)
    _row: int = field(default=0, repr=False)
    box: Box | None = field(default=None, repr=False)
    """Where it is in its picture: left, top, right and bottom, in pixels."""
    _parts: tuple[Prediction, ...] = field(default=(), repr=False)

    @property
    def characters(self) -> tuple[Prediction, ...]:
        """The answer to each character of a picture, in reading order. A single sample is its own only character."""
        return self._parts or (self,)

    @property
    def is_text(self) -> bool:
        """Whether the label was put together from several characters, or from a character and its sign."""
        return bool(self._parts)

    @property
    def novelty(self) -> float | None:
        """How unlike the training samples a picture is: above 1, it is `unfamiliar`. None if they are not at hand."""
        return self._found.value if self._found else None

    @property
    def unfamiliar(self) -> bool | None:
        """Whether a picture is unlike what the network has learnt from, as a letter is for a reader of digits."""
        return self._found.unfamiliar if self._found else None

    @property
    def nearest(self) -> tuple[Sample, ...]:
        """The training samples that are most like it, each with its `label`, `inputs`, `part` and `row`."""
        return self._found.nearest if self._found else ()

    @property
    def _found(self) -> Novelty | None:
        """A picture of several characters is as unfamiliar as its most unusual character."""
        if self._parts:
            return max(self._parts, key=lambda part: part.novelty or 0)._found
        return self._batch.novelty[self._row] if self._batch else None

    @property
    def value(self) -> float:
        """The output of a network that has only one, such as a regression's number."""
        if len(self.probabilities) != 1:
            raise GoodgameError(f"The network has {len(self.probabilities):,} outputs. They are in `probabilities`.")
        return float(self.probabilities[0])


class Predictions(list[Prediction]):
    """The answers to a batch of samples, in their order."""

    def __init__(self, network: Network, inputs: Pixels | Floats, outputs: Floats, learnt: Learnt | None) -> None:
        batch = _Batch(learnt, inputs.copy()) if learnt else None
        super().__init__(
            Prediction(network.task.answer(each, network.classes), each, batch, row) for row, each in enumerate(outputs)
        )
        self.probabilities = outputs

    def gather(self, pages: Sequence[Page]) -> None:
        """Turn the answers to the characters of these pages, one after another, into one answer for each page."""
        answers, gathered = iter(self), []
        for page in pages:
            parts = tuple(replace(next(answers), box=character.box) for character in page.characters)
            text, unknown = page.text([part.label for part in parts]), np.full_like(parts[0].probabilities, np.nan)
            gathered.append(parts[0] if page.is_one_character else Prediction(text, unknown, _parts=parts))
        self[:] = gathered
        self.probabilities = np.array([each.probabilities for each in gathered])

    @property
    def labels(self) -> list[str]:
        return [each.label for each in self]

    @property
    def label(self) -> str:
        """The answer to a batch of one sample."""
        if len(self) != 1:
            raise GoodgameError(f"These are the answers to {len(self):,} samples. They are in `labels`.")
        return self[0].label


class Scored:
    """A result that offers its score's main figures directly. Those that do not suit the task are NaN."""

    score: Score

    @property
    def accuracy(self) -> float:
        return self.score.accuracy

    @property
    def rmse(self) -> float:
        return self.score.rmse

    @property
    def r2(self) -> float:
        return self.score.r2


@dataclass(frozen=True, eq=False, repr=False)
class Training(Scored):
    seconds: float
    """The time spent on preparing and training, without scoring."""
    samples: int
    epochs: int
    score: Score
    """The score on the test set at the end."""
    problem: str = ""
    """If something went wrong or held the run back, this gives the evidence and the cure."""
    validation: Validation | None = None

    def __repr__(self) -> str:
        answer = f" to predict {', '.join(self.score.target)}" if self.score.target else ""
        first = f"Trained on {self.samples:,} samples in {self.seconds:.2f} s{answer}: {self.score}"
        return "\n".join(str(line) for line in (first, self.validation, self.problem) if line)


@dataclass(frozen=True, eq=False, repr=False)
class Change:
    """What an edit or a lesson did. `before` and `after` are the test accuracy, or a regression's R²."""

    text: str
    _before: Network
    _after: Network
    _test_set: Samples
    _trained_samples: int

    @cached_property
    def before(self) -> float:
        return score(self._before, self._test_set).figure

    @cached_property
    def after(self) -> float:
        return score(self._after, self._test_set).figure

    def __repr__(self) -> str:
        before, after = map(self._test_set.task.figure_text, (self.before, self.after))
        warning = f" (it was trained on {self._trained_samples:,} of these samples)" * bool(self._trained_samples)
        return f"{self.text}: {before} → {after}{warning}"


@dataclass(frozen=True, eq=False, repr=False)
class PageLesson(Change):
    """`own_before` and `own_after` are the accuracy on the page's samples that were held out, or NaN if none was."""

    _held_out: HeldOut

    @property
    def held_out(self) -> int:
        return self._held_out.samples

    @property
    def own_before(self) -> float:
        return self._held_out.right_before / (self.held_out or math.nan)

    @property
    def own_after(self) -> float:
        return self._held_out.right_after / (self.held_out or math.nan)
