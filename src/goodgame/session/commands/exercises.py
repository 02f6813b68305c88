"""Making an exercise, working on one, and handing it in."""

from dataclasses import replace
from pathlib import Path

from goodgame.engine.errors import GoodgameError
from goodgame.session.commands import games
from goodgame.session.exercises.examples import EXAMPLES
from goodgame.session.exercises.records import MAX_LINE, MAX_TEXT, Exercise, Work
from goodgame.session.session import Session
from goodgame.session.state import MNIST, ExperimentProgress, State
from goodgame.session.storage import game_file


def save_exercise(session: Session, exercise: Exercise, with_shelf: bool, path: Path) -> None:
    """The present game is its start. The shelf may hold the teacher's solutions, so it goes along only if asked."""
    exercise.check(session.dataset)
    state = session.state()
    progress = ExperimentProgress.of_work(state.game.data, Work.on(exercise))
    game = replace(state.game, name=exercise.title, shelf=state.game.shelf * with_shelf, experiment=progress)
    _write(session, replace(state, game=game), path, "Saved the exercise as")


def open_example(session: Session, title: str) -> None:
    games.play(session, EXAMPLES[title](), f"“{title}”")


def turn_to(session: Session, place: int) -> None:
    if (work := session.game.work) and 0 <= place <= len(work.attempts):
        _adopt(session, replace(work, place=place))


def answer(session: Session, place: int, text: str) -> None:
    """Typing is not in the history, so that undoing a run never takes an answer back."""
    if work := session.game.work:
        _adopt(session, work.with_attempt(place, answer=text[:MAX_TEXT]))


def sign(session: Session, student: str) -> None:
    if work := session.game.work:
        _adopt(session, replace(work, student=student[:MAX_LINE]))


def hand_in(session: Session, path: Path) -> None:
    """Save the game with the student's answers, and with nothing that belongs to other data."""
    state, progress = session.state(), session.game.experiment
    if progress is None or progress.work is None or not progress.work.student.strip():
        raise GoodgameError("Type your name on the exercise's last page first.")
    if state.game.data != progress.data:
        raise GoodgameError("Other data is open now. Undo that, or switch to a network of this exercise on the shelf.")
    shelf = tuple(kept for kept in state.game.shelf if kept.data == progress.data)
    _write(session, replace(state, game=replace(state.game, shelf=shelf)), path, "Saved your work to hand in as")


def _write(session: Session, state: State, path: Path, told: str) -> None:
    if not game_file.can_carry(session.dataset):
        raise GoodgameError(
            f"An exercise holds its data, and {session.dataset.name} is larger than "
            f"{game_file.MAX_CARRIED_BYTES >> 20} MB. Use a part of it."
        )
    used = {state.game.data, *(kept.data for kept in state.game.shelf)} - {MNIST}
    notes = game_file.write(path, replace(state, datasets={key: state.datasets[key] for key in used}))
    session.tell(" ".join([f"{told} {path}" + "." * bool(notes), *notes]))


def _adopt(session: Session, work: Work) -> None:
    assert session.game.experiment
    session.adopt(replace(session.game, experiment=replace(session.game.experiment, work=work)))
