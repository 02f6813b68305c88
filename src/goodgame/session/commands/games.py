"""Saving and opening a whole game. The game that was there is first set aside as a file, so that none is ever lost."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from goodgame.data.dataset import Dataset
from goodgame.data.home import home_folder
from goodgame.engine.scoring import score
from goodgame.files.atomic import file_digest, make_folder
from goodgame.files.names import suggested_name
from goodgame.files.sources import free_path
from goodgame.formats.native import GAME_SUFFIX
from goodgame.session.commands import shelf
from goodgame.session.running.scorer import FILE_BUDGET, pass_cost
from goodgame.session.sample import Part
from goodgame.session.session import Session
from goodgame.session.state import Game, Kept, State, StateFilter, figure_of, is_untouched
from goodgame.session.storage import game_file

SET_ASIDE = "Your game before is under File › Earlier Games."


def earlier_games() -> list[Path]:
    """The games that have been set aside, the newest first."""
    return sorted(_folder().glob(f"*{GAME_SUFFIX}"), reverse=True)


def open_game(session: Session, path: Path) -> None:
    """Save never writes to an exercise, which may be the teacher's only copy, or to a game that was set aside."""
    state = game_file.read(path, session.datasets.values())
    if state.game.experiment is None and path.parent != _folder():
        state = replace(state, game=replace(state.game, file=str(path.absolute()), file_digest=file_digest(path)))
    play(session, state, path.name)


def play(session: Session, state: State, name: str) -> None:
    """Replace the whole game, as one entry in the history."""
    datasets = {**session.datasets, **state.datasets}
    game = replace(state.game, shelf=tuple(_scored(state.game.shelf, datasets)))
    shelf.keep_ruined(session)
    if is_set_aside := _holds_work(session):
        _set_aside(session)
    session.activities.halt()
    session.activities.background = None  # a sweep's networks belong to the game that started it
    session.register_all(state.datasets)
    session.change(f"Open {name}", **vars(game))
    session.activities.game_as_opened = game
    part = state.shown.part or Part.TRAIN
    session.prefer(normalise=state.preferences.normalise, pace=state.preferences.pace, stage_hidden=False)
    session.prefer(part=part, state=StateFilter.ALL, only_class="")
    session.show(state.shown)
    session.tell(f"Opened {name}. {SET_ASIDE}" if is_set_aside else f"Opened {name}")


def keep_answers(session: Session) -> None:
    """Before an exercise goes away. Undo ends with the window, so it must not be the only way back to the answers."""
    if (work := session.game.work) and work.has_begun and _holds_work(session):
        _set_aside(session)
        session.tell("Your work on the exercise is under File › Earlier Games")


def _holds_work(session: Session) -> bool:
    game, opened = session.game, session.activities.game_as_opened
    if opened and _made_by_user(opened) == _made_by_user(game):
        return False
    has_samples = bool(game.mine or game.drawing or any(game.slots))
    return not is_untouched(game.learner) or has_samples or bool(game.shelf or (game.work and game.work.has_begun))


def _made_by_user(game: Game) -> tuple[object, ...]:
    written = game.work and (game.work.student, [each.answer for each in game.work.attempts])
    return (game.learner.network, game.learner.settings, game.drawing, game.slots, game.mine, game.shelf, written)


def _set_aside(session: Session) -> None:
    game = session.game
    title = game.work.exercise.title if game.work else game.name or str(game.learner.network.layout)
    name = suggested_name(f"{time.strftime('%Y-%m-%d %H.%M.%S')} {title[:40]}")
    make_folder(_folder())
    game_file.write(free_path(_folder() / f"{name}{GAME_SUFFIX}"), session.state(), stays_here=True)


def _scored(entries: Sequence[Kept], datasets: Mapping[str, Dataset]) -> Iterator[Kept]:
    """The networks that are past the budget arrive without a score."""
    budget = FILE_BUDGET
    for kept in entries:
        network, dataset = kept.learner.network, datasets[kept.data]
        work = pass_cost(network) * len(dataset.scored_part)
        if dataset.labelled and dataset.scored_part.fits(network) and work <= budget:
            budget -= work
            yield replace(kept, figure=figure_of(score(network, dataset.scored_part)))
        else:
            yield kept


def _folder() -> Path:
    return home_folder() / "earlier-games"
