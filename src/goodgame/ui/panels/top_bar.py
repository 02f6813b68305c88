"""The bar under the menus: the main buttons, the shape, the pace and the score."""

import re
from functools import partial

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from goodgame.engine.errors import GoodgameError, TooLargeError
from goodgame.engine.shapes import parse_shape
from goodgame.session.commands import surgery
from goodgame.session.keys import ActionKey
from goodgame.session.state import FLAT_OUT
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.panels.panel import Panel
from goodgame.ui.panels.score_box import ScoreBox
from goodgame.ui.state.changes import ACTIVITY, Changes, Field, Local
from goodgame.ui.widgets.basics import Readout, button, describe, row
from goodgame.ui.widgets.slider import Scale, Slider, ValueField, round_stops

BUTTONS = (ActionKey.TRAIN, ActionKey.STEP, ActionKey.TEST, ActionKey.RESET, ActionKey.UNDO, ActionKey.REDO)
SPACING = 6
GAPS = 56
"""The margins and the gaps between groups."""
PACE = Scale(
    (*(stop for stop in round_stops(1, 100_000) if stop.is_integer()), FLAT_OUT),
    lambda pace: "1 sample/s" if pace == 1 else f"{pace:,.0f} samples/s",
    "flat out",
    whole=True,
)


class TopBar(Panel):
    watches = (*ACTIVITY, Field.NETWORK, Field.PREFERENCES, Field.HISTORY_POSITION, Local.PALETTE)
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
        self.shape = ValueField(self, role="")
        describe(
            self.shape,
            "Shape",
            "The size of each layer: 16 is sixteen neurons, 8c5 is eight filters of 5×5, and p2 is 2×2 max pooling. "
            "Type another and press Enter; the weights that fit are kept.",
        )
        self.shape.typed.connect(link.bound(surgery.reshape))
        self.shape.textChanged.connect(self._count)
        self.count = Readout(self)
        self.pace = Slider(self, "Pace", "How many samples go by in a second. It never changes the result.", PACE)
        self.pace.chosen.connect(lambda pace: link.prefer(pace=min(pace, 10**9)))
        self.pace.field.refused.connect(link.refuse)
        self.score = ScoreBox(self, link)
        train, step, test, reset, undo, redo = self.buttons.values()
        items = (train, step, test, reset, 10, undo, redo, 10, self.shape, 2, self.count, 6, self.pace, self.score)
        self.setLayout(layout := row(*items, spacing=SPACING, margins=(14, 6, 14, 10)))
        layout.setStretchFactor(self.shape, 3)
        layout.setStretchFactor(self.score, 2)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def refresh(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        is_busy, train = snapshot.training or snapshot.testing is not None, self.buttons[ActionKey.TRAIN]
        text = "Pause" if is_busy else "Resume" if snapshot.run else "Train"
        if train.accessibleName() != text or Local.PALETTE in changes:
            train.setText(text)
            train.setAccessibleName(text)
            train.setIcon(theme.icon("pause" if is_busy else "play"))
        self.buttons[ActionKey.UNDO].setEnabled(snapshot.history_position > 0)
        self.buttons[ActionKey.REDO].setEnabled(snapshot.history_position < len(snapshot.history))
        self.shape.show_text(str(snapshot.network.layout))
        self._count()
        if Field.PREFERENCES in changes:
            self.pace.set_value(FLAT_OUT if snapshot.preferences.stage_hidden else snapshot.preferences.pace)
            self.pace.setEnabled(not snapshot.preferences.stage_hidden)
        if Local.PALETTE in changes:
            self._fit()
        self.update(0, self.height() - 2, self.width(), 2)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        """Where room is short, the count goes first, and then the last buttons. The menus still have those."""
        self.buttons[ActionKey.TRAIN].setFixedWidth(theme.scaled(76) + 24)
        self.shape.setMinimumWidth(theme.scaled(146))
        self.shape.setMaximumWidth(theme.scaled(280))
        self.count.setFixedWidth(theme.scaled(126))
        self.pace.setFixedWidth(theme.scaled(160))
        self.score.follow_text_size()
        train, *others = self.buttons.values()
        room = self.width() - GAPS - sum(map(_least_width, (train, self.shape, self.pace, self.score)))
        for each in (*others, self.count):
            room -= _least_width(each)
            each.setVisible(room >= 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        """The bar's lower edge is the progress of the run."""
        activity = self.link.snapshot.testing or self.link.snapshot.run
        with QPainter(self) as painter:
            painter.fillRect(0, self.height() - 1, self.width(), 1, QColor(theme.BORDER))
            if activity and activity.total:
                done = QRectF(0, self.height() - 2, self.width() * activity.done / activity.total, 2)
                painter.fillRect(done, QColor(theme.palette.positive))

    def _count(self) -> None:
        snapshot, layout = self.link.snapshot, self.link.snapshot.network.layout
        hint = "like 784-8c5-p2-10" if re.search("[cpa]", self.shape.text()) else "like 784-16-16-10"
        try:
            if self.shape.isModified():
                shape, hint = parse_shape(self.shape.text()), "does not fit"
                layout = snapshot.dataset.train.layout_of(shape, layout.has_biases)
        except GoodgameError as error:
            self.count.set_text("too large" if isinstance(error, TooLargeError) else hint, theme.GOLD)
        else:
            self.count.set_text(f"{layout.count:,} {'parameters' if layout.has_biases else 'weights'}")


def _least_width(widget: QWidget) -> int:
    return (widget.minimumWidth() or widget.minimumSizeHint().width()) + SPACING
