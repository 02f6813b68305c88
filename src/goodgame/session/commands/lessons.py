"""Teaching by hand, the user's own collection (Mine), and new classes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.data.generated import generated_for
from goodgame.engine import edits
from goodgame.engine.errors import GoodgameError
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import predict
from goodgame.engine.tasks import one_hot, rounded_text
from goodgame.engine.training import teaching
from goodgame.session.data_mark import mark_of
from goodgame.session.log import counted
from goodgame.session.rules import about_to_be_taught, about_to_learn, refuse_test_samples
from goodgame.session.running.activities import LessonCancelledError
from goodgame.session.sample import MAX_MINE, Sample, belonging, stack
from goodgame.session.session import Session
from goodgame.session.state import Activity, Outcome, new_key
from goodgame.session.storage.exports import export_pictures

UNTIL_RIGHT = 100
LESSON_WORK, FEWEST_STEPS = 70_000_000, 10
"""Teaching until right stops once its steps times the work of a sample reach this, since edits have to wait for it."""
SHARE_FOR_NEW_CLASSES = 0.05
SLOW_WORK = 500_000
"""A lesson shows its progress, and can be cancelled, if the network makes this many multiplications for a sample."""


def teach(session: Session, sample: Sample, name: str, max_steps: int = 1) -> Outcome:
    """Teach a sample as a class. In a table without classes, `name` is the output whose change is reported."""
    task = session.dataset.train.task
    if not task.has_right_answers and sample.targets is None:
        raise GoodgameError("These values have no known answer to teach. Edit the table to add them as a row.")
    index = session.learner.network.class_index(name)
    lesson = trainable([sample], name, session.dataset)
    if not task.has_classes:
        targets = _targets(session, sample, index)
        lesson = replace(lesson, classes=session.learner.network.classes, targets=targets, task=task)
    learner = about_to_be_taught(about_to_learn(session.learner, session.dataset), lesson)
    learner = about_to_be_taught(learner, session.own) if learner.settings.rehearse else learner
    if max_steps == UNTIL_RIGHT:
        max_steps = min(max_steps, max(FEWEST_STEPS, LESSON_WORK // learner.network.layout.work))
    generated = generated_for(session.dataset, learner.settings)
    taught = teaching.teach(learner, lesson, session.dataset.train, session.own, max_steps, generated, _watch(session))
    steps = counted(taught.steps, "step")
    before, after = (predict(each.network, lesson.inputs)[0, index] for each in (learner, taught.learner))
    more = "" if taught.learnt or not task.has_right_answers else "; teach it again to finish"
    was, now = (f"{each:.0%}" if task.has_right_answers else rounded_text(each, 4) for each in (before, after))
    told = f"Taught as {name} in {steps}: that output went from {was} to {now}{more}. Test {task.figure_name}"
    return session.edit(f"Taught as {name}", taught.learner, told, taught=name)


def add_to_mine(session: Session, samples: Sequence[Sample], name: str) -> None:
    mine = with_added(session.game.mine, samples, name, session.dataset)
    session.learner.network.class_index(name)
    text = f"Added {counted(len(samples))} to Mine as {name}"
    session.change(text, mine=mine)
    session.log.add(text)


def relabel(session: Session, rows: Sequence[int], name: str) -> None:
    session.learner.network.class_index(name)
    chosen = _rows_of_mine(session, rows)
    mine = tuple(replace(sample, label=name) if sample in chosen else sample for sample in session.game.mine)
    session.change(f"Relabel {counted(len(chosen))} as {name}", mine=mine)


def delete_from_mine(session: Session, rows: Sequence[int]) -> None:
    chosen = _rows_of_mine(session, rows)
    mine = tuple(sample for sample in session.game.mine if sample not in chosen)
    session.change(f"Delete {counted(len(chosen))} from Mine", mine=mine)


def export_mine(session: Session, folder: Path) -> None:
    """Write Mine as a folder of pictures that opens as a data set, or bring an earlier export up to date."""
    own, dataset = session.own, session.dataset
    session.prefer(export_key=session.preferences.export_key or new_key())
    collection = (session.preferences.export_key, dataset.name, dataset.source)
    removed = export_pictures(own, folder, collection) if own.picture else 0
    if not own.picture or not (len(own) or removed):
        raise GoodgameError("Mine has no pictures to export yet.")
    more = f", and removed {counted(removed)} that had been relabelled or deleted" if removed else ""
    session.log.add(f"Exported {counted(len(own))} to {folder}{more}")


def learn_class(session: Session, name: str, samples: Sequence[Sample]) -> Outcome:
    """Put these examples in Mine, add their class if it is new, and learn it from all its examples there."""
    if not session.dataset.train.task.has_classes:
        raise GoodgameError("The outputs are this table's columns. Edit the table to add one.")
    name, learner = name.strip(), about_to_learn(session.learner, session.dataset)
    if name not in learner.network.classes:
        learner = edits.add_class(learner, name)
    mine = with_added(session.game.mine, samples, name, session.dataset)
    own = belonging(mine, session.dataset)
    examples = [sample for sample in own if sample.label == name]
    if not examples and name in session.dataset.train.classes:
        return session.edit(f"Added class {name}, which training will teach", learner)
    if not examples:
        raise GoodgameError(f"Add at least one example of “{name}” first.")
    learner = learnt_from(session, learner, [name], own, mine)
    return session.edit(f"Learnt class {name} from {counted(len(examples))}", learner, mine=mine)


def learnt_from(
    session: Session, learner: Learner, names: Sequence[str], own: Sequence[Sample], mine: tuple[Sample, ...]
) -> Learner:
    """Learn those of `own` that are of these classes, and rehearse the others.

    `mine` is Mine with the new examples. They are kept even if the lesson is cancelled.
    """
    dataset = session.dataset
    examples = stack([sample for sample in own if sample.label in names], dataset)
    others = stack([sample for sample in own if sample.label not in names], dataset)
    learner = about_to_be_taught(learner, stack(own, dataset))
    generated = generated_for(dataset, learner.settings)
    try:
        learner = teaching.learn_class(learner, examples, dataset.train, others, generated, _watch(session))
    except LessonCancelledError:
        session.change("Added the lesson's examples to Mine", mine=mine)
        raise
    # Without the examples in the mix, the next run would train them away again.
    return edits.configure(learner, mine_share=learner.settings.mine_share or SHARE_FOR_NEW_CLASSES)


def _watch(session: Session) -> teaching.Watch | None:
    def report(done: int, total: int) -> None:
        session.activities.lesson = Activity("Teaching", done, total)
        try:
            session.activities.between_steps()
        finally:
            session.activities.lesson = None

    return report if session.network.layout.work >= SLOW_WORK else None


def trainable(samples: Sequence[Sample], name: str, dataset: Dataset) -> Samples:
    """These samples, labelled as one class. Blank samples and test samples are refused."""
    if not all(sample.fits(dataset) for sample in samples):
        raise GoodgameError("That sample belongs to another data set.")
    if any(sample.is_blank for sample in samples):
        raise GoodgameError("The input is blank. Draw something first.")
    stacked = stack([replace(sample, label=name) for sample in samples], dataset)
    refuse_test_samples(stacked, dataset)
    return stacked


def _targets(session: Session, sample: Sample, index: int) -> np.ndarray:
    """A row of the table is taught its own targets. Typed values are taught to switch on only this output."""
    if (known := sample.targets) is not None:
        return known[None]
    return one_hot(np.array([index]), len(session.learner.network.classes))


def with_added(mine: Sequence[Sample], samples: Sequence[Sample], name: str, dataset: Dataset) -> tuple[Sample, ...]:
    if not dataset.train.task.has_classes:
        raise GoodgameError("Mine is for data with classes. Edit the table to add a row.")
    if len(mine) + len(samples) > MAX_MINE:
        raise GoodgameError(f"Mine holds at most {MAX_MINE:,} samples. Open a larger collection as a data set.")
    trainable(samples, name, dataset)
    mark = mark_of(dataset)
    added = (Sample(sample.inputs, name, collected_for=mark) for sample in samples)
    return (*mine, *added)


def _rows_of_mine(session: Session, rows: Sequence[int]) -> set[Sample]:
    own = belonging(session.game.mine, session.dataset)
    if not rows or not all(0 <= row < len(own) for row in rows):
        raise GoodgameError("Select some of your samples first.")
    return {own[row] for row in rows}
