"""Following the user through the experiment or the exercise that is on."""

from dataclasses import replace

from goodgame.session.commands import shelf
from goodgame.session.exercises.goals import step_of
from goodgame.session.exercises.records import Work
from goodgame.session.experiments import BY_KEY
from goodgame.session.experiments.definitions import Observation, Step, standpoint_of
from goodgame.session.session import Session
from goodgame.session.state import ExperimentProgress, same_network

OTHER_DATA = "Other data is open now. Undo that, or start the experiment again."


def present_step(progress: ExperimentProgress) -> Step | None:
    """The step to do now, or None at the end."""
    if progress.work:
        return next(map(step_of, progress.work.exercise.steps[progress.work.place :]), None)
    steps = BY_KEY[progress.key].steps if progress.key in BY_KEY else ()
    return next(iter(steps[len(progress.results) :]), None)


def measure_step(session: Session) -> bool:
    """Measure the present step, if the game has changed since the last time. Returns whether the progress changed.

    Passing a step is not an entry in the history, since one of the steps asks the user to undo.
    """
    progress, seen = session.game.experiment, (session.game, session.shown, session.following)
    if progress is None or seen == session.activities.measured:
        return False
    session.activities.measured, new = seen, progress
    if progress.work:
        new = replace(new, work=_with_kept_networks_measured(session, progress.work, progress.data))
    if step := present_step(new):
        new = _measured(session, new, step)
    if new != progress:
        session.adopt(replace(session.game, experiment=new))
    return new != progress


def _measured(session: Session, progress: ExperimentProgress, step: Step) -> ExperimentProgress:
    game, work = session.snapshot(), progress.work
    if game.data != progress.data or game.score is None:
        return replace(progress, awaited=OTHER_DATA)
    result = step.measure(Observation(game, game.score, progress.standpoints, progress.notes))
    new = replace(progress, notes={**progress.notes, **result.notes}, awaited=result.text)
    if not result.passed or (work and work.attempts[work.place].result):
        return new
    if work:  # the student turns the page, since the step may also have a question
        key = _keep(session, f"Step {work.place + 1} of {work.exercise.title}"[: shelf.MAX_NAME_LENGTH])
        session.tell(f"Goal met: {result.text}")
        return replace(new, work=work.with_attempt(work.place, network=key, result=result.text))
    session.tell(result.text.replace(":\n", ": ").replace("\n", "; "))
    standpoints = (*progress.standpoints, standpoint_of(game.progress, game.score))
    return replace(new, results=(*progress.results, result.text), standpoints=standpoints, awaited="")


def _keep(session: Session, name: str) -> str:
    """The key of the live network on the shelf, where it is put if it is not there yet."""
    for kept in session.game.shelf:
        if kept.data == session.game.data and same_network(kept.learner, session.learner):
            return kept.key
    shelf.add(session, kept := session.kept(name, session.learner), undoable=False)
    return kept.key


def _with_kept_networks_measured(session: Session, work: Work, data: str) -> Work:
    """A goal counts as met only while its network is on the shelf. One that comes from a file is measured again."""
    on_shelf = {kept.key: kept for kept in session.game.shelf}
    for place, (step, attempt) in enumerate(zip(work.exercise.steps, work.attempts, strict=True)):
        kept, dataset = on_shelf.get(attempt.network), session.datasets.get(data)
        if kept is None and attempt.result:  # the key stays, so that undoing the deletion brings the result back
            work = work.with_attempt(place, result="")
        elif kept and kept.figure is not None and dataset and not attempt.result:  # or it was too slow to score
            fits = kept.data == data and dataset.scored_part.fits(kept.learner.network)
            result = step_of(step).measure(Observation.of(kept.learner, dataset)) if fits else None
            changes = {"result": result.text} if result and result.passed else {"network": ""}
            work = work.with_attempt(place, **changes)
    return work
