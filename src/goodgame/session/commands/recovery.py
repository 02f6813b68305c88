"""Carrying on after the worker was lost."""

from goodgame.engine.learner import Learner, no_moments
from goodgame.session.commands import playing
from goodgame.session.log import Log
from goodgame.session.session import Session
from goodgame.session.state import Game, Snapshot


def recover(session: Session, last: Snapshot) -> None:
    """Bring the autosave up to the last picture that the window had, which lacks only the optimiser's state."""
    saved = session.learner
    fits = (saved.network.ids, saved.network.layout) == (last.network.ids, last.network.layout)
    same_rule = saved.settings.optimizer == last.settings.optimizer
    moments = saved.moments if fits and same_rule else no_moments(last.network, last.settings)
    learner = Learner(last.network, last.settings, moments, last.progress, last.curves, last.imported)
    session.datasets.setdefault(last.data, last.dataset)
    shelf = tuple(kept.among(session.datasets) for kept in last.shelf)
    session.adopt(Game(learner, last.data, last.file, session.game.name, last.drawing, last.slots, last.mine, shelf))
    session.preferences, session.records, session.log = last.preferences, last.records, Log(last.log)
    session.show(last.shown)
    tell(session, "The training process stopped unexpectedly. It was restarted from the last good state.")
    if last.training:
        playing.train(session)
        session.following = last.following


def tell(session: Session, text: str, kind: str = "alert") -> None:
    session.log.add(text, kind)
