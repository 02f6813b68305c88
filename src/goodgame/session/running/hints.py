"""Looking over a finished run for what held it back. A hint rests on a measurement, and never on the test set.

A learning rate or a size is blamed only if a trial shows it: a fresh network with that one thing changed has to do
clearly better on the training samples, although it gets only a fraction of the run's training.
"""

from collections.abc import Generator
from dataclasses import replace

import numpy as np

from goodgame.engine import edits
from goodgame.engine.analysis.layers import affordable_rows
from goodgame.engine.analysis.usefulness import dead_neurons
from goodgame.engine.arrays import Ints
from goodgame.engine.curves import LOSS, SEEN
from goodgame.engine.errors import DivergedError
from goodgame.engine.layout import Shape, shape_text
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import Score, score
from goodgame.engine.settings import SPECS, USUAL, Settings
from goodgame.engine.training.trainer import Trainer
from goodgame.engine.training.validation import is_fairly_validated, split_rows
from goodgame.session.keys import ActionKey
from goodgame.session.running.diagnosis import Problem, ProblemKind

Review = Generator[None, None, Problem | None]
"""Each `next` does a short slice of the measuring."""

JUDGED_ON, JUDGING_WORK = 1000, 2e8
"""The most samples, and multiplications, that go to one measurement."""
FEWEST_STEPS = 50
"""A shorter run gets no hint."""
GOOD = 0.92
"""A network with a higher score on its training samples needs no hint, unless it overfits."""
WIDE_GAP, RISEN = 0.08, 1.25
"""Signs of overfitting: the lead of the training score, and the validation loss as a multiple of its lowest."""
TRIAL_SHARE, TRIAL_SAMPLES, TRIAL_WORK = 0.25, 20_000, 1.5e9
"""A trial is limited to this share of the run, this many samples and this many multiplications."""
CLEARLY_BETTER, CLEARLY_LOWER = 0.03, 0.8
"""What a trial must add to the score, and the share of the loss that it may leave."""
ROOMY = 16
MANY_DEAD = 1 / 3
NO_PATTERN = "The inputs may not tell the answer: check that each sample has its own label."


def lower_rate(settings: Settings) -> float:
    usual: float = USUAL[settings.optimizer]["learning_rate"]
    return max(min(float(f"{settings.learning_rate / 10:.3g}"), usual), SPECS["learning_rate"].low)


def higher_rate(settings: Settings) -> float:
    usual: float = USUAL[settings.optimizer]["learning_rate"]
    return min(max(float(f"{settings.learning_rate * 10:.3g}"), usual), SPECS["learning_rate"].high)


def larger_shape(shape: Shape) -> Shape:
    """With each narrow dense layer widened, or with a hidden layer if there is none."""
    hidden = (max(each, ROOMY) if isinstance(each, int) else each for each in shape[1:-1] or (ROOMY,))
    return (shape[0], *hidden, shape[-1])


def finished(review: Review) -> Problem | None:
    """Do a whole review at once."""
    try:
        while True:
            next(review)
    except StopIteration as end:
        problem: Problem | None = end.value
        return problem


def review(learner: Learner, training_set: Samples, known: Problem | None = None) -> Review:
    """The one hint that matters most after a run, if there is any.

    If a problem is already `known`, only a trial can add anything: the cause.
    """
    network, settings = learner.network, learner.settings
    rows, held = split_rows(training_set, settings, network.classes)
    if not len(rows) or learner.progress.samples_seen < FEWEST_STEPS * min(settings.batch_size, len(rows)):
        return None

    def some(among: Ints) -> Samples:
        return training_set.select(among[affordable_rows(network, len(among), JUDGED_ON, JUDGING_WORK)])

    trained = some(rows)
    result = score(network, trained)
    yield
    if len(held) and is_fairly_validated(learner):
        problem = _overfitting(learner, result, score(network, some(held)), "validation samples")
    else:
        whole, _ = split_rows(training_set, replace(settings, first_sample=1, last_sample=0), network.classes)
        others = whole[(whole < rows[0]) | (whole > rows[-1])]
        where = "training samples outside its range"
        problem = _overfitting(learner, result, score(network, some(others)), where) if len(others) else None
    if problem or not result.figure < GOOD:
        return problem
    yield
    evidence = "Frozen or muted parts may hold it back." if network.frozen or network.muted else NO_PATTERN
    if not (network.frozen or network.muted or learner.imported):
        problem, can_learn = yield from _trials(learner, training_set, rows, trained, result)
        evidence = (
            "A fresh start did better in a short trial, so reset and train again."
            if can_learn
            else f"Short trials with other learning rates did not do clearly better. {NO_PATTERN}"
        )
    if problem and known and (known.kind, problem.kind) == (ProblemKind.DEAD_LAYER, ProblemKind.RATE_TOO_LOW):
        return None  # a low rate kills no layer, and a higher one would be bad advice
    return problem if problem or known else _dead(learner, trained, result) or _at_chance(result, evidence)


def _overfitting(learner: Learner, trained: Score, unseen: Score, where: str) -> Problem | None:
    settings, curves, gap = learner.settings, learner.curves, trained.figure - unseen.figure
    chance = np.sqrt(sum(float(each.credit.var()) / each.samples for each in (trained, unseen)))
    if not gap > max(WIDE_GAP, 2.5 * chance) or trained.figure < 0.5:
        return None
    text = (
        f"It is overfitting: it scores {_text(trained)} on samples that it was trained on, but {_text(unseen)} on "
        f"{unseen.samples:,} {where}."
    )
    losses = curves.validation[:, LOSS]
    if settings.validation and not settings.patience and len(losses) and losses[-1] > RISEN * losses.min():
        best = curves.epochs_at(curves.validation[[losses.argmin()], SEEN], 1)[0]
        text += (
            f" The validation loss was lowest at epoch {best:,.4g} ({losses.min():.3g}), and has risen to "
            f"{losses[-1]:.3g}. Set a patience, so that a run stops at its best."
        )
        return Problem(ProblemKind.OVERFITTING, text, ActionKey.STOP_AT_BEST)
    if settings.first_sample > 1 or settings.last_sample:
        return Problem(ProblemKind.OVERFITTING, f"{text} More samples help most.", ActionKey.USE_ALL_SAMPLES)
    if settings.dropout or not learner.network.ids:
        return Problem(ProblemKind.OVERFITTING, f"{text} More samples or a smaller network may help.")
    return Problem(ProblemKind.OVERFITTING, f"{text} Dropout makes it harder to learn by heart.", ActionKey.ADD_DROPOUT)


def _trials(
    learner: Learner, training_set: Samples, rows: Ints, judged: Samples, result: Score
) -> Generator[None, None, tuple[Problem | None, bool]]:
    """The problem that a trial shows, and whether any trial did clearly better than the run."""
    settings, shape = learner.settings, learner.network.layout.shape
    rate, lower, higher = settings.learning_rate, lower_rate(settings), higher_rate(settings)
    larger = larger_shape(shape)
    trials = [
        (ProblemKind.RATE_TOO_HIGH, ActionKey.LOWER_RATE, f"The learning rate of {rate:g} is too high", lower, shape),
        (ProblemKind.RATE_TOO_LOW, ActionKey.RAISE_RATE, f"The learning rate of {rate:g} is too low", higher, shape),
        (ProblemKind.TOO_SMALL, ActionKey.ENLARGE, "The network is too small", rate, larger),
    ]
    budget = min(TRIAL_SHARE * learner.progress.samples_seen, TRIAL_SAMPLES, TRIAL_WORK / learner.network.layout.work)
    samples = training_set.select(rows[affordable_rows(learner.network, len(rows), max(1, int(budget)))])
    epochs = max(1, int(budget / len(samples)))
    short = replace(settings, epochs=epochs, first_sample=1, last_sample=0, validation=0, patience=0, until_error=0)
    wins = []
    for kind, cure, verdict, new_rate, new_shape in trials:
        if (new_rate, new_shape) != (rate, shape):
            start = replace(learner, settings=replace(short, learning_rate=new_rate))
            tried = yield from _trial(start if new_shape == shape else edits.reshape(start, new_shape), samples, judged)
            if tried and _beats(tried, result):
                change = f"at {new_rate:g}" if new_shape == shape else f"of {shape_text(new_shape)}"
                text = (
                    f"{verdict}: after {learner.progress.samples_seen:,} samples it scores {_text(result)} on training "
                    f"samples, while a trial {change} reached {_text(tried)} after only {epochs * len(samples):,}."
                )
                wins.append((tried, Problem(kind, text, cure)))
    if not wins:
        return None, False
    # Any fresh start beats a network that an edit has damaged, so the change must also beat a start without it.
    best, problem = min(wins, key=lambda win: win[0].loss)
    unchanged = yield from _trial(replace(learner, settings=short), samples, judged)
    return problem if unchanged is None or _beats(best, unchanged) else None, True


def _trial(learner: Learner, samples: Samples, judged: Samples) -> Generator[None, None, Score | None]:
    """The score after a run from a fresh start, or None if that diverges."""
    trainer = Trainer(learner.reset(), samples)
    try:
        for _ in trainer.run():
            yield
    except DivergedError:
        return None
    return score(trainer.network, judged)


def _beats(one: Score, other: Score) -> bool:
    return one.loss < CLEARLY_LOWER * other.loss and one.figure > other.figure + CLEARLY_BETTER


def _dead(learner: Learner, trained: Samples, result: Score) -> Problem | None:
    dead, hidden = len(dead_neurons(learner.network, trained)), sum(map(len, learner.network.ids))
    if not dead or dead < MANY_DEAD * hidden:
        return None
    text = (
        f"{dead:,} of the {hidden:,} hidden neurons are dead: they respond to none of {len(trained):,} training "
        f"samples, on which the network scores {_text(result)}. Revive them, and train again."
    )
    return Problem(ProblemKind.DEAD_NEURONS, text, ActionKey.REVIVE)


def _at_chance(result: Score, evidence: str) -> Problem | None:
    """Whether it does no better than always giving the commonest answer, or a regression's mean."""
    wanted = result.labels if result.values is None else result.values[1] >= 0.5
    usual = np.unique(wanted, axis=0, return_counts=True)[1].max() / len(wanted) if result.task.has_right_answers else 0
    if result.figure > usual + CLEARLY_BETTER * (1 - usual):
        return None
    text = (
        f"It has learnt nothing: it scores {_text(result)} on training samples, no better than giving them all the "
        f"same answer. {evidence}"
    )
    return Problem(ProblemKind.AT_CHANCE, text)


def _text(result: Score) -> str:
    return f"{result.figure:.1%}" if result.task.has_right_answers else result.task.figure_text(result.figure)
