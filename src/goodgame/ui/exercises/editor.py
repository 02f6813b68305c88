"""Writing an exercise. The main window stays live behind it, to set up the start and to try the goals."""

from pathlib import Path
from typing import Self

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QPlainTextEdit, QWidget

from goodgame.engine.errors import GoodgameError
from goodgame.files.names import suggested_name
from goodgame.formats.native import GAME_SUFFIX
from goodgame.session.commands import exercises
from goodgame.session.exercises import goals
from goodgame.session.exercises.records import MAX_LINE, MAX_STEPS, MAX_TEXT, Exercise, ExerciseStep
from goodgame.session.experiments.definitions import Observation
from goodgame.ui import dialogs
from goodgame.ui.exercises.goal_form import GoalForm
from goodgame.ui.link import Link
from goodgame.ui.sheets.sheet import MARGINS, SheetDialog
from goodgame.ui.state.changes import Changes, Field
from goodgame.ui.widgets.basics import button, check_box, column, describe, label, row


class ExerciseEditor(SheetDialog):
    title = "Make an exercise"
    watches = (Field.DATASET, Field.SCORE, Field.SCORE_IS_CURRENT, Field.SHELF)
    interval = 0.5

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)  # closing it by mistake must not lose the text
        self.steps, self._saved_steps = [ExerciseStep()], [ExerciseStep()]
        self.name = QLineEdit(self, placeholderText="The exercise's title", maxLength=MAX_LINE)
        describe(self.name, "Title", "Students see it on their card, and in the name of the file that they hand in.")
        self.name.textChanged.connect(self._show_verdict)
        self.list = QListWidget(self)
        self.list.setMaximumWidth(210)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        describe(self.list, "Steps", "The steps, in the order in which students meet them.")
        self.list.currentRowChanged.connect(self._show_step)
        self.add = button(self, "Add", "Add a step after this one.", self._add)
        self.remove = button(self, "Remove", "Take this step out.", self._remove)
        self.up = button(self, "Up", "Move this step before the one above it.", self._move_up)
        self.text = QPlainTextEdit(self, placeholderText="What should the student do?", tabChangesFocus=True)
        self.text.setProperty("role", "field")
        describe(self.text, "Text", "What the student reads at this step.")
        self.text.textChanged.connect(self._take_step)
        self.goal, self.now = GoalForm(self, link), label(self, "", "small", wrap=True)
        self.goal.edited.connect(self._take_step)
        self.question = QLineEdit(self, placeholderText="A question to answer in writing, if any", maxLength=MAX_TEXT)
        describe(self.question, "Question", "The student's answer appears in the table of the class.")
        self.question.textEdited.connect(self._take_step)
        self.start, self.problem = label(self, "", "small", wrap=True), label(self, "", "problem", wrap=True)
        tip = "Hand out the networks on your shelf too. Leave this off if they are solutions."
        self.with_shelf = check_box(self, "Include my shelf", tip, lambda _: self._show_verdict())
        self.save = button(self, "Save…", "Save the exercise as one file, to hand out.", self._save, "primary")
        steps = column(label(self, "STEPS", "heading"), self.list, row(self.add, self.remove, self.up, spacing=4))
        headings = [label(self, each, "heading") for each in ("TEXT", "GOAL", "QUESTION")]
        step = column(headings[0], self.text, headings[1], self.goal, self.now, headings[2], self.question)
        foot = row(self.with_shelf, self.problem, self.save, spacing=14, grow=[1])
        body = row(steps, step, spacing=18, grow=[1])
        self.setLayout(column(self.name, body, self.start, foot, spacing=12, margins=MARGINS, grow=[1]))
        self.resize(760, 470)
        self._list_steps(0)

    @classmethod
    def open_over(cls, window: QWidget, link: Link) -> Self:
        """It comes back with its text. Unless some of that is unsaved, it shows the exercise that is open."""
        if closed := window.findChild(cls):
            closed.show()
        editor = super().open_over(window, link)
        work = link.snapshot.experiment.work if link.snapshot.experiment else None
        if work and editor.steps == editor._saved_steps:
            editor.steps, editor._saved_steps = list(work.exercise.steps), list(work.exercise.steps)
            editor.name.setText(work.exercise.title)
            editor._list_steps(0)
        return editor

    @property
    def exercise(self) -> Exercise:
        return Exercise(self.name.text().strip(), tuple(self.steps))

    def refresh(self, changes: Changes) -> None:
        if Field.DATASET in changes:  # its scores may be of another kind
            self._list_steps(self.list.currentRow())
        self._show_verdict()

    def _list_steps(self, chosen: int) -> None:
        self.list.clear()
        self.list.addItems([self._line(place) for place in range(len(self.steps))])
        self.list.setCurrentRow(chosen)

    def _line(self, place: int) -> str:
        step = self.steps[place]
        goal = goals.wording(step.goal, self.link.snapshot.dataset.train.task) if step.goal else ""
        return f"{place + 1}. {' '.join((step.text or goal or step.question)[:60].split())}"

    def _show_step(self, place: int) -> None:
        if place >= 0:
            step = self.steps[place]
            self.text.blockSignals(True)
            self.text.setPlainText(step.text)
            self.text.blockSignals(False)
            self.goal.show_goal(step.goal)
            self.question.setText(step.question)
            self._show_verdict()

    def _take_step(self) -> None:
        place = self.list.currentRow()
        self.steps[place] = ExerciseStep(self.text.toPlainText().strip(), self.goal.goal, self.question.text().strip())
        self.list.item(place).setText(self._line(place))
        self._show_verdict()

    def _show_verdict(self) -> None:
        snapshot, place = self.link.snapshot, self.list.currentRow()
        self.add.setEnabled(len(self.steps) < MAX_STEPS)
        self.remove.setEnabled(len(self.steps) > 1)
        self.up.setEnabled(place > 0)
        self.with_shelf.setVisible(bool(snapshot.shelf))
        self.start.setText(
            f"Students start from the game as you save it: {snapshot.network.layout} on {snapshot.dataset.name} "
            f"after {snapshot.progress.samples_seen:,} training samples, with your slots, Mine and the shown sample."
        )
        try:
            self.exercise.check(snapshot.dataset)
        except GoodgameError as error:
            self.problem.setText(str(error))
        else:
            self.problem.setText(self._mistyped())
        self.save.setEnabled(not self.problem.text())
        self.now.setText(self._measured(self.steps[place]))

    def _mistyped(self) -> str:
        """An accuracy of at most 1% was most likely typed as a share, such as 0.95 for 95%."""
        for number, step in enumerate(self.steps, start=1):
            if step.goal and 0 < step.goal.figure <= 0.01 and self.link.snapshot.dataset.train.task.has_right_answers:
                typed = 100 * step.goal.figure
                return f"Step {number}: {typed:g}% is too low for a goal. For {100 * typed:g}%, type {100 * typed:g}."
        return ""

    def _measured(self, step: ExerciseStep) -> str:
        """So that the teacher sees whether a goal can be met, and whether the start meets it already."""
        snapshot = self.link.snapshot
        if step.goal is None or snapshot.score is None or not snapshot.score_is_current:
            return ""
        try:
            step.goal.check(snapshot.dataset)
        except GoodgameError:
            return ""
        result = goals.measure(step.goal, Observation(snapshot, snapshot.score, (), {}))
        return f"The network on the stage {'already meets' if result.passed else 'does not meet'} it: {result.text}."

    def _add(self) -> None:
        self.steps.insert(place := self.list.currentRow() + 1, ExerciseStep())
        self._list_steps(place)
        self.text.setFocus()

    def _remove(self) -> None:
        del self.steps[place := self.list.currentRow()]
        self._list_steps(min(place, len(self.steps) - 1))

    def _move_up(self) -> None:
        place = self.list.currentRow()
        self.steps.insert(place - 1, self.steps.pop(place))
        self._list_steps(place - 1)

    def _save(self) -> None:
        def save(path: Path) -> None:
            self.link.send(exercises.save_exercise, self.exercise, self.with_shelf.isChecked(), path)
            self._saved_steps = list(self.steps)
            self.close()

        dialogs.choose_target(
            self, "Save the exercise", suggested_name(self.exercise.title), {GAME_SUFFIX: "Exercise"}, save
        )
