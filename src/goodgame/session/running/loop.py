"""The one training loop. The window, the API, the command line, sweeps and experiments all train through it."""

import sys
import time
from dataclasses import dataclass, replace

from goodgame.data.dataset import Dataset
from goodgame.data.generated import generated_for
from goodgame.engine.curves import LOSS
from goodgame.engine.errors import DivergedError, GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score
from goodgame.engine.training.classic import BLOCK
from goodgame.engine.training.feed import Feed
from goodgame.engine.training.trainer import Trainer
from goodgame.engine.training.validation import Validation, is_fairly_validated
from goodgame.session.keys import ActionKey
from goodgame.session.rules import about_to_be_taught, about_to_learn
from goodgame.session.running.diagnosis import Problem, ProblemKind, diagnose
from goodgame.session.running.scorer import Scorer
from goodgame.session.state import Activity

FEWEST_TRAIN_POINTS, MOST_TRAIN_POINTS = 25, 100
TRAINED_PER_SCORED = 4
QUICK_SCORING = 2_000_000_000
"""A run scores one sample for every four that it trains on, or as many as this number of multiplications allows."""
SOUND_LOSS = 10.0
"""Guessing among 20,000 classes has a lower loss than this, so weights with a higher one are not worth returning to."""


@dataclass(frozen=True, eq=False)
class RunOutcome:
    learner: Learner
    seconds: float
    """The time spent on preparing and training, without scoring."""
    samples: int
    epochs: int
    score: Score
    problem: Problem | None
    validation: Validation | None


def place_in_run(learner: Learner, dataset: Dataset, own: Samples) -> Activity | None:
    """How far a run is while it has no loop, as after an edit or a restart. None if it cannot go on."""
    settings, progress = learner.settings, learner.progress
    try:
        epoch = len(Feed(learner.network, settings, dataset.train, own, generated_for(dataset, settings)))
    except GoodgameError:
        return None
    return Activity("Training", progress.run_epoch * epoch + progress.position, settings.epochs * epoch)


class TrainingLoop:
    """Each call of `advance` does a few milliseconds of a run. How the calls are spaced never changes the weights.

    The loop scores the test set at up to `test_points` even distances, the last at the end. With 0, the caller adds
    the points to the curves, as the window does by the clock. If the weights overflow, the loop ends on the last
    good ones.
    """

    def __init__(self, learner: Learner, dataset: Dataset, own: Samples | None = None, test_points: int = 0) -> None:
        dataset.require_labels()
        began = time.perf_counter()
        learner = about_to_learn(learner, dataset)
        if own is not None and learner.settings.mine_share:
            learner = about_to_be_taught(learner, own)
        self._start = self._last_good = learner
        self.trainer = Trainer(self._start, dataset.train, own, generated_for(dataset, learner.settings))
        self.seconds = time.perf_counter() - began
        self.problem: Problem | None = None
        self.rolled_back = False
        self._dataset, self._scorer, self._score_is_due = dataset, Scorer(), bool(test_points and self.trainer.finished)
        # Copies of the trainer's buffers are made only when someone asks for them, and are None while out of date.
        self._network: Network | None = learner.network
        self._learner: Learner | None = None
        affordable = max(self.trainer.total // TRAINED_PER_SCORED, QUICK_SCORING // learner.network.layout.work)
        self._test_points = min(test_points, max(1, affordable // max(1, len(dataset.scored_part))))

    @property
    def finished(self) -> bool:
        return self.rolled_back or (self.trainer.finished and not self._score_is_due)

    @property
    def network(self) -> Network:
        """A sealed copy of the present weights. It is the same object until they change."""
        if self._network is None:
            try:
                self.trainer.check()
                self._network = self.trainer.network.sealed()
            except DivergedError as error:
                self._network = self._roll_back(error)
        return self._network

    @property
    def learner(self) -> Learner:
        network = self.network
        self._learner = self._learner or replace(self.trainer.learner(), network=network)
        return self._learner

    @property
    def validation(self) -> Validation | None:
        """The latest check of the validation samples, if there are any."""
        validator = self.trainer.validator
        if validator is None or validator.latest is None:
            return None
        return Validation(validator.latest, self.trainer.best_epoch, is_fairly_validated(self.learner))

    def advance(self, limit: int = sys.maxsize, steps: int = sys.maxsize) -> int:
        """Train on at most `limit` samples, or do part of a score that is due. Returns the samples trained on."""
        trainer, done, began = self.trainer, self.trainer.done, time.perf_counter()
        if self._score_is_due:
            if score := self._scorer.work_on(self.network, self._dataset.scored_part):
                self.record(score)
                self._score_is_due = False
            return 0
        if self._test_points:
            limit = min(limit, max(trainer.total // FEWEST_TRAIN_POINTS, trainer.settings.batch_size, BLOCK))
        try:
            count = 0 if self.finished else trainer.advance(limit, steps)
        except DivergedError as error:
            self._network = self._roll_back(error)
            return 0
        if not count:
            return 0
        self.seconds += time.perf_counter() - began
        self._network = self._learner = None
        if self._test_points:
            self._score_is_due = trainer.finished or self._passes_a_point(done, count, self._test_points)
        points = MOST_TRAIN_POINTS if self._test_points else FEWEST_TRAIN_POINTS
        if trainer.finished or (trainer.total and self._passes_a_point(done, count, points)):
            self.record()
        if trainer.finished:
            self.problem = diagnose(self.learner, self._dataset.train)
        return count

    def record(self, score: Score | None = None) -> None:
        """Add a point to the curves. Weights that come with a score are remembered as the last good ones."""
        if not self.rolled_back:
            self.trainer.record(score)
            self._learner, train = None, self.trainer.curves.train
            if score and len(train) and train[-1, LOSS] < SOUND_LOSS:
                self._last_good = self.learner

    def record_earlier(self, score: Score, learner: Learner) -> None:
        """The same for a score of weights that the run has since left behind."""
        if not self.rolled_back:
            self.trainer.curves = self.trainer.curves.with_test(learner.progress.samples_seen, score.loss, score.figure)
            self._learner = None
            if len(train := learner.curves.train) and train[-1, LOSS] < SOUND_LOSS:
                self._last_good = learner

    def outcome(self) -> RunOutcome:
        """The result of a finished loop that had test points. Raises DivergedError if the weights overflowed."""
        if self.problem and self.rolled_back:
            raise DivergedError(self.problem.text)
        assert self._scorer.score
        before, after = self._start.progress, self.learner.progress
        samples, epochs = after.samples_seen - before.samples_seen, after.epochs - before.epochs
        return RunOutcome(
            self.learner, self.seconds, samples, epochs, self._scorer.score, self.problem, self.validation
        )

    def _passes_a_point(self, done: int, count: int, points: int) -> bool:
        return (done + count) * points // self.trainer.total > done * points // self.trainer.total

    def _roll_back(self, error: DivergedError) -> Network:
        self._learner, self.rolled_back = self._last_good.stopped(), True
        self.problem = Problem(ProblemKind.DIVERGED, str(error), ActionKey.LOWER_RATE)
        return self._learner.network
