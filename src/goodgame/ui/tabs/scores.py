"""The scoreboard: the best test accuracy in each weight class, and the mark to beat."""

import re
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from goodgame.engine.analysis.tabular import Table
from goodgame.session.commands import shelf
from goodgame.session.scoreboard import WEIGHT_CLASSES, WeightClass, holder
from goodgame.session.state import MNIST, Kept
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.widgets.basics import STRETCH, Readout, button, column, describe, label, menu_text, row
from goodgame.ui.widgets.lettering import fitting


def margin(kept: Kept, weight_class: WeightClass) -> float:
    """Points above the 2020 mark, to the hundredth in which that was published."""
    return round(100 * ((kept.figure or 0) - weight_class.mark), 2)


def _on_two_lines(text: str, metrics: QFontMetrics, width: int) -> str:
    """A text that is too wide breaks after a hyphen or a comma. Only its second line may be cut short."""
    if metrics.horizontalAdvance(text) <= width:
        return text
    breaks = [found.end() for found in re.finditer("-|, ", text)]
    at = max((each for each in breaks if metrics.horizontalAdvance(text[:each]) <= width), default=0)
    return f"{text[:at]}\n{metrics.elidedText(text[at:], Qt.TextElideMode.ElideMiddle, width)}".lstrip()


class Card(QFrame):
    def __init__(self, parent: QWidget, link: Link, weight_class: WeightClass) -> None:
        super().__init__(parent)
        self._link, self.weight_class = link, weight_class
        self._holders: dict[bool, Kept | None] = {}
        self._standing: tuple[str, ...] = ("",)
        """The distance to the mark, in words and in brief."""
        self._standing_colour = theme.MUTED
        self.setProperty("role", "record")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        limit = "Any size" if weight_class is WEIGHT_CLASSES[-1] else f"{weight_class.label} parameters"
        self.score, self.standing, self.mark = Readout(self, 22, bold=True), Readout(self, right=True), Readout(self)
        self.own, self.imported = (button(self, "", "", partial(self._switch, each), "quiet") for each in (False, True))
        describe(self.score, f"Your best: {limit}", "Your best accuracy on MNIST's 10,000 test digits.")
        tip = f"The best that goodgame's 2020 author published within this limit, with {weight_class.mark_shape}."
        describe(self.mark, "The mark to beat", tip)
        self.heading, top = label(self, limit.upper(), "heading"), row(self.score, self.standing, spacing=0)
        self._headings = (limit.upper(), limit.removesuffix(" parameters").upper())
        self.score.setFixedWidth(90)
        lines = (STRETCH, self.heading, top, self.own, self.mark, self.imported, STRETCH)
        self.setLayout(column(*lines, spacing=3, margins=(12, 4, 10, 4)))

    def show_records(self, records: Sequence[Kept]) -> None:
        self._holders = {imported: holder(records, self.weight_class, imported) for imported in (False, True)}
        own = self._holders[False]
        ahead = margin(own, self.weight_class) if own else 0
        colour = theme.FAINT if own is None else theme.palette.positive if ahead > 0 else theme.TEXT
        self.score.set_text(f"{own.figure:.2%}" if own else "–", colour)
        gap = f"{ahead:.2f} ahead" if ahead > 0 else f"{-ahead:.2f} to go" if ahead else "level"
        self._standing = (gap, f"{ahead:+.2f}".replace("-", "−"), "") if own else ("",)
        self._standing_colour = theme.palette.positive if ahead > 0 else theme.MUTED
        self._fit_texts()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_texts()

    def _fit_texts(self) -> None:
        own, imported = self._holders.get(False), self._holders.get(True)
        room, mark = QRectF(0, 0, self.width() - 26, 1), f"To beat: {self.weight_class.mark:.2%}"
        full, brief = self._headings
        self.heading.setText(full if self.heading.fontMetrics().horizontalAdvance(full) <= room.width() else brief)
        self.mark.set_text(fitting(room, 12, f"{mark} (2020)", mark))
        room.setLeft(self.score.width())
        self.standing.set_text(fitting(room, 12, *self._standing), self._standing_colour)
        self._name(self.own, own, str(own.learner.network.layout) if own else f"Try {self.weight_class.mark_shape}")
        text = f"Imported: {imported.figure:.2%}, {imported.learner.network.layout}" if imported else ""
        self._name(self.imported, imported, text)

    def _name(self, link: QPushButton, kept: Kept | None, text: str) -> None:
        text = _on_two_lines(f"{text}  ›" if kept else text, link.fontMetrics(), self.width() - 26)
        link.setText(menu_text(text))
        link.setEnabled(kept is not None)
        link.setCursor(Qt.CursorShape.PointingHandCursor if kept else Qt.CursorShape.ArrowCursor)
        if kept:
            layout, origin = kept.learner.network.layout, " It was trained elsewhere." * kept.learner.imported
            tip = f"Put this network on the stage: {layout}, with {layout.count:,} parameters.{origin}"
            describe(link, f"Switch to {kept.name}", tip)
        else:
            describe(link, "No record yet", "")

    def _switch(self, imported: bool) -> None:
        if kept := self._holders[imported]:
            self._link.send(shelf.switch_to, kept.key)


class ScoresPanel(Panel):
    watches = (Field.RECORDS, Field.DATA, Local.PALETTE)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.cards = [Card(self, link, each) for each in WEIGHT_CLASSES]
        self.setLayout(row(*self.cards, spacing=10, margins=(0, 0, 0, 4)))

    def refresh(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        for card in self.cards:
            card.show_records(snapshot.records)
        own = [(holder(snapshot.records, each, imported=False), each) for each in WEIGHT_CLASSES]
        beaten = sum(margin(kept, each) > 0 for kept, each in own if kept)
        if snapshot.data != MNIST:
            self.summarised.emit("Records are set on MNIST only")
        elif any(kept for kept, _ in own):
            self.summarised.emit(f"You beat the 2020 game's author in {beaten} of {len(own)} sizes")
        else:
            self.summarised.emit("Press Train to set your first record")

    def table(self) -> Table:
        rows: list[tuple[object, ...]] = []
        for each in WEIGHT_CLASSES:
            rows.append((each.label, "2020", each.mark_shape, each.mark))
            for whose, imported in (("yours", False), ("imported", True)):
                if kept := holder(self.link.snapshot.records, each, imported):
                    rows.append((each.label, whose, str(kept.learner.network.layout), kept.figure))
        return ("weight class", "whose", "shape", "test accuracy"), rows
