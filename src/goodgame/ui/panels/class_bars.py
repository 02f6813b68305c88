"""Test accuracy class by class. The bars also choose which classes training sees."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from goodgame.session.commands import playing
from goodgame.session.commands.playing import ClassTraining
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import CTRL, describe
from goodgame.ui.widgets.hint import Hint
from goodgame.ui.widgets.lettering import LEFT, RIGHT, rounded_box, write

HINT = Hint("Class bar", "left-click trains on it", "right-click leaves it out", "Shift boosts it", f"{CTRL}: it alone")
HEADING = 20
FOOT = 20
ROW_RANGE = (12, 23)


class ClassBars(Panel):
    watches = (Field.SCORE, Field.SETTINGS, Field.DATASET, Local.PALETTE)
    interval = 0.2

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        describe(self, "Class accuracy", "The share of each class's samples that is right; gold is the weakest.")

    def refresh(self, changes: Changes) -> None:
        self.setMinimumHeight(HEADING + len(self._classes()) * ROW_RANGE[0])
        self.setStatusTip(str(HINT) if self._classes() else "")
        self.update()

    def row_area(self, index: int) -> QRectF:
        pitch = min(ROW_RANGE[1], (self.height() - HEADING) // max(1, len(self._classes())))
        pitch = min(pitch, max(16, (self.height() - HEADING - FOOT) // max(1, len(self._classes()))))
        return QRectF(0, HEADING + index * pitch, self.width(), pitch)

    def paintEvent(self, event: QPaintEvent) -> None:
        snapshot, classes = self.link.snapshot, self._classes()
        if not classes:
            return
        accuracies = snapshot.score.class_accuracy if snapshot.score else {}
        trained = {name: value for name, value in accuracies.items() if name not in snapshot.settings.left_out}
        weakest = min(trained, key=trained.__getitem__, default=None)
        heading = "TRAINING ACCURACY BY CLASS" if snapshot.dataset.test is None else "TEST ACCURACY BY CLASS"
        with QPainter(self) as painter:
            write(painter, QRectF(0, 0, self.width(), HEADING - 4), heading, pixels=11, bold=True)
            name_width = min(80, painter.fontMetrics().horizontalAdvance(max(classes, key=len)) + 12)
            for index, name in enumerate(classes):
                self._paint_row(painter, self.row_area(index), name, name_width, accuracies.get(name), name == weakest)
            foot = self.row_area(len(classes))
            if foot.top() + FOOT <= self.height():
                write(
                    painter, QRectF(0, foot.top() + 3, self.width(), FOOT - 3), self._footnote(list(trained)), pixels=11
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        modifiers = event.modifiers()
        for index, name in enumerate(self._classes()):
            if self.row_area(index).contains(event.position()):
                how = ClassTraining.LEFT_OUT if event.button() == Qt.MouseButton.RightButton else ClassTraining.USUAL
                how = ClassTraining.BOOSTED if modifiers & Qt.KeyboardModifier.ShiftModifier else how
                how = ClassTraining.ALONE if modifiers & Qt.KeyboardModifier.ControlModifier else how
                self.link.send(playing.set_class_training, name, how)
                return

    def _classes(self) -> tuple[str, ...]:
        dataset = self.link.snapshot.dataset
        return self.link.snapshot.network.classes if dataset.labelled and dataset.train.task.has_classes else ()

    def _footnote(self, trained: list[str]) -> str:
        snapshot = self.link.snapshot
        if snapshot.score and snapshot.settings.left_out and trained:
            return f"On the trained classes alone: {snapshot.score.accuracy_on(trained):.2%}"
        return "Right-click a class to leave it out"

    def _paint_row(
        self, painter: QPainter, area: QRectF, name: str, name_width: int, accuracy: float | None, is_weakest: bool
    ) -> None:
        settings = self.link.snapshot.settings
        is_out, tall = name in settings.left_out, min(12, area.height() - 4)
        size = 12 if area.height() > 14 else 11
        name_area = QRectF(0, area.top(), name_width - 4, area.height())
        write(painter, name_area, name, LEFT, theme.FAINT if is_out else theme.TEXT, size, bold=True)
        text = "–" if accuracy is None else f"{100 * accuracy:.1f}"
        write(painter, area, text, RIGHT, theme.FAINT if is_out else theme.MUTED, size)
        bar = QRectF(name_width, area.center().y() - tall / 2, area.width() - name_width - 42, tall)
        fill = theme.RAISED if is_out else theme.GOLD_FILL if is_weakest else theme.palette.accent
        rounded_box(painter, bar, 3, theme.BACKGROUND)
        rounded_box(painter, bar.adjusted(0, 0, -bar.width() * (1 - (accuracy or 0)), 0), 3, fill)
        tags = {"left out": is_out, "boosted": name in settings.boosted, "no test samples": accuracy is None}
        tag = next((tag for tag, applies in tags.items() if applies), "")
        if tag and self.link.snapshot.score:
            colour = theme.ink_on(QColor(fill)) if not is_out and (accuracy or 0) > 0.35 else theme.MUTED
            write(painter, bar.adjusted(5, -3, 0, 3), tag, LEFT, colour, 9, bold=True)
