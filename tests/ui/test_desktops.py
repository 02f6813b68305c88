"""A Mac's delete key and trackpad, and the first window under Wayland."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication

from benchmarks.composed import Scene, compose
from driver import CONTROL, PLAIN
from goodgame.engine.learner import Learner
from goodgame.engine.settings import Settings
from goodgame.session.commands import lessons
from goodgame.ui import launch
from goodgame.ui.charts.page_view import PageView


def scroll(widget, point, pixels, modifier=PLAIN):
    """As two fingers do. The angle is what Qt gives with it on macOS."""
    by, button, phase = QPoint(0, pixels), Qt.MouseButton.NoButton, Qt.ScrollPhase.ScrollUpdate
    QApplication.sendEvent(widget, QWheelEvent(point, point, by, by * 2, button, modifier, phase, False))


def pinch(widget, point, growth):
    kind, device = Qt.NativeGestureType.ZoomNativeGesture, QPointingDevice.primaryPointingDevice()
    QApplication.sendEvent(widget, QNativeGestureEvent(kind, device, 2, point, point, point, growth, QPointF()))


def test_a_pinch_zooms_the_stage_and_two_fingers_pan_it(game):
    game.use(Learner.fresh((784, 2048, 10), Settings()))
    point = QPointF(game.neuron(1, 1000))
    for _ in range(2):
        pinch(game.stage, point, 1.0)
    assert game.stage.viewpoint.zoom == 4
    before = game.neuron(1, 1000).y()
    assert abs(before - point.y()) < 30
    scroll(game.stage, point, -40)
    assert (game.stage.viewpoint.zoom, game.neuron(1, 1000).y()) == (4, pytest.approx(before - 40, abs=2))
    scroll(game.stage, point, -60, CONTROL)
    assert game.stage.viewpoint.zoom == pytest.approx(4 / 1.2)


def test_a_pinch_zooms_a_page_and_two_fingers_pan_it(game, mnist, tmp_path):
    (tmp_path / "page.jpg").write_bytes(compose(Scene(2, 6, thin=False), mnist.train, np.random.default_rng(1))[0])
    game.act("Open a Picture")
    game.choose_file(tmp_path / "page.jpg")
    view = game.window.findChild(PageView)
    small, point = view.box(0), QPointF(view.rect().center())
    pinch(view, point, 1.0)
    large = view.box(0)
    assert large.width() == pytest.approx(2 * small.width())
    scroll(view, point, -20)
    assert view.box(0).getRect() == pytest.approx(large.translated(0, -20).getRect())


def test_backspace_deletes(game):
    game.click(game.stage, game.neuron(1, 0), modifier=CONTROL)
    game.press("Backspace")
    assert game.snapshot.network.sizes == (784, 15, 16, 10)

    game.draw()
    game.send(lessons.add_to_mine, [game.link.shown.sample], "7")
    grid = game.tab("Mine").grid
    game.click(grid.viewport(), grid.cell(0).center().toPoint())
    assert len(game.snapshot.own)
    game.press("Backspace")
    assert not len(game.snapshot.own)


@pytest.mark.parametrize(("platform", "maximised"), [("wayland", True), ("xcb", False)])
def test_under_wayland_a_window_that_may_not_fit_is_maximised(open_window, monkeypatch, platform, maximised):
    monkeypatch.setattr(QApplication, "platformName", lambda: platform)
    assert open_window(size=None).window.isMaximized() == maximised


@pytest.mark.skipif("sys.platform == 'win32'", reason="Windows shows a box of its own")
def test_an_error_is_shown_as_plain_text(qapp):
    seen = []

    def read_and_close():
        box = QApplication.activeModalWidget()
        seen.append((box.text(), box.textFormat()))
        box.accept()

    QTimer.singleShot(0, read_and_close)
    launch.show_error("<b>.png is missing")
    assert seen == [("<b>.png is missing", Qt.TextFormat.PlainText)]
