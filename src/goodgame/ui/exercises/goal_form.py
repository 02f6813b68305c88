"""Choosing a goal from the list, and filling in its numbers."""

from PySide6.QtCore import QLocale, QRectF, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QValidator
from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QSpinBox, QWidget

from goodgame.engine.arrays import Floats, Pixels
from goodgame.engine.edits import MAX_NAME_LENGTH
from goodgame.engine.layout import MAX_PARAMETERS
from goodgame.engine.tasks import Task
from goodgame.session.exercises.goals import CHOICES, UNITS
from goodgame.session.exercises.records import FOR_CLASSES, WITH_COUNT, WITH_LABEL, Goal, GoalKind
from goodgame.ui.link import Link
from goodgame.ui.widgets.basics import STRETCH, Choice, button, column, describe, label, row
from goodgame.ui.widgets.images import paint_sample

USUAL_FIGURE = 0.9
USUAL_COUNTS = {GoalKind.PARAMETERS: 6_000, GoalKind.NEURONS: 10, GoalKind.LAYERS: 5}


class ScoreField(QDoubleSpinBox):
    """An accuracy in per cent, or an R².

    It accepts up to 100 for both. A lower limit would silently drop digits, whereas the editor says what is wrong.
    """

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, maximum=100)
        self._perfect = 100
        self.setLocale(QLocale.c())
        describe(self, "Score", "The least score on the test set: an accuracy such as 95%, or an R² such as 0.95.")

    @property
    def figure(self) -> float:
        return round(self.value() / self._perfect, 6)

    def show_figure(self, figure: float, task: Task) -> None:
        in_percent = task.has_right_answers
        self._perfect = 100 if in_percent else 1
        self.setSuffix("%" if in_percent else "")
        self.setDecimals(2 if in_percent else 3)
        self.setSingleStep(self._perfect / 100)
        self.setValue(self._perfect * figure)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        return super().validate(text.replace(",", "."), position)  # a comma is a decimal point too


class GoalForm(QWidget):
    edited = Signal()

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent)
        self._link = link
        self.kind = Choice(self, "Goal", "What the student's network must do. goodgame measures it.")
        self.kind.chosen.connect(self._choose)
        self.figure = ScoreField(self)
        self.count = QSpinBox(self, maximum=MAX_PARAMETERS)
        describe(self.count, "Limit", "The limit on the size of the network.")
        for field in (self.figure, self.count):
            field.valueChanged.connect(self.edited)
        self.name = QLineEdit(self, placeholderText="class", maxLength=MAX_NAME_LENGTH)
        self.name.setFixedWidth(70)
        describe(self.name, "Class", "The name of the class, such as 7.")
        self.name.textEdited.connect(self.edited)
        self.drawing = Thumbnail(self, link)
        self.take = button(self, "Take from the stage", "Use the sample that is on the stage now.", self._take)
        self._words = {each: label(self, "", "muted") for each in ("figure", "count", "unit", "name")}
        words = self._words
        fields = (words["figure"], self.figure, words["count"], self.count, words["unit"], words["name"], self.name)
        self.setLayout(column(self.kind, row(*fields, self.drawing, self.take, STRETCH)))

    @property
    def goal(self) -> Goal | None:
        if not self.kind.value:
            return None
        kind = GoalKind(self.kind.value)
        return Goal(
            kind,
            self.figure.figure,
            self.count.value() if kind in WITH_COUNT else 0,
            " ".join(self.name.text().split()) if kind in WITH_LABEL else "",
            self.drawing.inputs if kind is GoalKind.READING else None,
        )

    def show_goal(self, goal: Goal | None) -> None:
        self.blockSignals(True)
        task = self._link.snapshot.dataset.train.task
        offered = {kind.value: text for kind, text in CHOICES.items() if task.has_classes or kind not in FOR_CLASSES}
        self.kind.set_options({"": "No goal", **offered})
        self.kind.set_value(goal.kind if goal else "")
        self.figure.show_figure(goal.figure if goal else USUAL_FIGURE, task)
        self.count.setValue(min(goal.count, MAX_PARAMETERS) if goal else 0)
        self.name.setText(goal.label if goal else "")
        self.drawing.show_inputs(goal.inputs if goal else None)
        self.blockSignals(False)
        self._show_fields()

    def _choose(self, value: str) -> None:
        if value in USUAL_COUNTS:
            self.count.setValue(USUAL_COUNTS[GoalKind(value)])
        if value == GoalKind.READING and self.drawing.inputs is None:
            self._take()
        self._show_fields()
        self.edited.emit()

    def _take(self) -> None:
        self.drawing.show_inputs(self._link.shown.sample.inputs)
        self.edited.emit()

    def _show_fields(self) -> None:
        kind = GoalKind(self.kind.value) if self.kind.value else None
        is_reading, words = kind is GoalKind.READING, self._words
        reach = "Reach" if self._link.snapshot.dataset.train.task.has_right_answers else "Reach R²"
        words["figure"].setText("Keep" if is_reading else reach)
        words["count"].setText("with at least" if kind is GoalKind.LAYERS else "with at most")
        words["unit"].setText(f"{UNITS[kind]}s" if kind in UNITS else "")
        words["name"].setText("and answer" if is_reading else "on the class")
        for is_needed, widgets in (
            (kind is not None, (words["figure"], self.figure)),
            (kind in WITH_COUNT, (words["count"], self.count, words["unit"])),
            (kind in WITH_LABEL, (words["name"], self.name)),
            (is_reading, (self.drawing, self.take)),
        ):
            for widget in widgets:
                widget.setVisible(is_needed)


class Thumbnail(QWidget):
    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent)
        self._link = link
        self.inputs: Pixels | Floats | None = None
        self.setFixedSize(44, 44)
        self.setAccessibleName("The goal's drawing")

    def show_inputs(self, inputs: Pixels | Floats | None) -> None:
        self.inputs = inputs
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.inputs is not None:
            with QPainter(self) as painter:
                paint_sample(painter, QRectF(self.rect()), self.inputs, self._link.snapshot.dataset.train.picture)
