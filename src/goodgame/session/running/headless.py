"""Training at full speed without a window: for the command line, the Python API and sweeps."""

import time
from collections.abc import Callable, Iterator

from goodgame.data.dataset import Dataset
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import score
from goodgame.engine.training.trainer import Trainer
from goodgame.session.rules import about_to_learn

FEWEST_TRAIN_POINTS, TRAIN_POINTS = 25, 100
TRAINED_A_SCORED = 4
"""Samples trained on for each one that is scored on the way, unless all scoring is within QUICK_SCORING."""
QUICK_SCORING = 2_000_000_000
"""Multiplications."""


class HeadlessRun:
    """Iterate to train; each item is the number of samples just done. Then `trainer.learner()` is the result."""

    def __init__(
        self,
        learner: Learner,
        dataset: Dataset,
        own: Samples | None = None,
        test_points: int = 10,
        after_epoch: Callable[[Trainer], object] | None = None,
    ) -> None:
        """The curves get `test_points` scores along the way, or fewer if they would slow it much. One is at the end."""
        dataset.require_labels()
        began = time.perf_counter()
        self.trainer = Trainer(about_to_learn(learner, dataset), dataset.train, own)
        if not self.trainer.total:
            raise GoodgameError("Without a window to stop it, a run needs a number of epochs: at least 1.")
        self.seconds = time.perf_counter() - began
        """Spent on preparing and training. Scoring and the caller's own work are not counted."""
        self._exam, self._after_epoch = dataset.exam, after_epoch
        affordable = max(self.trainer.total // TRAINED_A_SCORED, QUICK_SCORING // learner.network.layout.count)
        self._test_points = min(test_points, max(1, affordable // max(1, len(dataset.exam))))

    def __iter__(self) -> Iterator[int]:
        trainer, done = self.trainer, self.trainer.done
        while not trainer.finished:
            epochs, began = trainer.progress.epochs, time.perf_counter()
            count = trainer.advance_about(trainer.total // FEWEST_TRAIN_POINTS)
            self.seconds += time.perf_counter() - began
            done += count
            if trainer.finished or self._crosses(done, count, self._test_points):
                trainer.record(score(trainer.network, self._exam))
            elif self._crosses(done, count, TRAIN_POINTS):
                trainer.record()
            if self._after_epoch and trainer.progress.epochs > epochs:
                self._after_epoch(trainer)
            yield count

    def _crosses(self, done: int, count: int, points: int) -> bool:
        return done * points // self.trainer.total > (done - count) * points // self.trainer.total
