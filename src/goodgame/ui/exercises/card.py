"""The student's card: one step of an exercise at a time, and then a page for handing in."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from goodgame.files.names import suggested_name
from goodgame.formats.native import GAME_SUFFIX
from goodgame.session.commands import exercises, experiments
from goodgame.session.exercises.goals import step_of, wording
from goodgame.session.exercises.records import MAX_LINE, MAX_TEXT, Work
from goodgame.ui import dialogs
from goodgame.ui.link import Link
from goodgame.ui.panels.step_card import StepCard
from goodgame.ui.state.changes import Changes, Field
from goodgame.ui.widgets.basics import button, describe, label, show_text, tooltip

ANSWER_HEIGHT = 58


class ExerciseCard(StepCard):
    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.work: Work | None = None
        self.back = button(self, "‹", "Go to the step before.", partial(self._turn, -1))
        self.next = button(self, "›", "Go to the next step. You can come back to any step.", partial(self._turn, 1))
        self.back.setAccessibleName("Back")
        self.next.setAccessibleName("Next")
        self.go.clicked.connect(lambda: link.send(experiments.do_step))
        self.question = label(self, wrap=True)
        self.answer = QPlainTextEdit(self, placeholderText="Your answer", tabChangesFocus=True)
        self.answer.setProperty("role", "field")
        self.answer.setFixedHeight(ANSWER_HEIGHT)
        describe(self.answer, "Answer", "Your answer. It is kept as you type.")
        self.answer.textChanged.connect(self._send_answer)
        self.student = QLineEdit(self, placeholderText="Your name", maxLength=MAX_LINE)
        describe(self.student, "Your name", "The name under which your teacher will see this work.")
        self.student.textEdited.connect(link.bound(exercises.sign))
        tip = "Save one file with your answers and your networks, to give to your teacher."
        self.hand_in = button(self, "Save to hand in…", tip, self._hand_in, "primary")
        self.lay_out(
            [self.back, self.next],
            [self.task, self.awaited, self.result],
            [self.question, self.answer, self.student, self.hand_in],
        )
        self.setAccessibleName("Exercise")
        link.changed.connect(self._follow)
        self._follow({Field.EXPERIMENT})

    def _follow(self, changes: Changes) -> None:
        if not changes & {Field.EXPERIMENT, Field.TRAINING}:
            return
        progress, old = self.link.snapshot.experiment, self.work
        self.work = work = progress.work if progress else None
        self.setVisible(work is not None)
        if progress is None or work is None:
            return
        is_last = work.place == len(work.attempts)
        self.place.setText("HAND IN" if is_last else f"STEP {work.place + 1} OF {len(work.attempts)}")
        self.title.setText(work.exercise.title)
        self.title.setToolTip(tooltip(work.exercise.title))
        self.back.setEnabled(work.place > 0)
        self.next.setEnabled(not is_last)
        self.student.setVisible(is_last)
        self.hand_in.setVisible(is_last)
        self.hand_in.setEnabled(bool(work.student.strip()))
        # While commands are on their way, the fields are ahead of the snapshot, and must keep what was typed.
        if old is None or old.place != work.place or not self.link.waiting:
            self._fill_in(work.student, "" if is_last else work.attempts[work.place].answer)
        if is_last:
            self._show_summary(work)
        else:
            self._show_step(work, progress.awaited)
        self.fit()

    def _show_step(self, work: Work, measured: str) -> None:
        snapshot, step, met = self.link.snapshot, work.exercise.steps[work.place], work.attempts[work.place].result
        goal = wording(step.goal, snapshot.dataset.train.task) if step.goal else ""
        now = "measuring once the run ends or pauses" if snapshot.training else measured
        show_text(self.task, step.text)
        show_text(self.awaited, f"Goal: {goal}.\nNow: {now}" if goal and not met else "")
        show_text(self.result, f"Goal met: {goal}.\nYours: {met}" if met else "")
        show_text(self.question, step.question)
        self.answer.setVisible(bool(step.question))
        self.go.setText(text := step_of(step).button)
        describe(self.go, text, "Put the drawing that the goal is about on the stage.")
        self.go.setVisible(bool(text))

    def _show_summary(self, work: Work) -> None:
        steps = list(enumerate(zip(work.exercise.steps, work.attempts, strict=True), start=1))
        goals = {number: attempt.result for number, (step, attempt) in steps if step.goal}
        answers = {number: attempt.answer.strip() for number, (step, attempt) in steps if step.question}
        counts = [
            f"{what}: {sum(map(bool, each.values()))} of {len(each)}."
            for what, each in (("Goals met", goals), ("Questions answered", answers))
            if each
        ]
        still_open = sorted({number for each in (goals, answers) for number, done in each.items() if not done})
        show_text(self.task, "\n".join(counts))
        show_text(self.awaited, f"Still open: step {', '.join(map(str, still_open))}." if still_open else "")
        show_text(self.result, "" if still_open else "Everything is done.")
        show_text(self.question, "Save one file for your teacher.")
        self.answer.hide()
        self.go.hide()

    def _fill_in(self, student: str, answer: str) -> None:
        if student != self.student.text():
            self.student.setText(student)
        if answer != self.answer.toPlainText():
            self.answer.blockSignals(True)
            self.answer.setPlainText(answer)
            self.answer.blockSignals(False)

    def _send_answer(self) -> None:
        if len(text := self.answer.toPlainText()) > MAX_TEXT:
            self.link.refuse(f"An answer holds up to {MAX_TEXT:,} characters. The rest is not kept.")
        if self.work:
            self.link.send(exercises.answer, self.work.place, text)

    def _turn(self, pages: int) -> None:
        for field in (self.answer, self.student):
            field.clearFocus()  # or a field that is hidden would pass the focus to a button, which Space would press
        if self.work:
            self.link.send(exercises.turn_to, self.work.place + pages)

    def _hand_in(self) -> None:
        if self.work:
            name = suggested_name(f"{self.work.exercise.title} - {self.work.student.strip()}")
            kinds = {GAME_SUFFIX: "Work to hand in"}
            dialogs.choose_target(self, "Save to hand in", name, kinds, self.link.bound(exercises.hand_in))
