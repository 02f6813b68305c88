"""A sweep in the background. Each network lands on the shelf as it finishes, and the game goes on meanwhile."""

from collections.abc import Iterator, Sequence

from goodgame.data.dataset import Dataset
from goodgame.engine.errors import DivergedError, GoodgameError
from goodgame.engine.samples import Samples
from goodgame.session import sweeps
from goodgame.session.commands import shelf
from goodgame.session.session import Session, Task
from goodgame.session.state import Activity, Kept

TICKS = 50
"""Steps of the progress bar for each network."""


def start(session: Session, trials: Sequence[sweeps.Trial]) -> None:
    if session.task:
        raise GoodgameError("A sweep is running already. Wait for it, or press Cancel in the status bar.")
    sweeps.check(trials, session.dataset, session.own)
    # The data is fixed now, since the user may open other data meanwhile.
    steps = _steps(session, trials, session.game.data, session.dataset, session.own)
    session.task = Task(steps, _activity(trials, 0, 0))


def _steps(
    session: Session, trials: Sequence[sweeps.Trial], data: str, dataset: Dataset, own: Samples
) -> Iterator[Activity]:
    for place, trial in enumerate(trials):
        training = sweeps.train(trial, dataset, own)
        try:
            while True:
                yield _activity(trials, place, next(training))
        except StopIteration as finished:
            learner, score = finished.value
            accuracy = score.accuracy if score.samples else None
            shelf.add(session, Kept(trial.name, learner, data, accuracy), undoable=False)
        except DivergedError as error:
            session.log.add(f"The sweep goes on without “{trial.name}”. {error}", "alert")


def _activity(trials: Sequence[sweeps.Trial], place: int, share: float) -> Activity:
    return Activity(f"Sweep, network {place + 1} of {len(trials)}", int(TICKS * (place + share)), TICKS * len(trials))
