"""A sweep in the background. Each network lands on the shelf as it finishes, and the game goes on meanwhile."""

from collections.abc import Iterator, Sequence

from goodgame.engine.errors import DivergedError, GoodgameError
from goodgame.session import sweeps
from goodgame.session.commands import shelf
from goodgame.session.running.activities import BackgroundWork
from goodgame.session.session import Session
from goodgame.session.state import Activity, Kept, NoteKind, figure_of

TICKS = 50
"""Steps of the progress bar for each network."""


def start(session: Session, trials: Sequence[sweeps.Trial]) -> None:
    if session.activities.background:
        raise GoodgameError("A sweep is running already. Wait for it, or press Cancel in the status bar.")
    sweeps.check(trials, session.dataset, session.own)
    # The data is fixed now, since the user may open other data meanwhile.
    steps = _steps(session, sweeps.train(trials, session.dataset, session.own), len(trials), session.game.data)
    session.activities.background = BackgroundWork(steps, _activity(0, len(trials)))


def _steps(session: Session, sweep: Iterator[sweeps.SweepProgress], count: int, data: str) -> Iterator[Activity]:
    for progress in sweep:
        name, result = progress.trial.name, progress.result
        if isinstance(result, DivergedError):
            session.tell(f"The sweep goes on without “{name}”. {result}", NoteKind.ALERT)
        elif result:
            shelf.add(session, Kept(name, result.learner, data, figure_of(result.score)), undoable=False)
            if result.problem:
                session.tell(f"About “{name}”: {result.problem.text}")
        yield _activity(progress.done, count)


def _activity(done: float, count: int) -> Activity:
    return Activity(f"Sweep, network {min(int(done) + 1, count)} of {count}", int(TICKS * done), TICKS * count)
