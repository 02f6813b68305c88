"""The Compare tab: how soon it shows its first picture, and what a full shelf adds to a stroke of the pen."""

import os
import statistics
import tempfile
import time
from contextlib import contextmanager

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["OPENBLAS_NUM_THREADS"] = "1"

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.timing import print_table
from goodgame.data.mnist import load_mnist
from goodgame.engine.learner import Learner
from goodgame.engine.scoring import score
from goodgame.engine.settings import Settings
from goodgame.engine.shapes import parse_shape
from goodgame.session.commands import shelf, stage
from goodgame.session.process.client import Client
from goodgame.session.state import MNIST, Kept
from goodgame.ui.link import Link
from goodgame.ui.state.jobs import Job
from goodgame.ui.window import Window

TARGETS = {"784-16-16-10": 200, "784-512-256-10": 1000}
NETWORKS = 20
ROUNDS = 2


def wait(condition):
    while not condition():
        QApplication.processEvents()
        time.sleep(0.001)


def settle(window):
    link = window.link
    wait(lambda: not link.waiting and link.snapshot.score_is_current and link.snapshot.saved == "saved")
    wait(lambda: not any(job.busy for job in window.findChildren(Job)))


@contextmanager
def window_with(shape):
    with tempfile.TemporaryDirectory() as home:
        os.environ["GOODGAME_HOME"] = home
        window = Window(Link(Client()))
        try:
            window.resize(1440, 900)
            window.show()
            window.link.send(shelf.replace_network, "Set up", Learner.fresh(parse_shape(shape), Settings()))
            for seed in range(NETWORKS):
                learner = Learner.fresh(parse_shape(shape), Settings(seed=seed))
                accuracy = score(learner.network, load_mnist().test).accuracy
                window.link.send(shelf.add, Kept(f"Seed {seed}", learner, MNIST, accuracy))
            wait(lambda: window.tabs.panels)
            settle(window)
            yield window
        finally:
            window.finish()


def opening(window):
    """Milliseconds to the first picture, and until every kept network has its weakest class."""
    began = time.perf_counter()
    window.tabs.open("Compare")
    panel = window.tabs.current()
    wait(lambda: panel.isVisible() and len(panel.plot.rows) == NETWORKS + 1)
    panel.repaint()
    first = time.perf_counter()
    wait(lambda: all(row.score for row in panel.plot.rows))
    return 1000 * (first - began), 1000 * (time.perf_counter() - began)


def stroke(window):
    """For each move of the pen, the milliseconds until the window has repainted."""
    window.link.send(stage.clear)
    settle(window)
    left, top, width, height = window.stage.places.grid
    points = [QPoint(round(left + width * (0.25 + n / 80)), round(top + height * (0.2 + n / 66))) for n in range(40)]
    QTest.mousePress(window.stage, Qt.MouseButton.LeftButton, pos=points[0])
    times = []
    for point in points[1:]:
        began = time.perf_counter()
        QTest.mouseMove(window.stage, point)
        QApplication.processEvents()
        times.append(1000 * (time.perf_counter() - began))
        time.sleep(0.008)
    QTest.mouseRelease(window.stage, Qt.MouseButton.LeftButton, pos=points[-1])
    return times


def main():
    application, openings, strokes = QApplication([]), [], []
    for shape, target in TARGETS.items():
        with window_with(shape) as window:
            first, whole = opening(window)
            openings.append((shape, f"{first:.0f} ms", f"{target} ms", f"{whole:.0f} ms"))
            kept, full, empty = window.link.snapshot.shelf, [], []
            for _ in range(ROUNDS):
                full += stroke(window)
                window.link.send(shelf.delete, [each.key for each in kept])
                empty += stroke(window)
                for each in kept:
                    window.link.send(shelf.add, each)
            without, with_shelf = statistics.fmean(empty), statistics.fmean(full)
            strokes.append((shape, f"{without:.1f} ms", f"{with_shelf:.1f} ms", f"{with_shelf / without:.2f}"))
    print_table([f"Compare, {NETWORKS} on the shelf", "First picture", "Target", "Complete"], openings)
    print_table(
        ["Mean time from a pen move to the repainted window", "Empty shelf", f"{NETWORKS} on the shelf", "Ratio"],
        strokes,
    )
    application.shutdown()


if __name__ == "__main__":
    main()
