"""Small tables of live numbers. They paint themselves, so a new number never lays the window out again."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.neurons import Terms
from goodgame.ui import theme
from goodgame.ui.widgets.arrows import arrow
from goodgame.ui.widgets.basics import describe
from goodgame.ui.widgets.lettering import RIGHT, figure, sign_colour, write

FACT_HEIGHT = 21
TERM_HEIGHT = 17
LISTED_TERMS = 5
WEIGHT_WIDTH, CONTRIBUTION_WIDTH, CELL_GAP = 44, 48, 4


class Facts(QWidget):
    """Names on the left, values on the right."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.facts: dict[str, str] = {}

    def show_facts(self, facts: dict[str, str]) -> None:
        if facts != self.facts:
            self.facts = facts
            self.setFixedHeight(FACT_HEIGHT * len(facts))
            self.setAccessibleName("; ".join(f"{name}: {value}" for name, value in facts.items()))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            for place, (name, value) in enumerate(self.facts.items()):
                line = QRectF(0, place * FACT_HEIGHT, self.width(), FACT_HEIGHT)
                write(painter, line.adjusted(write(painter, line, name) + 8, 0, 0, 0), value, RIGHT, theme.TEXT)


class Sum(QWidget):
    """A neuron's sum as on paper: its largest terms, the rest in one line, the bias and the total."""

    chosen = Signal(int)
    """The source whose weight was picked."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.sources: list[int] = []
        self.lines: list[tuple[str, str, str, float]] = []
        """(name, input, weight, contribution). The last one is the total."""
        self._marked: int | None = None
        self._sign = 1
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        describe(self, "Sum", "Input × weight, the largest first. Click a line, or press Down, to inspect its weight.")

    def show_terms(
        self, terms: Terms, name_of: Callable[[int], str], marked: int | None, is_error: bool = False
    ) -> None:
        """A positive error has the negative colour, since it asks for less."""
        self._sign = -1 if is_error else 1
        order, contributions = terms.order, terms.contributions
        self.sources, self._marked, rest = order[:LISTED_TERMS].tolist(), marked, order[LISTED_TERMS:]
        self.lines = [
            (name_of(each), figure(terms.inputs[each]), figure(terms.weights[each]), float(contributions[each]))
            for each in self.sources
        ]
        self.lines += [(f"{len(rest):,} smaller", "", "", float(contributions[rest].sum()))] if len(rest) else []
        self.lines += [] if terms.bias is None else [("bias", "", "", terms.bias)]
        self.lines.append(("Sum" if self.lines else "Every term is zero", "", "", terms.total))
        most = min(len(terms.inputs), LISTED_TERMS + 1) + (terms.bias is not None) + 1
        self.setFixedHeight(most * TERM_HEIGHT + 2)  # room for all that there could be, so that nothing below jumps
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        width = self.width()
        with QPainter(self) as painter:
            for place, (name, value, weight, contribution) in enumerate(self.lines):
                top, is_total = place * TERM_HEIGHT, place == len(self.lines) - 1
                if is_total and place:
                    painter.fillRect(0, top + 1, width, 1, QColor(theme.BORDER))
                    top += 2
                elif self.sources[place : place + 1] == [self._marked]:
                    painter.fillRect(0, top, width, TERM_HEIGHT, QColor(theme.CONTROL))
                colour = theme.TEXT if is_total or (self.hasFocus() and value) else theme.MUTED
                line = QRectF(0, top, width, TERM_HEIGHT)
                sign = sign_colour(self._sign * contribution)
                cells = [(figure(contribution, signed=True), CONTRIBUTION_WIDTH, sign)]
                if value:
                    cells += [(weight, WEIGHT_WIDTH, theme.TEXT), ("×", 0, theme.FAINT), (value, 0, theme.TEXT)]
                for text, least, ink in cells:  # from the right, so that a long number pushes the others aside
                    taken = write(painter, line, text, RIGHT, ink, 11, is_total)
                    line.setRight(line.right() - max(taken, least) - CELL_GAP)
                write(painter, line, name, colour=colour, pixels=11)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose(int(event.position().y()) // TERM_HEIGHT)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        place = self.sources.index(self._marked) if self._marked in self.sources else -1
        if down := arrow(event)[0]:
            self._choose(place + down)

    def _choose(self, place: int) -> None:
        if 0 <= place < len(self.sources):
            self.chosen.emit(self.sources[place])
