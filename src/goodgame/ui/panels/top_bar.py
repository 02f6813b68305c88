"""The bar under the menus: the main buttons, the shape, the pace and the score."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from goodgame.engine.errors import GoodgameError
from goodgame.engine.layout import Layout
from goodgame.engine.shapes import parse_shape
from goodgame.session.commands import surgery
from goodgame.session.keys import ActionKey
from goodgame.session.process.delta import Field
from goodgame.session.state import FLAT_OUT
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.state.changes import Change, Changes
from goodgame.ui.widgets.basics import Readout, button, column, describe, row
from goodgame.ui.widgets.slider import Scale, Slider, ValueField, round_stops

BUTTONS = (ActionKey.TRAIN, ActionKey.STEP, ActionKey.TEST, ActionKey.RESET, ActionKey.UNDO, ActionKey.REDO)
PACE = Scale(
    (*(stop for stop in round_stops(1, 100_000) if stop.is_integer()), FLAT_OUT),
    lambda pace: "1 sample/s" if pace == 1 else f"{pace:,.0f} samples/s",
    "flat out",
    whole=True,
)


class TopBar(Panel):
    watches = (
        Field.NETWORK,
        Change.SCORES,
        Field.TRAINING,
        Field.TESTING,
        Field.RUN,
        Field.PREFERENCES,
        Change.PALETTE,
        Field.HISTORY_POSITION,
    )
    interval = 0.1
    action_wanted = Signal(str)

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.buttons = {
            key: button(
                self, key.title(), "", partial(self.action_wanted.emit, key), "primary" * (key is ActionKey.TRAIN)
            )
            for key in BUTTONS
        }
        self.buttons[ActionKey.TRAIN].setFixedWidth(100)
        self._icons = {True: _symbol(pause=True), False: _symbol(pause=False)}
        self.shape = ValueField(self, role="")
        self.shape.setMinimumWidth(150)
        self.shape.setMaximumWidth(260)
        describe(
            self.shape, "Shape", "The size of each layer. Type another and press Enter; the weights that fit are kept."
        )
        self.shape.typed.connect(link.bound(surgery.reshape))
        self.shape.textChanged.connect(self._count)
        self.count = Readout(self)
        self.count.setFixedWidth(138)
        self.pace = Slider(self, "Pace", "How many samples go by in a second. It never changes the result.", PACE)
        self.pace.setFixedWidth(190)
        self.pace.chosen.connect(lambda pace: link.prefer(pace=min(pace, 10**9)))
        self.pace.field.refused.connect(link.refuse)
        self.score_name, self.score_detail = Readout(self, right=True), Readout(self, right=True)
        self.score_name.setMinimumWidth(112)
        self.score = Readout(self, 26, right=True, bold=True)
        self.score.setFixedWidth(126)
        describe(self.score, "Test accuracy", "Your score: the share of test samples, never trained on, that is right.")
        train, step, test, reset, undo, redo = self.buttons.values()
        notes = column(self.score_name, self.score_detail, spacing=0)
        items = (train, step, test, reset, 10, undo, redo, 10, self.shape, 2, self.count, self.pace, notes, self.score)
        self.setLayout(row(*items, spacing=6, margins=(14, 6, 14, 10)))

    def refresh(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        is_busy, train = snapshot.training or snapshot.testing is not None, self.buttons[ActionKey.TRAIN]
        text = "Pause" if is_busy else "Resume" if snapshot.run else "Train"
        if train.accessibleName() != text or train.icon().isNull():
            train.setText(text)
            train.setAccessibleName(text)
            train.setIcon(self._icons[is_busy])
        self.buttons[ActionKey.UNDO].setEnabled(snapshot.history_position > 0)
        self.buttons[ActionKey.REDO].setEnabled(snapshot.history_position < len(snapshot.history))
        self.shape.show_text(str(snapshot.network.layout))
        self._count()
        if Field.PREFERENCES in changes:
            self.pace.set_value(FLAT_OUT if snapshot.preferences.stage_hidden else snapshot.preferences.pace)
            self.pace.setEnabled(not snapshot.preferences.stage_hidden)
        self._show_score()
        self.update(0, self.height() - 2, self.width(), 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        """The bar's lower edge is the progress of the run."""
        activity = self.link.snapshot.testing or self.link.snapshot.run
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 1, self.width(), 1, QColor(theme.BORDER))
            if activity and activity.total:
                done = QRectF(0, self.height() - 2, self.width() * activity.done / activity.total, 2)
                painter.fillRect(done, QColor(theme.palette.positive))

    def _show_score(self) -> None:
        snapshot = self.link.snapshot
        score, dataset = snapshot.score, snapshot.dataset
        name = "Test accuracy" if dataset.test is not None else "Accuracy, all rows"
        if score is None or not score.samples:
            self.score_name.set_text(name if dataset.labelled else "No score")
            self.score_detail.set_text("scoring…" if dataset.labelled else "the data has no labels")
            self.score.set_text("–")
            return
        hits, samples = score.hits, score.samples
        if snapshot.testing and snapshot.score_is_current:
            done = snapshot.testing.done
            name, hits, samples = "Testing so far", int(score.correct[:done].sum()), int(score.covered[:done].sum())
        elif samples < len(dataset.exam):
            name = f"Test, {len(score.class_accuracy)} classes"
        self.score_name.set_text(name)
        self.score_detail.set_text(f"{hits:,} of {samples:,}" if snapshot.score_is_current else "catching up")
        colour = theme.palette.positive
        stale = theme.mix(theme.PANEL, colour, 0.8).name()
        self.score.set_text(f"{hits / max(1, samples):.2%}", colour if snapshot.score_is_current else stale)

    def _count(self) -> None:
        layout = self.link.snapshot.network.layout
        try:
            layout = Layout.of(parse_shape(self.shape.text()), layout.has_biases) if self.shape.isModified() else layout
        except GoodgameError as error:
            self.count.set_text("too large" if "limit" in str(error) else "like 784-16-16-10", theme.GOLD)
        else:
            self.count.set_text(f"{layout.count:,} {'parameters' if layout.has_biases else 'weights'}")


def _symbol(pause: bool) -> QIcon:
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.BACKGROUND))
        if pause:
            painter.drawRects([QRectF(8, 12, 13, 40), QRectF(30, 12, 13, 40)])
        else:
            painter.drawPolygon([QPointF(8, 10), QPointF(46, 32), QPointF(8, 54)])
    return QIcon(pixmap)
