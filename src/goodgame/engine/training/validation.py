"""The validation share: training samples that are held out, so that choices can be made without the test set.

Whether a sample is held out depends only on its row and on the share. So every seed, range and network is validated on
the same samples, and a larger share contains a smaller one.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from goodgame.engine.arrays import Bools, Ints, read_only
from goodgame.engine.curves import Best
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.network import Network
from goodgame.engine.samples import NO_CLASS, Samples, as_floats
from goodgame.engine.scoring import Score, score
from goodgame.engine.settings import Settings

GOLDEN_RATIO = (5**0.5 - 1) / 2
"""Its multiples fall evenly between whole numbers and never repeat, so even a sorted table gives a fair share."""
CHECKS_A_RUN = 10


@dataclass(frozen=True, eq=False, repr=False)
class Validation:
    """How the weights that a run ended on do on the validation samples."""

    score: Score
    best_epoch: float | None
    """With patience, the epoch of the network's life that those weights are from."""
    is_fair: bool
    """False if earlier training may have used these samples."""

    def __repr__(self) -> str:
        best = "" if self.best_epoch is None else f", with the weights of its best epoch ({self.best_epoch:,.5g})"
        caveat = "" if self.is_fair else ". Earlier training may have used them, so reset for a fair measure"
        return f"Validation: {self.score} on {self.score.samples:,} held-out training samples{best}{caveat}"


class Validator:
    """Scores the validation samples at fixed places in a run, so that pausing never changes where the run stops."""

    def __init__(self, learner: Learner, samples: Samples, epoch_length: int, chunk_rows: int) -> None:
        settings = learner.settings
        best = learner.curves.best if settings.patience and learner.progress.mid_run else None
        self.samples = samples
        self.latest: Score | None = None
        self.best = best if best and best.parameters.shape == learner.network.parameters.shape else None
        self._patience = settings.patience * epoch_length
        self._stride = chunk_rows * max(1, epoch_length * (settings.epochs or 2) // (CHECKS_A_RUN * chunk_rows))

    def is_due(self, position: int) -> bool:
        """Whether to check at this place within an epoch. The end of each epoch is always checked."""
        return position % self._stride == 0

    def check(self, network: Network, seen: int) -> Score:
        result = self.latest = score(network, self.samples)
        if self._patience and result.loss < (self.best.loss if self.best else np.inf):
            self.best = Best(read_only(network.parameters.copy()), seen, result.loss)
        return result

    def has_lost_patience(self, seen: int) -> bool:
        return self.best is not None and seen - self.best.seen >= self._patience


def is_held_out(rows: Ints, share: float) -> Bools:
    return np.asarray((rows + 1) * GOLDEN_RATIO % 1 < share)


def split_rows(samples: Samples, settings: Settings, classes: Sequence[str]) -> tuple[Ints, Ints]:
    """The rows that a run trains on, and those that it validates on. Both are in its range and of its classes."""
    rows = np.arange(settings.first_sample - 1, min(settings.last_sample or len(samples), len(samples)))
    taught = samples.labels_for([name for name in classes if name not in settings.left_out])
    rows = rows[taught[rows] != NO_CLASS]
    held = is_held_out(rows, settings.validation)
    return rows[~held], rows[held]


def copies_of_held_out(some: Samples, training_set: Samples, settings: Settings) -> Bools:
    """Which of some samples have the very inputs of a validation sample."""
    if not settings.validation or not len(some):
        return np.zeros(len(some), np.bool_)
    held = training_set.inputs[split_rows(training_set, settings, training_set.classes)[1]]
    inputs = some.inputs
    if inputs.dtype != held.dtype:
        inputs, held = as_floats(inputs), as_floats(held)
    known = {row.tobytes() for row in held}
    return np.array([row.tobytes() in known for row in inputs], np.bool_)


def refuse_held_out(some: Samples, training_set: Samples, settings: Settings) -> None:
    if copies_of_held_out(some, training_set, settings).any():
        raise GoodgameError(
            "This sample is held out for validation, so it is never trained on. Choose another, or turn the "
            "validation share off."
        )


def is_fairly_validated(learner: Learner) -> bool:
    """Whether the present validation samples have been held out for all of the network's life."""
    return not learner.imported and learner.curves.always_held_out(learner.settings.validation)
