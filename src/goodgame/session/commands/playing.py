"""Train, pause, step, test, settings, and going back and forth in the history."""

import sys
from collections.abc import Callable
from dataclasses import replace
from enum import StrEnum
from functools import lru_cache
from typing import Any

import numpy as np

from goodgame.engine import edits
from goodgame.engine.curves import LOSS
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.engine.settings import SPECS, Settings
from goodgame.engine.training.feed import Feed
from goodgame.engine.training.trainer import Trainer
from goodgame.engine.training.validation import refuse_held_out
from goodgame.session import rules
from goodgame.session.commands import games, shelf
from goodgame.session.filters import latest_match
from goodgame.session.history import Entry
from goodgame.session.log import counted
from goodgame.session.running import hints
from goodgame.session.running.activities import PendingHint, Run, Testing
from goodgame.session.running.loop import RunOutcome, TrainingLoop
from goodgame.session.sample import Part, Sample
from goodgame.session.session import Session
from goodgame.session.state import Outcome, is_untouched

LONG_TRAINING = 300_000
TEST_POINTS_AN_EPOCH, MOST_TEST_POINTS = 4, 12


class ClassTraining(StrEnum):
    """How often training shows the samples of a class."""

    USUAL = "in"
    LEFT_OUT = "out"
    BOOSTED = "boost"
    ALONE = "only"


def train(session: Session) -> None:
    """Start a run, or carry on with a paused one."""
    session.activities.testing = None
    if not session.activities.run:
        _begin(session, "Training run")
        session.activities.run = Run()
        session.follow()


def train_to_the_end(
    session: Session, watch: Callable[[TrainingLoop], object] = lambda loop: None, /, **changes: Any
) -> RunOutcome:
    """Make a whole new run at full speed, calling `watch` after each slice. This is Train for callers with no window.

    After Ctrl+C the network keeps what it has learnt so far. A run that diverges changes nothing.
    `changes` are settings, which are kept and undone together with the run.
    """
    learner = _configured(session.learner, changes).stopped()
    if not learner.settings.epochs:
        raise GoodgameError("Without a window to stop it, a run needs a number of epochs: at least 1.")
    points = min(TEST_POINTS_AN_EPOCH * learner.settings.epochs, MOST_TEST_POINTS)
    loop = TrainingLoop(learner, session.dataset, session.own, points)
    try:
        while not loop.finished:
            loop.advance()
            watch(loop)
    except KeyboardInterrupt:
        loop.trainer.check()
        session.change("Training run", learner=loop.trainer.learner())
        raise
    outcome = loop.outcome()
    session.change("Training run", learner=outcome.learner)
    with np.errstate(all="ignore"):
        hint = hints.finished(hints.review(outcome.learner, session.dataset.train, outcome.problem))
    if hint and outcome.problem:
        hint = replace(outcome.problem, text=f"{outcome.problem.text} {hint.text}")
    return replace(outcome, problem=hint or outcome.problem)


def pause(session: Session) -> None:
    if session.activities.testing:
        session.activities.testing = None
    elif session.activities.run:
        session.stop_run()
        session.report(f"Paused after {session.learner.progress.samples_seen:,} samples")


def train_or_pause(session: Session) -> None:
    (pause if session.activities.run or session.activities.testing else train)(session)


def end_run(session: Session) -> None:
    """Give up the rest of the run, so that Train starts a new one."""
    session.stop_run()
    session.activities.halt()
    if session.learner.progress.mid_run:
        session.change("End the run", learner=session.learner.stopped())
        session.report(f"Ended the run after {session.learner.progress.samples_seen:,} samples")


def finish_run(session: Session, text: str) -> None:
    """Leave a training loop that has come to its end, so that the next press of Train starts a new run."""
    loop, progress = session.loop, session.game.experiment
    session.leave_loop()
    session.stop_run()
    if loop and loop.rolled_back:
        return
    session.report(text)
    if loop and loop.validation:
        session.tell(str(loop.validation))
    if loop and not (progress and progress.awaited):  # an experiment explains its own runs
        review = hints.review(session.learner, session.dataset.train, loop.problem)
        session.activities.hint = PendingHint(session.learner, review)


def step(session: Session) -> None:
    """Make one update, and show the last sample that it learnt from."""
    session.stop_run()
    session.activities.halt()
    loop, samples = _begin(session, "Training steps", gesture=step), session.dataset.train
    trainer, start, count = loop.trainer, loop.trainer.progress, 0
    # The classic rule updates only at a mistake, which may be several blocks away.
    while (trainer.progress.updates, trainer.progress.epochs) == (start.updates, start.epochs) and not loop.finished:
        count += loop.advance(sys.maxsize, 1)
    rows = trainer.feed.order(start.epochs)[start.position : start.position + count]
    if (row := latest_match(session.network, samples, rows[rows < len(samples)], session.preferences)) is not None:
        session.show(Sample.of(samples, Part.TRAIN, row))
    if trainer.progress.updates > start.updates:
        batch = counted(count)
        shown = "" if row is None else f" The stage shows training sample {row + 1:,}."
        session.tell(f"Updated the weights once, after {batch}.{shown}")
    if loop.finished:
        finish_run(session, "The run is complete")


def train_on_batch(session: Session, batch: Samples) -> float:
    """Make one update from just these samples, at the full learning rate. Returns their mean loss before it."""
    rules.refuse_test_samples(batch, session.dataset)
    refuse_held_out(batch, session.dataset.train, session.learner.settings)
    learner = rules.about_to_learn(session.learner, session.dataset, batch)
    trainer = Trainer(replace(learner.stopped(), settings=_for_one_step(learner.settings, len(batch))), batch)
    sum(trainer.run())
    trainer.record()
    progress = replace(learner.progress, samples_seen=trainer.progress.samples_seen, updates=trainer.progress.updates)
    stepped = replace(trainer.learner(), settings=learner.settings, progress=progress)
    session.change("Training steps", gesture=train_on_batch, learner=stepped)
    return float(trainer.curves.train[-1, LOSS])


@lru_cache(maxsize=2)
def _for_one_step(settings: Settings, samples: int) -> Settings:
    """Settings under which a run is one step on all its samples. A loop over batches asks for the same each time."""
    once = {"epochs": 1, "batch_size": samples, "schedule": "constant", "shuffle": False, "until_error": 0}
    whole = {"first_sample": 1, "last_sample": 0, "left_out": (), "boosted": (), "validation": 0}
    return settings.changed(**once | whole)


def test(session: Session) -> None:
    """Go through the test set. A run waits meanwhile, and then carries on."""
    session.dataset.require_labels()
    session.activities.testing = Testing()
    session.follow()


def reset(session: Session) -> Outcome:
    """Go back to the untrained weights. Work that would take long to redo goes on the shelf first."""
    learner = session.learner
    text = f"Reset to the start that seed {learner.settings.seed} gives"
    if learner.progress.samples_seen >= LONG_TRAINING or learner.curves.marks or learner.imported:
        return shelf.replace_network(session, text, learner.reset(), name=session.game.name)
    session.activities.run = None
    session.change("Reset", learner=learner.reset(), file="")
    return session.report(text, learner.network)


def configure(session: Session, /, **changes: Any) -> None:
    """Change settings. They take effect at the next step of a run."""
    before = session.learner
    learner = _configured(before, changes)
    if learner.settings == before.settings:
        return
    if session.dataset.labelled:
        Feed(learner.network, learner.settings, session.dataset.train, session.own)  # refuses an empty choice
    name = "Change " + " and ".join(SPECS[each].label.lower() for each in changes)
    if learner.network is before.network or _starts_afresh(before, changes):
        session.change(name, gesture=tuple(changes), learner=learner)
    else:
        session.edit(name, learner)


def _configured(learner: Learner, changes: dict[str, Any]) -> Learner:
    changed = edits.configure(learner, **changes)
    return changed.reset() if changed.settings != learner.settings and _starts_afresh(learner, changes) else changed


def _starts_afresh(learner: Learner, changes: dict[str, Any]) -> bool:
    """An untouched network has nothing to lose, so it takes the start that a new seed or `init` gives."""
    return is_untouched(learner) and bool(changes.keys() & {"seed", "init"})


def set_class_training(session: Session, name: str, how: ClassTraining) -> None:
    learner = session.learner
    learner.network.class_index(name)
    if not session.dataset.train.task.has_classes:
        raise GoodgameError("The outputs are this table's columns, not classes, so all of them are always trained.")
    left_out, boosted = set(learner.settings.left_out) - {name}, set(learner.settings.boosted) - {name}
    left_out |= {ClassTraining.LEFT_OUT: {name}, ClassTraining.ALONE: set(learner.network.classes) - {name}}.get(
        how, set()
    )
    boosted |= {name} if how == ClassTraining.BOOSTED else set()
    if left_out >= set(learner.network.classes):
        raise GoodgameError("At least one class must stay in training.")
    changed = edits.configure(learner, left_out=left_out, boosted=boosted - left_out)
    if changed.settings != learner.settings:
        said = {
            ClassTraining.USUAL: f"Train on class {name} as usual",
            ClassTraining.LEFT_OUT: f"Leave out class {name}",
            ClassTraining.BOOSTED: f"Boost class {name}",
            ClassTraining.ALONE: f"Train on class {name} only",
        }[how]
        session.change(said, learner=changed)
        session.tell(said if session.activities.run else f"{said}: this applies when you train")


def prefer(session: Session, /, **changes: Any) -> None:
    """Change preferences, which are outside the history."""
    session.prefer(**changes)
    if changes.keys() & {"part", "state", "only_class"} and (session.activities.run or session.activities.testing):
        session.follow()


def remember(session: Session, /, **values: Any) -> None:
    """Change fields of the window's own memory."""
    session.prefer(window=replace(session.preferences.window, **values))


def undo(session: Session) -> Outcome:
    return go_to(session, session.history.position - 1)


def redo(session: Session) -> Outcome:
    return go_to(session, session.history.position + 1)


def go_to(session: Session, position: int) -> Outcome:
    """Undo or redo until this many entries of the history are done."""
    before, is_undo, run = session.game, position < session.history.position, session.activities.run
    if any("experiment" in entry.values for entry in session.history.crossed(position)):
        games.keep_answers(session)
    game, crossed = session.history.go_to(position, before)
    if not crossed:
        return session.unchanged()
    session.adopt(game)
    text = ("Undid " if is_undo else "Redid ") + (
        f"“{crossed[0].name}”" if len(crossed) == 1 else f"{len(crossed)} steps"
    )
    if game.learner is before.learner:
        return session.tell(text)
    same_data = game.data == before.data
    if any(entry.is_run for entry in crossed):
        session.activities.run = None
    elif run and same_data:
        run.edited = None
        if is_undo and len(crossed) == 1 and before.learner.progress.samples_seen > game.learner.progress.samples_seen:
            text += " and the training since"
    return session.report(text, before.learner.network if same_data else None)


def cancel_background_work(session: Session) -> None:
    if work := session.activities.background:
        session.activities.background = None
        session.tell(f"Cancelled: {work.activity.label}")


def _begin(session: Session, name: str, gesture: object = None) -> TrainingLoop:
    before, loop = session.learner, session.start_loop()
    session.history.record(Entry(name, {"learner": before}, gesture, is_run=True))
    if known := session.scorer.known(before.network, session.dataset.scored_part):
        loop.record(known)
    return loop
