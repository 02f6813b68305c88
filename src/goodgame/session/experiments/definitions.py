"""What an experiment is made of."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from goodgame.data.dataset import Dataset
from goodgame.data.mnist import is_mnist
from goodgame.engine.layout import Shape
from goodgame.engine.learner import Learner, Progress
from goodgame.engine.scoring import Score, predict, score
from goodgame.session.keys import ActionKey, BreakPage, TabKey
from goodgame.session.sample import Part, Sample
from goodgame.session.session import Session
from goodgame.session.state import DEFAULT_PACE, MNIST, Kept, Snapshot, Standpoint, State
from goodgame.session.sweeps import Trial

WATCHING_PACE = 4_000
"""Slow enough to do something by hand in the middle of an epoch."""


@dataclass(frozen=True)
class Setup:
    tab: TabKey | BreakPage
    data: str = MNIST
    preset: str = "default"
    sizes: Shape | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    trained: bool = False
    """Whether the network is handed over after one run."""
    blank: bool = False
    """Whether the input is cleared, for a drawing."""
    pace: float = DEFAULT_PACE
    part: Part = Part.TRAIN
    class_bars: bool = False
    """Whether it speaks of the class accuracy bars, which a low window must scroll to."""


def standpoint_of(progress: Progress, score: Score) -> Standpoint:
    return Standpoint(progress.samples_seen, score.accuracy, score.class_accuracy)


@dataclass(frozen=True, eq=False)
class Observation:
    """What a step is measured from: the game at rest, and what was noted earlier."""

    game: Snapshot
    score: Score
    standpoints: Sequence[Standpoint]
    """One for each step so far, this one last."""
    notes: Mapping[str, Any]

    @classmethod
    def of(cls, learner: Learner, dataset: Dataset) -> Observation:
        """Of a network that is not on the stage, scored now."""
        marked = score(learner.network, dataset.scored_part)
        game = Session(State.of(learner, dataset)).snapshot()
        return cls(game, marked, (standpoint_of(learner.progress, marked),), {})

    @property
    def has_seen_tests(self) -> bool:
        """Whether the network's record says that it has learnt from the samples that it is tested on."""
        game = self.game
        has_seen_digits = game.has_learnt_test_digits and is_mnist(game.dataset)
        return has_seen_digits or (game.dataset.test is not None and game.trained_samples > 0)

    @property
    def has_run(self) -> bool:
        """Whether a run has been made to its end since this step began."""
        return self.game.progress.samples_seen > self.standpoints[-1].seen and not self.game.progress.mid_run

    def outputs(self, sample: Sample) -> dict[str, float]:
        network = self.game.network
        return dict(zip(network.classes, predict(network, sample.inputs[None])[0].tolist(), strict=True))

    def answer(self, sample: Sample) -> tuple[str, float]:
        return max(self.outputs(sample).items(), key=lambda each: each[1])


@dataclass(frozen=True)
class StepResult:
    text: str
    """What was measured or, if the step is not passed yet, what is awaited."""
    passed: bool = True
    notes: Mapping[str, Any] = field(default_factory=dict)
    """Values to have at hand later. They must be ones that JSON can hold."""


def waiting(text: str, **notes: Any) -> StepResult:
    return StepResult(text, passed=False, notes=notes)


@dataclass(frozen=True)
class Step:
    text: str
    measure: Callable[[Observation], StepResult]
    button: str = ""
    """It triggers `action` in the window, or runs `command`, or starts a sweep of `trials`."""
    action: ActionKey | None = None
    command: Callable[[Session], object] | None = None
    trials: tuple[Trial, ...] = ()


@dataclass(frozen=True)
class Experiment:
    key: str
    title: str
    question: str
    setup: Setup
    steps: tuple[Step, ...]
    moral: str
    """Told at the end."""


def outcome(trial: Trial, shelf: Sequence[Kept]) -> Kept | None:
    return next((kept for kept in shelf if kept.data == MNIST and trial.made(kept.learner)), None)


def run_step(text: str, tell: Callable[[Observation], str]) -> Step:
    """A step that is passed once a run has finished."""

    def measure(now: Observation) -> StepResult:
        return StepResult(tell(now)) if now.has_run else waiting("Waiting for a run to finish.")

    return Step(text, measure, "Train", ActionKey.TRAIN)


def sweep_step(text: str, button: str, trials: Sequence[Trial], tell: Callable[[Observation, list[Kept]], str]) -> Step:
    """A step that is passed once all of its trials are on the shelf."""

    def measure(now: Observation) -> StepResult:
        done = [kept for trial in trials if (kept := outcome(trial, now.game.shelf))]
        if len(done) < len(trials):
            return waiting(f"Trained so far: {len(done)} of {len(trials)}.")
        return StepResult(tell(now, done))

    return Step(text, measure, button, trials=tuple(trials))
