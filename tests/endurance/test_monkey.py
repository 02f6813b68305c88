"""A seeded monkey clicks, drags and types in the window while it trains. `GOODGAME_LONG=1` makes it 20,000 events."""

import gc
import os
import random
import time

import psutil
import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QWidget

from driver import CONTROL, LEFT, PLAIN, RIGHT, SHIFT, double_click
from goodgame.session.commands import files, playing, surgery
from goodgame.ui.sheets.sheet import SheetDialog

LONG = bool(os.environ.get("GOODGAME_LONG"))
EVENTS = 20_000 if LONG else 300
SEED = int(os.environ.get("GOODGAME_SEED", "1"))
TEXTS = [
    "784-8-10",
    "784 30 20 10",
    "784-10",
    "784-4c5-p2-6c3s2same-10",
    "784-a2-3c3-8-10",
    "2-3-1",
    "59916",
    "0",
    "-1",
    "1e9",
    "nan",
    "",
    "<b>x</b>",
    "数字",
    "0,5",
    "7",
]
FILTERS = ["784-4c5-p2-6c3-p2-8-10", "784-p2-5c3s2same-a2-10"]
KEYS = ["Tab", "Shift+Tab", "Return", "Escape", "Home", "End", "PgDown", "Ctrl+Z", "Ctrl+Z", "Space", "W", "Right"]


class Monkey:
    def __init__(self, game, with_filters):
        self.game, self.with_filters, self.chance = game, with_filters, random.Random(SEED)
        (quitting,) = (action for action in game.window.menus.actions if action.iconText() == "Quit")
        quitting.setVisible(False)
        self.menu_entries = [action for action in game.window.menus.actions if action is not quitting]
        shortcuts = [key for action in self.menu_entries for key in action.shortcuts()]
        self.keys = [*shortcuts, *map(QKeySequence, [*KEYS, "Left", "Right", "Up", "Down", "Del"])]

    def act(self):
        """It never answers a file dialog, so it cannot touch a file."""
        for dialog in self.game.window.findChildren(QFileDialog):
            dialog.reject()
        moves = {
            self.click: 9,
            self.drag: 3,
            self.hover: 2,
            self.press: 5,
            self.type: 2,
            self.scroll: 1,
            self.choose: 0.3,
        }
        self.chance.choices(list(moves), list(moves.values()))[0]()

    def target(self):
        """A widget and a point in it, in whatever is in front."""
        sheets = [sheet for sheet in self.game.window.findChildren(SheetDialog) if sheet.isVisible()]
        top = QApplication.activePopupWidget() or QApplication.activeModalWidget()
        top = top or self.chance.choice([*sheets, *[self.game.window] * 4])
        widget = self.chance.choice(
            [top, *(each for each in top.findChildren(QWidget) if each.isVisible() and each.window() is top)]
        )
        if top is self.game.window and self.game.stage.isVisible() and self.chance.random() < 0.35:
            widget = self.game.stage
        point = QPoint(
            self.chance.randint(1, max(1, widget.width() - 1)), self.chance.randint(1, max(1, widget.height() - 1))
        )
        under = widget.childAt(point)
        return (under, under.mapFrom(widget, point)) if under else (widget, point)

    def buttons(self):
        return self.chance.choice([LEFT, LEFT, RIGHT]), self.chance.choice([PLAIN] * 6 + [CONTROL, SHIFT])

    def click(self):
        widget, point = self.target()
        self.chance.choice([QTest.mouseClick] * 7 + [double_click])(widget, *self.buttons(), point)

    def drag(self):
        (widget, point), (button, modifier) = self.target(), self.buttons()
        QTest.mousePress(widget, button, modifier, point)
        for _ in range(3):
            point += QPoint(self.chance.randint(-40, 40), self.chance.randint(-40, 40))
            QTest.mouseMove(widget, point)
        QTest.mouseRelease(widget, button, modifier, point)

    def hover(self):
        QTest.mouseMove(*self.target())

    def press(self):
        if self.chance.random() < 0.3 and not QApplication.activeModalWidget():
            self.game.window.activateWindow()
        key = self.chance.choice(self.keys)[0]
        QTest.keyClick(
            QApplication.activePopupWidget() or QApplication.focusWidget() or self.game.window,
            key.key(),
            key.keyboardModifiers(),
        )

    def type(self):
        fields = [each for each in self.game.window.findChildren(QLineEdit) if each.isVisible()]
        field = self.chance.choice(fields)
        field.setFocus()
        field.selectAll()
        field.insert(self.chance.choice(TEXTS))
        QTest.keyClick(field, Qt.Key.Key_Return)

    def scroll(self):
        widget, point = self.target()
        turn = QPoint(0, self.chance.choice([-360, 120, 480]))
        arguments = (QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(widget, QWheelEvent(QPointF(point), QPointF(widget.mapToGlobal(point)), *arguments))

    def choose(self):
        self.chance.choice(self.menu_entries).trigger()

    def tidy_up(self):
        """Back to a training network in a bare window."""
        game = self.game
        while popup := QApplication.activePopupWidget():
            popup.close()
        for floating in (*game.window.findChildren(SheetDialog), *game.window.findChildren(QDialog)):
            floating.close()
        game.link.send(playing.cancel_background_work)
        game.link.send(files.open_built_in, self.chance.choice(["mnist"] * 4 + ["xor"]))
        if self.with_filters:
            game.link.send(files.open_built_in, "mnist")
            game.link.send(surgery.reshape, self.chance.choice(FILTERS))
        game.link.send(playing.configure, epochs=0, until_error=0)
        game.link.prefer(stage_hidden=False)
        game.send(playing.train)
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()


@pytest.mark.parametrize("with_filters", [False, True])
def test_a_monkey_breaks_nothing(game, with_filters):
    """Exceptions, Qt warnings, the worker's errors and leaked windows fail every test of the window."""
    monkey, worker = Monkey(game, with_filters), game.link.client.process
    for title in [game.window.tabs.bar.tabText(index) for index in range(game.window.tabs.bar.count())]:
        game.tab(title)
    objects, memory, waits = [], [], []
    for event in range(EVENTS):
        if event % 150 == 0:
            monkey.tidy_up()
            objects.append(len(game.window.findChildren(QObject)))
            memory.append(psutil.Process().memory_info().rss)
        began = time.perf_counter()
        monkey.act()
        QApplication.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        waits.append(time.perf_counter() - began)
        if event % 10 == 0:
            game.until(lambda: not game.link.waiting)
    monkey.tidy_up()
    seen = game.snapshot.progress.samples_seen
    game.until(lambda: game.snapshot.progress.samples_seen > seen)
    assert game.link.client.process is worker
    assert len(game.window.findChildren(QObject)) < max(objects[: len(objects) // 2 + 1]) + 600
    print(f"\nslowest event {max(waits):.2f} s; objects {objects[::10]}; MB {[size >> 20 for size in memory[::10]]}")
