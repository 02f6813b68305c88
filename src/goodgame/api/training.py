"""Training a model: a whole run with a progress bar and reports, or one batch at a time."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from goodgame.api.reports import EpochReports
from goodgame.data.classes import is_whole, number_labels
from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.errors import GoodgameError
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.engine.speed.threads import helpers
from goodgame.engine.tasks import task_for_values
from goodgame.session.commands import playing
from goodgame.session.running.loop import RunOutcome, TrainingLoop
from goodgame.session.session import Session

if TYPE_CHECKING:
    from tqdm import tqdm


def progress_bar(shown: bool | None, **options: Any) -> tqdm[Any]:
    """A bar on stderr that vanishes when it is done. If `shown` is None, it shows only on a terminal."""
    from tqdm import tqdm  # it is slow to import, and most commands show no bar

    return tqdm(leave=False, disable=None if shown is None else not shown, **options)


def train_with_progress(
    session: Session, settings: dict[str, Any], progress: bool | None, reports: EpochReports | None
) -> RunOutcome:
    """Make one run, with a progress bar and a report after each epoch if they are wanted."""
    reported = session.learner.stopped().progress.epochs
    bar = progress_bar(progress, unit=" samples", unit_scale=True, desc="Training")

    def watch(loop: TrainingLoop) -> None:
        nonlocal reported
        bar.total = loop.trainer.total
        bar.update(max(0, loop.trainer.done - bar.n))
        if reports and reported < (reported := loop.trainer.progress.epochs):
            reports.write(loop.trainer, session.dataset.scored_part)

    with helpers(), bar:
        return playing.train_to_the_end(session, watch, **settings)


def batch_of(network: Network, rows: Pixels | Floats, given: ArrayLike, picture: tuple[int, int] | None) -> Samples:
    """`given` is a class name for each row (3 stands for "3"), or a row of target values."""
    try:
        answers = np.atleast_1d(given)
    except ValueError as error:
        raise GoodgameError("Give one label for each sample, or equally many target values for each.") from error
    if len(answers) != len(rows) or not len(rows):
        raise GoodgameError(f"Each of the {len(rows):,} samples needs a label, and there must be at least one.")
    if answers.size == len(rows) and network.task.has_classes:
        is_number = answers.dtype.kind == "f" and np.isfinite(answers).all() and is_whole(answers)
        names = number_labels(answers) if is_number else map(str, answers.ravel().tolist())
        labels = np.array(list(map(network.class_index, names)))
        return Samples(rows, labels, network.classes, picture)
    if answers.size != len(rows) * len(network.classes) or answers.dtype.kind not in "biuf":
        raise GoodgameError(f"Each sample needs {len(network.classes):,} target values.")
    targets = answers.reshape(len(rows), -1).astype(np.float32)
    if network.task.has_classes and np.isin(targets, (0, 1)).all() and (targets.sum(axis=1) == 1).all():
        return Samples(rows, targets.argmax(axis=1), network.classes, picture)
    task = task_for_values(targets) if network.task.has_classes else network.task
    return Samples(rows, np.zeros(len(rows), np.intp), network.classes, picture, targets, task=task)
