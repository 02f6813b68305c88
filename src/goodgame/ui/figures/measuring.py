"""The set of samples that a figure is of, and the network's score on it."""

from goodgame.engine.errors import GoodgameError
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score, score
from goodgame.session.figures.views import Subject
from goodgame.session.sample import Part
from goodgame.ui.tabs.view_panel import SET_NAMES


def set_name(subject: Subject) -> str:
    """Data without a test part is scored whole, and must not be called a test set."""
    if subject.dataset.test is None and subject.samples is subject.dataset.train:
        return subject.dataset.name
    return SET_NAMES[Part.TRAIN if subject.samples is subject.dataset.train else subject.part]


def samples_of(subject: Subject) -> Samples:
    if not len(subject.samples):
        raise GoodgameError(f"There is nothing to draw, since {set_name(subject)} is empty.")
    return subject.samples


def score_of(subject: Subject) -> Score:
    if not (marked := score(subject.network, samples_of(subject))).samples:
        raise GoodgameError(f"The network has none of the classes in {set_name(subject)}.")
    return marked


def measured_on(subject: Subject, marked: Score) -> str:
    trained = subject.snapshot.trained_samples * (subject.samples is subject.dataset.test)
    return f"{marked.samples:,} samples of {set_name(subject)}" + f" ({trained:,} were trained on)" * bool(trained)
