"""Export a figure: a preview, the choice of its size and theme, and the ways to take it away."""

from collections.abc import Iterable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRectF
from PySide6.QtGui import QGuiApplication, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from goodgame.engine.errors import GoodgameError
from goodgame.session.figures import drawing
from goodgame.session.figures.views import (
    MOVING,
    SIDES,
    USUAL_ANIMATED_SIZE,
    USUAL_SIZE,
    FigureFormat,
    Look,
    Subject,
    View,
)
from goodgame.session.state import NoteKind
from goodgame.ui import dialogs, theme
from goodgame.ui.exporting import Errand, RunRecorder, save_figure
from goodgame.ui.link import Link
from goodgame.ui.palettes import palette_for
from goodgame.ui.sheets.sheet import MARGINS, SheetDialog
from goodgame.ui.widgets.basics import STRETCH, Entries, Segments, button, column, describe, label, row
from goodgame.ui.widgets.images import fitted
from goodgame.ui.widgets.lettering import CENTRE, write

STILLS = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF document"}
ANIMATIONS = {".gif": "Animated GIF", ".webp": "Animated WebP"}
NAMES = {
    View.CONFUSION: "Confusion matrix",
    View.LAYERS: "Health of the layers",
    View.SIZE: "Score by size",
}


class FigurePreview(QWidget):
    shown: QImage | str = ""
    """Or why there is none."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if isinstance(self.shown, str):
                write(painter, QRectF(self.rect()), self.shown, CENTRE)
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(fitted(self.shown, QRectF(self.rect())), self.shown)


class FigureSheet(SheetDialog):
    title = "Export a figure"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self._subject = link.subject(View.STAGE)
        self._asked: tuple[Subject, Look] | None = None
        self._is_drawing = False
        self.preview = FigurePreview(self)
        self.preview.setMinimumSize(320, 180)
        self.theme = Segments(self, "Theme", "The figure's background.", {"light": "Light", "dark": "Dark"})
        self.theme.chosen.connect(self._draw)
        self.sides = [QSpinBox(self, minimum=SIDES[0], maximum=SIDES[1]) for _ in range(2)]
        for side, name, usual in zip(self.sides, ("Width", "Height"), USUAL_SIZE, strict=True):
            side.setValue(usual)
            side.valueChanged.connect(self._draw)
            describe(side, name, f"The figure's {name.lower()} in pixels.")
        self.heading = QLineEdit(self, placeholderText="Your own title")
        self.heading.textChanged.connect(self._draw)
        describe(self.heading, "Title", "Replaces the figure's title.")
        self.copy = button(self, "Copy", "Put the figure on the clipboard.", self._copy)
        self.record = button(self, "Record…", "Save it as an animated GIF or WebP.", partial(self._ask, ANIMATIONS))
        self.save = button(self, "Save…", "Save it as PNG, SVG or PDF.", partial(self._ask, STILLS), "primary")
        size = (self.sides[0], label(self, "×", "muted"), self.sides[1], label(self, "pixels", "muted"))
        choices = row(self.theme, 8, *size, 8, self.heading, grow=[7])
        buttons = row(STRETCH, self.record, self.copy, self.save)
        self.setLayout(column(self.preview, choices, buttons, spacing=10, margins=MARGINS, grow=[0]))
        self.resize(760, 540)

    @property
    def look(self) -> Look:
        """At the usual size, an animation has its own, which is smaller."""
        size, in_window = (self.sides[0].value(), self.sides[1].value()), theme.palette
        blue_and_orange = in_window is palette_for(in_window.is_dark, blue_and_orange=True)
        title = self.heading.text().strip() or None
        return Look(None if size == USUAL_SIZE else size, self.theme.value == "dark", blue_and_orange, title)

    def show_subject(self, subject: Subject) -> None:
        self._subject = subject
        self.record.setVisible(subject.view in MOVING)
        for each in (self.copy, self.save):
            each.setVisible(subject.view is not View.RUN)
        if subject.view is View.RUN and self.look.size is None:
            for side, usual in zip(self.sides, USUAL_ANIMATED_SIZE, strict=True):
                side.setValue(usual)
        self._show("Drawing…")
        self._draw()

    def _draw(self) -> None:
        """One drawing at a time. A change made meanwhile is drawn after it."""
        if self._asked != (self._subject, self.look):
            self.copy.setEnabled(False)
            if not self._is_drawing:
                self._asked, self._is_drawing = (self._subject, self.look), True
                Errand(self, partial(_preview, *self._asked), self._take)

    def _take(self, done: Future[QImage | str]) -> None:
        self._is_drawing = False
        if self._asked and self._asked[0] is self._subject:
            self._show(done.result())
        self._draw()

    def _show(self, shown: QImage | str) -> None:
        self.preview.shown = shown
        self.preview.setAccessibleName(shown if isinstance(shown, str) else "Preview")
        self.preview.update()
        self.copy.setEnabled(isinstance(shown, QImage))

    def _copy(self) -> None:
        if isinstance(self.preview.shown, QImage):
            QGuiApplication.clipboard().setImage(self.preview.shown)
            self.link.said.emit("Copied the figure. Paste it into a slide.", NoteKind.INFO)
            self.close()

    def _ask(self, kinds: dict[str, str]) -> None:
        dialogs.choose_target(self, self.title, self._subject.view, kinds, self._save)

    def _save(self, path: Path) -> None:
        try:
            kind = drawing.check_target(self._subject.view, self.look, path)
        except GoodgameError as error:
            self.link.said.emit(str(error), NoteKind.ALERT)
            return
        start = RunRecorder if self._subject.view is View.RUN and kind.is_animated else save_figure
        start(self.link, self._subject, self.look, path)
        self.close()


def open_figure(parent: QWidget, link: Link, subject: Subject) -> FigureSheet:
    (sheet := FigureSheet.open_over(parent.window(), link)).show_subject(subject)
    return sheet


def figure_entries(parent: QWidget, link: Link, subjects: Iterable[Subject]) -> Entries:
    """For a menu. Views that do not suit the data are left out."""
    return {
        f"{NAMES.get(each.view, each.view.capitalize())} as a figure…": partial(open_figure, parent, link, each)
        for each in subjects
        if each.view.suits(each.dataset)
    }


def _preview(subject: Subject, look: Look) -> QImage | str:
    try:
        return QImage.fromData(drawing.draw(subject, look, FigureFormat.PNG))
    except GoodgameError as error:
        return str(error)
