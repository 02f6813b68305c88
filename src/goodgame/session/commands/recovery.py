"""Carrying on after the worker process has died."""

from dataclasses import replace

from goodgame.engine.learner import Learner, no_moments
from goodgame.session.commands import playing
from goodgame.session.session import Session
from goodgame.session.state import NoteKind, Snapshot


def recover(session: Session, last: Snapshot) -> None:
    """Go on from the window's last snapshot. What snapshots lack, such as the optimiser's state, is the autosave's."""
    saved = session.learner
    fits = (saved.network.ids, saved.network.layout) == (last.network.ids, last.network.layout)
    same_rule = saved.settings.optimizer == last.settings.optimizer
    moments = saved.moments if fits and same_rule else no_moments(last.network, last.settings)
    learner = Learner(last.network, last.settings, moments, last.progress, last.curves, last.imported)
    if fits:
        learner = replace(learner, trained_on=saved.trained_on, assumed=saved.assumed)
    session.register(last.dataset, last.data)
    shelf = tuple(kept.among(session.datasets) for kept in last.shelf)
    # The shelf of the autosave may hold ruined networks that this start has recovered.
    shelf += tuple(kept for kept in session.game.shelf if kept.key not in {each.key for each in shelf})
    game = replace(session.game, learner=learner, data=last.data, file=last.file, shelf=shelf, mine=last.mine)
    session.rescue.clear()
    session.adopt(replace(game, drawing=last.drawing, slots=last.slots, experiment=last.experiment))
    session.prefer(**vars(last.preferences))
    for kept in last.records:
        session.enter_for_records(kept)
    session.log.notes = last.log
    text = "The training process stopped unexpectedly. It was restarted from the last good state."
    session.tell(text, NoteKind.ALERT)
    if last.training:
        playing.train(session)
    session.show(last.shown, last.following)
