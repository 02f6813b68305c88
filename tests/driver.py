"""Plays the real window with real input events."""

import time

import numpy as np
from PySide6.QtCore import (
    QCoreApplication,
    QEvent,
    QLibraryInfo,
    QMimeData,
    QPoint,
    QPointF,
    Qt,
    QTimer,
    QTimerEvent,
    QUrl,
)
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu

from goodgame.session.commands import shelf
from goodgame.session.process.client import Client
from goodgame.ui.exporting import Errand
from goodgame.ui.link import Link
from goodgame.ui.state.jobs import Job
from goodgame.ui.window import Window

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN, CONTROL, SHIFT = (
    Qt.KeyboardModifier.NoModifier,
    Qt.KeyboardModifier.ControlModifier,
    Qt.KeyboardModifier.ShiftModifier,
)
PATIENCE = 60
"""Seconds until a wait counts as a hang."""
LONG_PAUSE = 1000
"""Milliseconds. A shorter timer puts work off until the user pauses, and a longer one takes a message away."""
SEVEN = [(0.3, 0.25), (0.5, 0.25), (0.72, 0.25), (0.72, 0.26), (0.6, 0.5), (0.45, 0.8)]


def deliver_events():
    """One turn of the window's loop, which also deletes what has been closed."""
    QApplication.processEvents()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def double_click(widget, button, modifier, point):
    """Qt's own leaves the button down, also for the tests that follow."""
    QTest.mouseDClick(widget, button, modifier, point)
    QTest.mouseRelease(widget, button, modifier, point)


class Driver:
    def __init__(self, size):
        self.link = Link(Client())
        self.window = Window(self.link)
        self.link.setParent(self.window)
        self.stage = self.window.stage
        if size:
            self.window.resize(*size)
        self.window.show()
        self.activate()
        self.settle()

    @property
    def snapshot(self):
        return self.link.snapshot

    @property
    def said(self):
        """The newest line of the log."""
        return self.snapshot.log[-1].text

    def activate(self):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)

    def until(self, condition):
        """Let the window work until the condition holds."""
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.001)
            deliver_events()

    def settle(self):
        """Wait until all that follows from the input so far has happened, in the worker and in the window.

        A run or a test does not end by waiting a moment, so during one this waits only for the worker's answers.
        """
        self.until(self._is_settled)

    def _is_settled(self):
        deliver_events()
        snapshot = self.snapshot
        if self.link.waiting or snapshot.training or snapshot.testing:
            return not self.link.waiting
        scored = snapshot.score_is_current or not snapshot.dataset.labelled
        if not (snapshot.idle or (snapshot.background and scored)):
            return False
        if any(job.busy for job in self.window.findChildren(Job)):
            return False
        for timer in filter(QTimer.isActive, self.window.findChildren(QTimer)):
            if timer.isSingleShot() and timer.interval() < LONG_PAUSE:
                QApplication.sendEvent(timer, QTimerEvent(timer.timerId()))  # as if the user had paused that long
                return False
            if isinstance(timer, Errand):
                return False
        return bool(self.window.tabs.panels) or not self.window.tabs.isVisible()

    def send(self, command, *arguments, **keywords):
        self.link.send(command, *arguments, **keywords)
        self.settle()

    def use(self, learner):
        self.send(shelf.replace_network, "Set up", learner)

    def train(self):
        """One whole run, flat out."""
        self.link.prefer(pace=0)
        self.click(self.window.top_bar.buttons["train"])
        self.until(lambda: not self.snapshot.training)
        self.settle()

    def click(self, widget, point=None, button=LEFT, modifier=PLAIN):
        QTest.mouseClick(widget, button, modifier, point or widget.rect().center())
        self.settle()

    def press(self, keys):
        """Such as "Ctrl+Z", to whatever has the focus."""
        combination = QKeySequence(keys)[0]
        QTest.keyClick(QApplication.focusWidget() or self.window, combination.key(), combination.keyboardModifiers())
        self.settle()

    def type_into(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def act(self, text):
        """Choose the one entry of the menu bar that ends with this text."""
        (action,) = (each for each in self.window.menus.actions if each.iconText().endswith(text))
        action.trigger()
        self.settle()

    def pick(self, text):
        """Click an entry of the pop-up menu that is open."""
        menu = QApplication.activePopupWidget()
        assert isinstance(menu, QMenu)
        self.click(menu, menu.actionGeometry(next(each for each in menu.actions() if text in each.text())).center())
        self.activate()

    def choose_file(self, path):
        """Answer the file dialog that is open."""
        dialog = next(each for each in self.window.findChildren(QFileDialog) if each.isVisible())
        field = dialog.findChild(QLineEdit, "fileNameEdit")
        field.setText(str(path))  # typing would open the completer, which takes the Return key
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()
        self.activate()

    def drop(self, *paths):
        """Drag these files onto the window."""
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(path) for path in paths])
        point, details = QPointF(9, 9), (Qt.DropAction.CopyAction, content, LEFT, PLAIN)
        entry = point if QLibraryInfo.version().minorVersion() >= 12 else point.toPoint()  # older ones take only this
        QApplication.sendEvent(self.window, QDragEnterEvent(entry, *details))
        QApplication.sendEvent(self.window, QDropEvent(point, *details))
        self.settle()

    def tab(self, title):
        """Click a tab, and return its panel."""
        bar = self.window.tabs.bar
        index = next(index for index in range(bar.count()) if bar.tabText(index) == title)
        self.click(bar, bar.tabRect(index).center())
        panel = self.window.tabs.current()
        self.until(panel.isVisible)
        self.settle()
        return panel

    def neuron(self, layer, index):
        """The middle of a hidden neuron, an output's bar or a table's input, on the stage."""
        return self._middle(self.stage.places.cells[layer][index])

    def tile(self, name):
        return self._middle(self.stage.places.tiles[self.snapshot.network.class_index(name)])

    def hover(self, point):
        QTest.mouseMove(self.stage, point + QPoint(0, 1))
        QTest.mouseMove(self.stage, point)

    def draw(self, points=SEVEN, button=LEFT):
        """One stroke through points given as shares of the grid."""
        left, top, width, height = self.stage.places.grid
        path = [self._on_stage(left + x * width, top + y * height) for x, y in points]
        QTest.mousePress(self.stage, button, PLAIN, path[0])
        for point in path[1:]:
            QTest.mouseMove(self.stage, point)
            QApplication.processEvents()
        QTest.mouseRelease(self.stage, button, PLAIN, path[-1])
        self.settle()

    def answer(self):
        return self.snapshot.network.classes[int(np.argmax(self.link.shown.neurons[-1]))]

    def close(self):
        if self.window:
            self.window.finish()
            self.window.deleteLater()
            self.window = None
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _middle(self, box):
        return self._on_stage(box[0] + box[2] / 2, box[1] + box[3] / 2)

    def _on_stage(self, x, y):
        return QPoint(round(x * self.stage.magnification), round(y * self.stage.magnification))
