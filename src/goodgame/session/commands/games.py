"""Saving and opening a whole game. The game that was there is first set aside as a file, so that none is ever lost."""

import time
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
from goodgame.session.sample import Part
from goodgame.session.session import Session
from goodgame.session.state import Kept, State, StateFilter, figure_of, is_untouched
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
    game = replace(state.game, shelf=tuple(_scored(kept, datasets[kept.data]) for kept in state.game.shelf))
    is_set_aside = set_aside(session)
    session.activities.halt()
    session.activities.background = None  # a sweep's networks belong to the game that started it
    session.register_all(state.datasets)
    session.change(f"Open {name}", **vars(game))
    part = state.shown.part or Part.TRAIN
    session.prefer(normalise=state.preferences.normalise, pace=state.preferences.pace, stage_hidden=False)
    session.prefer(part=part, state=StateFilter.ALL, only_class="")
    session.show(state.shown)
    session.tell(f"Opened {name}. {SET_ASIDE}" if is_set_aside else f"Opened {name}")


def set_aside(session: Session) -> bool:
    """Write the game to the folder of earlier games, if it holds any work. Returns whether it did."""
    shelf.keep_ruined(session)
    game, work = session.game, session.game.experiment and session.game.experiment.work
    has_samples = bool(game.mine or game.drawing or any(game.slots))
    if is_untouched(game.learner) and not (has_samples or game.shelf or (work and work.has_begun)):
        return False
    title = work.exercise.title if work else game.name or str(game.learner.network.layout)
    name = suggested_name(f"{time.strftime('%Y-%m-%d %H.%M.%S')} {title[:40]}")
    make_folder(_folder())
    game_file.write(free_path(_folder() / f"{name}{GAME_SUFFIX}"), session.state(), stays_here=True)
    return True


def _scored(kept: Kept, dataset: Dataset) -> Kept:
    network = kept.learner.network
    can_score = dataset.labelled and dataset.scored_part.fits(network)
    return replace(kept, figure=figure_of(score(network, dataset.scored_part))) if can_score else kept


def _folder() -> Path:
    return home_folder() / "earlier-games"
