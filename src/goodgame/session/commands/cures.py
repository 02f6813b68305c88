"""What the button of a hint does. Each cure is one entry in the history, so Undo takes it back whole."""

from typing import Any

from goodgame.engine import edits
from goodgame.engine.layout import shape_text
from goodgame.engine.training.feed import Feed
from goodgame.session.commands import shelf, surgery
from goodgame.session.log import counted
from goodgame.session.running import hints
from goodgame.session.session import Session
from goodgame.session.state import Outcome

DROPOUT = 0.2
PATIENCE = 10


def lower_rate(session: Session) -> Outcome:
    rate = hints.lower_rate(session.learner.settings)
    return _start_again(session, f"a learning rate of {rate:g}", learning_rate=rate)


def raise_rate(session: Session) -> Outcome:
    rate = hints.higher_rate(session.learner.settings)
    return _start_again(session, f"a learning rate of {rate:g}", learning_rate=rate)


def stop_at_best(session: Session) -> Outcome:
    return _start_again(session, f"a patience of {PATIENCE} epochs", patience=PATIENCE)


def add_dropout(session: Session) -> Outcome:
    return _start_again(session, f"a dropout of {DROPOUT:g}", dropout=DROPOUT)


def use_all_samples(session: Session) -> Outcome:
    epochs = min(session.learner.settings.epochs, max(1, 60_000 // len(session.dataset.train)))
    text = f"all {len(session.dataset.train):,} samples and {counted(epochs, 'epoch')}"
    return _start_again(session, text, first_sample=1, last_sample=0, epochs=epochs)


def enlarge(session: Session) -> Outcome:
    shape = hints.larger_shape(session.network.layout.shape)
    if shape == session.network.layout.shape:
        return session.tell(f"Each dense layer has {hints.ROOMY} neurons or more. Type a shape to make it larger")
    return surgery.reshape(session, shape_text(shape))


def _start_again(session: Session, what: str, **changes: Any) -> Outcome:
    """The network before goes on the shelf, so that the two runs can be compared."""
    learner = edits.configure(session.learner, **changes).reset()
    Feed(learner.network, learner.settings, session.dataset.train)  # refuses settings that this data is too small for
    return shelf.replace_network(session, f"Reset with {what}, ready to train", learner, name=session.game.name)
