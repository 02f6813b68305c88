"""Train, pause, step, test, settings, and going back and forth in the history."""

from dataclasses import replace
from typing import Any

from goodgame.engine import edits
from goodgame.engine.errors import GoodgameError
from goodgame.engine.settings import SPECS
from goodgame.engine.training.feed import Feed
from goodgame.session import rules
from goodgame.session.commands import shelf
from goodgame.session.history import Entry
from goodgame.session.running import scheduler
from goodgame.session.session import Run, Session, TestSweep
from goodgame.session.state import is_untouched

LONG_TRAINING = 300_000


def train(session: Session) -> None:
    """Start a run, or carry on with a paused one."""
    session.test_sweep = None
    if session.run:
        return
    _begin(session, "Training run")
    session.run, session.following = Run(), True


def pause(session: Session) -> None:
    if session.test_sweep:
        session.test_sweep = None
    elif session.run:
        session.stop_run()
        session.report(f"Paused after {session.learner.progress.samples_seen:,} samples")


def train_or_pause(session: Session) -> None:
    (pause if session.run or session.test_sweep else train)(session)


def end_run(session: Session) -> None:
    """Give up the rest of the run, so that Train starts a new one."""
    session.stop_run()
    session.test_sweep = None
    if session.learner.progress.mid_run:
        session.change("End the run", learner=session.learner.stopped())
        session.report(f"Ended the run after {session.learner.progress.samples_seen:,} samples")


def step(session: Session) -> None:
    session.stop_run()
    session.test_sweep = None
    _begin(session, "Training steps", gesture="step")
    scheduler.step(session)


def test(session: Session) -> None:
    """Sweep the test set. A run waits meanwhile, and then carries on."""
    session.dataset.require_labels()
    session.test_sweep, session.following = TestSweep(), True


def reset(session: Session) -> None:
    """A short run is a click away from being made again. Other work goes on the shelf: undo ends at closing."""
    learner = session.learner
    text = f"Reset to the start that seed {learner.settings.seed} gives"
    if learner.progress.samples_seen >= LONG_TRAINING or learner.curves.marks or learner.imported:
        shelf.replace_network(session, text, learner.reset(), name=session.game.name)
        return
    session.run = None
    session.change("Reset", learner=learner.reset(), file="")
    session.report(text)


def configure(session: Session, /, **changes: Any) -> None:
    """Change settings. They take effect at the next step of a run."""
    before = session.learner
    learner = edits.configure(before, **changes)
    if learner.settings == before.settings:
        return
    if session.dataset.labelled:
        Feed(learner.network, learner.settings, session.dataset.train, session.own)  # refuses an empty choice
    name = "Change " + " and ".join(SPECS[each].label.lower() for each in changes)
    if is_untouched(before) and changes.keys() & {"seed", "init"}:
        learner = learner.reset()  # nothing is lost, and the new start is what was asked for
    elif learner.network is not before.network:
        session.edit(name, learner)
        return
    session.change(name, gesture=name, learner=learner)


def set_class_training(session: Session, name: str, how: str) -> None:
    """Make training see a class as usual (`in`), not at all (`out`), more often (`boost`), or alone (`only`)."""
    learner = session.learner
    learner.network.class_index(name)
    left_out, boosted = set(learner.settings.left_out) - {name}, set(learner.settings.boosted) - {name}
    left_out |= {"out": {name}, "only": set(learner.network.classes) - {name}}.get(how, set())
    boosted |= {name} if how == "boost" else set()
    if left_out >= set(learner.network.classes):
        raise GoodgameError("At least one class must stay in training.")
    changed = edits.configure(learner, left_out=left_out, boosted=boosted - left_out)
    if changed.settings != learner.settings:
        text = {"in": "Train on class {} as usual", "out": "Leave out class {}", "only": "Train on class {} only"}
        said = text.get(how, "Boost class {}").format(name)
        session.change(said, learner=changed)
        session.log.add(said if session.run else f"{said}: this applies when you train")


def prefer(session: Session, /, **changes: Any) -> None:
    """Change preferences, which are outside the history."""
    session.preferences = replace(session.preferences, **changes)
    if "normalise" in changes:
        session.shown = session.shown.prepared(session.dataset, session.preferences.normalise)
    if changes.keys() & {"part", "state", "only_class"} and (session.run or session.test_sweep):
        session.following = True


def remember(session: Session, /, **values: Any) -> None:
    """Keep something of the window's own. The values must be ones that JSON can hold."""
    prefer(session, view={**session.preferences.view, **values})


def undo(session: Session) -> None:
    go_to(session, session.history.position - 1)


def redo(session: Session) -> None:
    go_to(session, session.history.position + 1)


def go_to(session: Session, position: int) -> None:
    """Undo or redo until this many entries of the history are done."""
    before, verb = session.game, "Undid" if position < session.history.position else "Redid"
    game, crossed = session.history.go_to(position, before)
    if not crossed:
        return
    session.adopt(game)
    text = f"{verb} “{crossed[0].name}”" if len(crossed) == 1 else f"{verb} {len(crossed)} steps"
    if game.learner is before.learner:
        session.log.add(text)
        return
    is_further_on = (
        before.learner.progress.samples_seen > game.learner.progress.samples_seen and game.data == before.data
    )
    if any(entry.is_run for entry in crossed):
        session.run = None
    elif session.run:
        session.run.edited = None
    if len(crossed) == 1 and not crossed[0].is_run and verb == "Undid" and is_further_on and session.run:
        text += " and the training since"
    session.report(text, before.learner.network if game.data == before.data else None)


def cancel_task(session: Session) -> None:
    if session.task:
        session.log.add(f"Cancelled: {session.task.activity.label}")
        session.task = None


def _begin(session: Session, name: str, gesture: str = "") -> None:
    session.dataset.require_labels()
    before = session.learner
    if (marked := rules.about_to_learn(before, session.dataset)) is not before:
        session.live.set(marked)
    session.live.ready(session.dataset.train, session.own)
    session.history.record(Entry(name, {"learner": before}, gesture, is_run=True))
    if known := session.examiner.known(before.network, session.dataset.exam):
        session.live.record(known)
