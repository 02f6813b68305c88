"""A seeded monkey, which clicks, drags, scrolls and types anywhere in a real window."""

import random
import time
from array import array
from collections import Counter
from contextlib import contextmanager

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QWidget
from shiboken6 import isValid

from driver import CONTROL, LEFT, PATIENCE, PLAIN, RIGHT, SHIFT, deliver_events, double_click
from goodgame.ui.panels.panel import Panel

SHAPES = ["784-8-10", "784 30 20 10", "784-10", "784-4c5-p2-6c3s2same-10", "784-a2-3c3-8-10", "2-3-1"]
TEXTS = [*SHAPES, "59916", "0", "-1", "1e9", "nan", "", "<b>x</b>", "数字", "0,5", "7"]
KEYS = ["Tab", "Shift+Tab", "Return", "Escape", "Home", "End", "PgDown", "Ctrl+Z", "Ctrl+Z", "Space", "Del"]
ARROWS = ["Left", "Right", "Right", "Up", "Down"]


class Monkey:
    """It closes each file dialog before its next move, so it never chooses a file."""

    def __init__(self, game, seed):
        self.game, self.window, self.chance = game, game.window, random.Random(seed)
        (quitting,) = (action for action in self.window.menus.actions if action.iconText() == "Quit")
        quitting.setVisible(False)
        self.menu_entries = [action for action in self.window.menus.actions if action is not quitting]
        shortcuts = [key for action in self.menu_entries for key in action.shortcuts()]
        self.keys = [*shortcuts, *map(QKeySequence, KEYS + ARROWS)]
        self.moves = [self.click] * 27 + [self.drag] * 9 + [self.hover] * 6 + [self.press] * 12 + [self.type] * 6
        self.moves += [self.scroll] * 3 + [self.choose]
        self.favourite = self.window
        """The view that gets half of the mouse's events, for as long as it can be seen."""
        self.reached = Counter()
        """How many of the mouse's events each class of panel got."""
        self.turns = array("f")
        """For each turn of the window's loop, the seconds of CPU time that the window's thread took."""
        self.slowest = []
        """The seconds and the cause of the three longest turns."""
        self._doing = ""

    def act(self):
        move = self.chance.choice(self.moves)
        with self.turn(move.__name__):
            move()

    @contextmanager
    def turn(self, doing):
        """Time some input together with all that the window does next, which includes painting."""
        self._doing, began = doing, time.thread_time()
        yield
        deliver_events()
        self.turns.append(seconds := time.thread_time() - began)
        self.slowest = sorted([*self.slowest, (seconds, self._doing.strip())], reverse=True)[:3]
        while isinstance(dialog := QApplication.activeModalWidget(), QFileDialog):
            dialog.reject()

    def wait_for_worker(self):
        deadline = time.monotonic() + PATIENCE
        while self.game.link.waiting:
            assert time.monotonic() < deadline, "the worker does not answer"
            time.sleep(0.003)
            with self.turn("the worker's answer"):
                pass

    def click(self):
        widget, point = self._target()
        self.chance.choice([QTest.mouseClick] * 7 + [double_click])(widget, *self._buttons(), point)

    def drag(self):
        (widget, point), (button, modifier) = self._target(), self._buttons()
        QTest.mousePress(widget, button, modifier, point)
        for _ in range(3):
            point += QPoint(self.chance.randint(-40, 40), self.chance.randint(-40, 40))
            QTest.mouseMove(widget, point)
        QTest.mouseRelease(widget, button, modifier, point)

    def hover(self):
        QTest.mouseMove(*self._target())

    def scroll(self):
        widget, point = self._target()
        turn = QPoint(0, self.chance.choice([-360, 120, 480]))
        arguments = (QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(widget, QWheelEvent(QPointF(point), QPointF(widget.mapToGlobal(point)), *arguments))

    def press(self):
        if self.chance.random() < 0.3 and not QApplication.activeModalWidget():
            self.window.activateWindow()
        keys = self.chance.choice(self.keys)
        self._doing += f" {keys.toString()}"
        widget = QApplication.activePopupWidget() or QApplication.focusWidget() or self.window
        QTest.keyClick(widget, keys[0].key(), keys[0].keyboardModifiers())

    def type(self):
        fields = [each for each in self._view().findChildren(QLineEdit) if each.isVisible()]
        if not fields:
            return self.click()
        field, text = self.chance.choice(fields), self.chance.choice(TEXTS)
        self._doing += f" {text!r} into {field.accessibleName()}"
        field.setFocus()
        field.selectAll()
        field.insert(text)
        return QTest.keyClick(field, Qt.Key.Key_Return)

    def choose(self):
        entry = self.chance.choice(self.menu_entries)
        self._doing += f" {entry.iconText()}"
        entry.trigger()

    def _view(self):
        if in_front := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            return in_front
        active = QApplication.activeWindow() or self.window
        view = self.chance.choice([self.favourite] * 5 + [self.window] * 2 + [self.game.stage] * 2 + [active])
        return view if isValid(view) and view.isVisible() else self.window

    def _target(self):
        """A widget and a point in it. A small button is as likely as a large plot."""
        view = self._view()
        widgets = [view, *view.findChildren(QWidget)]
        while not ((widget := self.chance.choice(widgets)) is view or widget.isVisible()):
            pass
        point = QPoint(*(self.chance.randint(1, max(1, side - 1)) for side in (widget.width(), widget.height())))
        if under := widget.childAt(point):
            widget, point = under, under.mapFrom(widget, point)
        self._doing += f" on {type(widget).__name__} {widget.accessibleName()[:30]}"
        around = widget
        while around:
            self.reached[type(around)] += isinstance(around, Panel)
            around = around.parentWidget()
        return widget, point

    def _buttons(self):
        return self.chance.choice([LEFT, LEFT, RIGHT]), self.chance.choice([PLAIN] * 6 + [CONTROL, SHIFT])
