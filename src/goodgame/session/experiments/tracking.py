"""Following the user through the experiment that is on."""

from dataclasses import replace

from goodgame.session.experiments import BY_KEY
from goodgame.session.experiments.definitions import Observation, Step, reading_of
from goodgame.session.session import Session
from goodgame.session.state import ExperimentProgress

OTHER_DATA = "Other data is open now. Undo that, or start the experiment again."


def present_step(progress: ExperimentProgress) -> Step | None:
    """The step to do now, or None at the end."""
    steps = BY_KEY[progress.key].steps if progress.key in BY_KEY else ()
    return next(iter(steps[len(progress.results) :]), None)


def measure_step(session: Session) -> bool:
    """Measure the present step, if the game has changed since the last time. Returns whether the progress changed.

    Passing a step is not an entry in the history, since one of the steps asks the user to undo.
    """
    progress, seen = session.game.experiment, (session.game, session.shown, session.following)
    if progress is None or (step := present_step(progress)) is None or seen == session.activities.measured:
        return False
    session.activities.measured, game = seen, session.snapshot()
    if game.data != progress.data or game.score is None:
        new = replace(progress, awaited=OTHER_DATA)
    else:
        result = step.measure(Observation(game, game.score, progress.readings, progress.notes))
        new = replace(progress, notes={**progress.notes, **result.notes}, awaited=result.text)
        if result.passed:
            readings = (*progress.readings, reading_of(game.progress, game.score))
            new = replace(new, results=(*progress.results, result.text), readings=readings, awaited="")
            session.tell(result.text.replace(":\n", ": ").replace("\n", "; "))
    if new != progress:
        session.adopt(replace(session.game, experiment=new))
    return new != progress
