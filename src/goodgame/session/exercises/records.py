"""What an exercise is made of, and a student's work on it."""

from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Any

from goodgame.data.dataset import Dataset
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.session.rules import copies_of_tests
from goodgame.session.sample import Sample

MAX_STEPS = 20
MAX_LINE = 80
"""Characters in a title or a name."""
MAX_TEXT = 5_000
"""Characters in a step's text, a question or an answer."""


class GoalKind(StrEnum):
    SCORE = auto()
    PARAMETERS = auto()
    NEURONS = auto()
    LAYERS = auto()
    EVERY_CLASS = auto()
    ONE_CLASS = auto()
    READING = auto()


WITH_COUNT = (GoalKind.PARAMETERS, GoalKind.NEURONS, GoalKind.LAYERS)
WITH_LABEL = (GoalKind.ONE_CLASS, GoalKind.READING)
FOR_CLASSES = (GoalKind.EVERY_CLASS, *WITH_LABEL)


@dataclass(frozen=True, eq=False)
class Goal:
    """Something that can be measured from a network alone."""

    kind: GoalKind
    figure: float
    """The least test accuracy, or R², from 0 to 1."""
    count: int = 0
    label: str = ""
    inputs: Pixels | Floats | None = None
    """The sample that is to be read as `label`."""

    def check(self, dataset: Dataset) -> None:
        """Refuse a goal that makes no sense on this data."""
        if not 0 <= self.figure <= 1:
            limits = "from 0% to 100%" if dataset.train.task.has_right_answers else "an R² from 0 to 1, such as 0.95"
            raise GoodgameError(f"A goal's score must be {limits}.")
        if self.kind in FOR_CLASSES and not dataset.train.task.has_classes:
            raise GoodgameError(f"{dataset.name} has no classes for this goal to speak of.")
        if self.kind is GoalKind.ONE_CLASS and not (dataset.scored_part.labels_for([self.label]) == 0).any():
            raise GoodgameError(f"No test sample is of the class “{self.label}”.")
        if self.kind is not GoalKind.READING:
            return
        if self.inputs is None or not Sample(self.inputs).fits(dataset) or Sample(self.inputs).is_blank:
            raise GoodgameError("The goal needs a drawing. Put one on the stage, and take it from there.")
        if copies_of_tests(self.inputs[None], dataset)[0]:
            raise GoodgameError("The goal's drawing is a test sample, which nobody may teach. Choose another.")
        if not self.label:
            raise GoodgameError("Say what the drawing is to be read as.")


@dataclass(frozen=True)
class ExerciseStep:
    text: str = ""
    goal: Goal | None = None
    question: str = ""


@dataclass(frozen=True, eq=False)
class Exercise:
    title: str
    steps: tuple[ExerciseStep, ...]

    def check(self, dataset: Dataset) -> None:
        dataset.require_labels()
        if not self.title.strip():
            raise GoodgameError("An exercise needs a title.")
        if not 0 < len(self.steps) <= MAX_STEPS:
            raise GoodgameError(f"An exercise has from 1 to {MAX_STEPS} steps.")
        for number, step in enumerate(self.steps, start=1):
            if not (step.text or step.goal or step.question):
                raise GoodgameError(f"Step {number} is empty. Give it a text, a goal or a question.")
            if max(len(step.text), len(step.question)) > MAX_TEXT:
                raise GoodgameError(f"Step {number} is too long. A text holds up to {MAX_TEXT:,} characters.")
            try:
                if step.goal:
                    step.goal.check(dataset)
            except GoodgameError as error:
                raise GoodgameError(f"Step {number}: {error}") from error


@dataclass(frozen=True)
class Attempt:
    """A student's work on one step."""

    answer: str = ""
    network: str = ""
    """The key on the shelf of the network that met the goal."""
    result: str = ""
    """What was measured of that network. This is never saved, but measured again."""


@dataclass(frozen=True)
class Work:
    """An exercise, with one attempt for each of its steps."""

    exercise: Exercise
    attempts: tuple[Attempt, ...]
    place: int = 0
    """The step that is shown. The page for handing in comes after the last."""
    student: str = ""

    def __post_init__(self) -> None:
        if len(self.attempts) != len(self.exercise.steps) or self.place > len(self.attempts):
            raise GoodgameError("The answers do not match the exercise's steps.")

    @classmethod
    def on(cls, exercise: Exercise) -> Work:
        return cls(exercise, (Attempt(),) * len(exercise.steps))

    @property
    def has_begun(self) -> bool:
        return bool(self.student) or any(each.answer or each.network for each in self.attempts)

    def with_attempt(self, place: int, **changes: Any) -> Work:
        attempts = (replace(each, **changes) if index == place else each for index, each in enumerate(self.attempts))
        return replace(self, attempts=tuple(attempts))
