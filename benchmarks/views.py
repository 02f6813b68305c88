"""How soon each view of a network's inside shows its first picture, and what a frame of it costs, in a real window."""

import os
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QTimer
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from benchmarks.timing import interleaved, print_table
from goodgame.data.mnist import load_mnist
from goodgame.engine.learner import Learner
from goodgame.engine.settings import Settings
from goodgame.session.commands import shelf
from goodgame.session.process.client import Client
from goodgame.ui.app import INTERPRETER_TURN
from goodgame.ui.link import Link
from goodgame.ui.state.focus import focus_at
from goodgame.ui.state.jobs import Job
from goodgame.ui.window import Window

TARGETS = {(784, 16, 16, 10): 200, (784, 512, 256, 10): 1000}
HAS_PICTURE = {
    "Mistakes": lambda panel: panel.answers is not None,
    "Confusion": lambda panel: panel.confusion is not None,
    "Weights": lambda panel: len(panel.grid.tiles) > 0,
    "Map": lambda panel: bool(panel.maps),
    "Morph": lambda panel: panel.page.plot.morph is not None,
}


def wait_until(condition):
    """In Qt's own loop, which leaves the interpreter to the background jobs."""
    loop, timer = QEventLoop(), QTimer(interval=1)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


def settle(window):
    link = window.link
    wait_until(lambda: not link.waiting and link.snapshot.score_is_current)
    wait_until(lambda: not any(job.busy for job in window.findChildren(Job)))


def first_pictures(window, sizes):
    """Milliseconds for each view. Each gets a network that it has not seen, so that nothing is ready beforehand."""
    times, train, tabs = {}, load_mnist().train, window.tabs
    for place, title in enumerate([*HAS_PICTURE, "Inspector"]):
        tabs.open("Log")
        # Other class names as well, since the window would show the last network's answers while it catches up.
        order = [*train.classes[place + 1 :], *train.classes[: place + 1]]
        window.link.send(shelf.replace_network, "Benchmark", Learner.fresh(sizes, Settings(seed=place), order))
        settle(window)
        start = time.perf_counter()
        if title == "Inspector":
            window.link.inspection.hover(focus_at(window.link.snapshot.network, 1, 0))
            wait_until(lambda: "…" not in window.inspector.facts.facts.values())
        else:
            tabs.open(title)
            wait_until(partial(HAS_PICTURE[title], tabs.current()))
        (window.inspector if title == "Inspector" else tabs.current()).grab()
        times[title] = 1000 * (time.perf_counter() - start)
        settle(window)
    return times


def frames(window):
    """Milliseconds for a frame of each view."""
    times, tabs = {}, window.tabs
    for title in HAS_PICTURE:
        tabs.open(title)
        settle(window)
        times |= interleaved({title: tabs.current().grab}, 30)
    times |= interleaved({"Inspector": window.inspector.grab}, 30)
    tabs.open("Mistakes")
    panel = tabs.current()
    score = window.link.scores.of("train")[0]
    panel.show_score(replace(score, correct=np.zeros_like(score.correct)))  # no real network gets all of them wrong
    grid = panel.grid
    bar = grid.verticalScrollBar()

    def scroll():
        bar.setValue((bar.value() + bar.maximum() // 61) % bar.maximum())
        grid.viewport().repaint()

    times |= interleaved({"Scrolling through 60,000 mistakes": scroll}, 60)
    return {name: 1000 * seconds for name, seconds in times.items()}


def measure(sizes):
    """On a first start, so that opening a tab includes building it."""
    home = tempfile.TemporaryDirectory()
    os.environ["GOODGAME_HOME"] = home.name
    window = Window(Link(Client()))
    window.link.setParent(window)
    window.resize(1440, 900)
    window.show()
    try:
        return first_pictures(window, sizes), frames(window)
    finally:
        window.finish()
        window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        home.cleanup()


def main():
    application = QApplication([])
    application.setQuitOnLastWindowClosed(False)
    threadpool_limits(1)  # as in the real window
    sys.setswitchinterval(INTERPRETER_TURN)
    shapes = ["-".join(map(str, sizes)) for sizes in TARGETS]
    targets = [f"{shape} (target {limit:,})" for shape, limit in zip(shapes, TARGETS.values(), strict=True)]
    firsts, costs = zip(*map(measure, TARGETS), strict=True)
    for header, results, digits in (
        (["First picture, ms", *targets], firsts, 0),
        (["One frame, ms", *shapes], costs, 1),
    ):
        print_table(header, [(name, *(f"{each[name]:,.{digits}f}" for each in results)) for name in results[0]])


if __name__ == "__main__":
    main()
