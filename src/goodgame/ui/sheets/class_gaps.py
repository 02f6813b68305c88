"""A bar for each class, towards whichever of two networks reads it better."""

from PySide6.QtCore import QEvent, QRectF
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from goodgame.ui import theme
from goodgame.ui.widgets.basics import describe, tooltip
from goodgame.ui.widgets.lettering import CENTRE, LEFT, RIGHT, rounded_box, write

PITCH = (15, 22)
FIGURE = 38


def side_colours() -> tuple[str, str]:
    """Of the first and the second network. Neither is the colour of right or wrong."""
    return theme.CLASS_COLOURS[0], theme.GOLD


class ClassGaps(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.accuracies: dict[str, tuple[float, float]] = {}
        describe(
            self, "Difference by class", "Each class's accuracy in per cent; its bar points to the better network."
        )

    def show_classes(self, accuracies: dict[str, tuple[float, float]]) -> None:
        self.accuracies = accuracies
        self.setMinimumHeight(len(accuracies) * PITCH[0])
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.accuracies:
            return
        widest = max(0.02, *(abs(first - second) for first, second in self.accuracies.values()))
        with QPainter(self) as painter:
            painter.setFont(theme.font(11))
            name_width = min(80, painter.fontMetrics().horizontalAdvance(max(self.accuracies, key=len)) + 14)
            reach, middle = (self.width() - name_width) / 2 - FIGURE, self.width() / 2
            for place, (name, (first, second)) in enumerate(self.accuracies.items()):
                area = QRectF(0, place * self._pitch(), self.width(), self._pitch())
                write(painter, area.adjusted(FIGURE + reach, 0, -FIGURE - reach, 0), name, CENTRE, theme.TEXT, 11)
                for value, other, side in ((first, second, LEFT), (second, first, RIGHT)):
                    write(painter, area, f"{100 * value:.1f}", side, theme.TEXT if value > other else theme.MUTED, 11)
                length = reach * abs(first - second) / widest
                left = middle + name_width / 2 if second > first else middle - name_width / 2 - length
                rounded_box(
                    painter, QRectF(left, area.center().y() - 4.5, length, 9), 2, side_colours()[second > first]
                )

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (place := event.y() // self._pitch()) < len(self.accuracies):
            name, (first, second) = list(self.accuracies.items())[place]
            QToolTip.showText(event.globalPos(), tooltip(f"Class {name}: {first:.2%} against {second:.2%}"), self)
            return True
        return super().event(event)

    def _pitch(self) -> int:
        return max(PITCH[0], min(PITCH[1], self.height() // max(1, len(self.accuracies))))
