"""What a user waits for in the window, and its longest stall meanwhile, on a usual input and on ten times that.

With --cpu, a wait is the processor time of all of goodgame's processes and a stall is that of the window's thread, so
other programs do not affect them.
"""

import argparse
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

os.environ["QT_QPA_PLATFORM"] = "offscreen"

import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, QPoint, Qt, QTimer, qInstallMessageHandler
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

import goodgame
from benchmarks.composed import Scene, compose
from benchmarks.timing import print_table
from goodgame.data.mnist import load_mnist
from goodgame.session.commands import columns, exercises, files, playing, shelf, stage, surgery
from goodgame.session.exercises.examples import SMALL
from goodgame.session.figures.views import Look, View
from goodgame.session.keys import BreakPage, TabKey
from goodgame.session.process.client import Client
from goodgame.session.state import MNIST, Kept, SaveStatus
from goodgame.ui.actions import files as file_actions
from goodgame.ui.app import INTERPRETER_TURN
from goodgame.ui.exporting import Errand, RunRecorder, save_figure
from goodgame.ui.link import Link
from goodgame.ui.sheets.side_by_side import SideBySide
from goodgame.ui.state.focus import focus_at
from goodgame.ui.state.jobs import Job
from goodgame.ui.window import Window

BEAT_MILLISECONDS = 4


class Stopwatch:
    def __init__(self, window, by_cpu):
        self.window, self.link, self.results = window, window.link, {}
        self._by_cpu, self._process = by_cpu, psutil.Process()

    def time(self, name, *actions):
        """Do each action, and wait until all that follows from it is on the screen."""
        self.wait(lambda: self.link.snapshot.saved == SaveStatus.SAVED or not self._by_cpu)
        began, waits = self._now(), [self.wait(action=action) for action in actions]
        self.results[name] = (self._now() - began - sum(idle for _, idle in waits), max(stall for stall, _ in waits))

    def wait(self, condition=lambda: True, action=lambda: None):
        """Returns the longest stall, and the processor time that went to looking whether it is over."""
        clock = time.thread_time if self._by_cpu else time.perf_counter
        loop, timer = QEventLoop(), QTimer(interval=BEAT_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        beat, stall, looking, was_over = clock(), 0, 0, False

        def look():
            nonlocal beat, stall, looking, was_over
            stall, began = max(stall, clock() - beat), clock()
            is_over = self._is_at_rest() and condition()
            if is_over and was_over:  # the beat between the two leaves time to paint
                loop.quit()
            beat, looking, was_over = clock(), looking + clock() - began, is_over

        action()
        timer.timeout.connect(look)
        timer.start()
        loop.exec()
        timer.stop()
        return stall, looking * self._by_cpu

    def _is_at_rest(self):
        if self.link.waiting or self.link.snapshot.training or not self.link.snapshot.score_is_current:
            return False
        return not (self.link.findChildren(Errand) or any(job.busy for job in self.window.findChildren(Job)))

    def _now(self):
        if not self._by_cpu:
            return time.perf_counter()
        others = sum(sum(each.cpu_times()[:4]) for each in self._process.children())
        return time.process_time() + sum(self._process.cpu_times()[2:4]) + others


def trained(shape, **settings):
    model = goodgame.Model(shape, preset="conv" if "c" in shape else None, last_sample=3200, **settings)
    model.train(progress=False)
    return model


def open_tabs(watch, *keys):
    for key in keys:
        watch.time(key, partial(watch.window.tabs.open, key))
    watch.window.tabs.open(TabKey.LOG)


def network(watch, folder, shape):
    link, walk = watch.link, watch.link.walk
    trained(shape).save(foreign := folder / "network.onnx")
    watch.time("Open an ONNX file", link.bound(files.open_any, foreign))
    open_tabs(watch, TabKey.MISTAKES, TabKey.WEIGHTS, TabKey.MAP, *BreakPage)
    watch.time("Inspect a unit", partial(link.inspection.pin, focus_at(link.snapshot.network, 2, 0)))
    link.inspection.pin(None)
    link.shown.show_row(link.snapshot.preferences.part, 0)
    watch.time("One step, all of it", walk.begin, *(partial(walk.go_to, at) for at in range(1, len(walk.moments))))
    walk.leave()
    for name, view, file in (("A figure of the stage", View.STAGE, "a.png"), ("Record one step", View.STEP, "a.gif")):
        watch.time(name, partial(save_figure, link, link.subject(view), Look(), folder / file))
    link.send(playing.configure, last_sample=3200)
    watch.time("Record a run", partial(RunRecorder, link, link.subject(View.RUN), Look(), folder / "run.gif"))


def full_shelf(watch, folder, count):
    window, link = watch.window, watch.link
    for seed in range(count):
        link.send(shelf.add, Kept(f"Seed {seed}", trained("784-16-16-10", seed=seed).learner, MNIST, None))
    open_tabs(watch, TabKey.COMPARE)
    window.tabs.open(TabKey.COMPARE)
    left, top, width, height = window.stage.places.grid
    path = [QPoint(round(left + width * (0.25 + at / 40)), round(top + height * (0.2 + at / 33))) for at in range(20)]
    QTest.mousePress(window.stage, Qt.MouseButton.LeftButton, pos=path[0])
    watch.time("Draw, with every answer", *(partial(QTest.mouseMove, window.stage, point) for point in path[1:]))
    QTest.mouseRelease(window.stage, Qt.MouseButton.LeftButton, pos=path[-1])
    keys = [each.key for each in link.snapshot.shelf]
    watch.time("Side by side", lambda: SideBySide.open_over(window, link).choose(keys[:2]))
    window.findChild(SideBySide).close()
    window.tabs.open(TabKey.CURVES)
    watch.time("Overlay all their curves", partial(window.tabs.current().show_overlaid, set(keys)))
    watch.time("Save the whole game", link.bound(files.save, folder / "a.goodgame"))
    watch.time("Open the whole game", link.bound(files.open_any, folder / "a.goodgame"))


def history(watch, folder, count):
    for place in range(count):
        watch.link.send(playing.configure, learning_rate=0.01 + place / 10_000)
    open_tabs(watch, TabKey.LOG)
    watch.time("Grow a neuron", watch.link.bound(surgery.grow_beside, watch.link.snapshot.network.ids[0][0]))
    watch.time("Undo all of it", watch.link.bound(playing.go_to, 0))


def page(watch, folder, characters):
    rows, random = round((characters / 1.6) ** 0.5), np.random.default_rng(0)
    (path := folder / "page.jpg").write_bytes(compose(Scene(rows, characters // rows), load_mnist().train, random)[0])
    watch.time("Read a page", watch.link.bound(stage.open_picture, path))


def table(watch, folder, size):
    rows, count = map(int, size.split("×"))
    values = np.random.default_rng(0).normal(size=(rows, count))
    titles = ",".join([*(f"column {at}" for at in range(count - 1)), "target"])
    np.savetxt(path := folder / "table.csv", values, "%.3f", ",", header=titles, comments="")
    watch.time("Open it", watch.link.bound(files.open_data, path))
    open_tabs(watch, TabKey.DATA, TabKey.MISTAKES, TabKey.FIT, TabKey.WEIGHTS)
    watch.time("Show its columns' roles", watch.link.bound(columns.review))


def school_class(watch, folder, students):
    watch.link.send(exercises.open_example, SMALL)
    for number in range(students):
        watch.link.send(shelf.replace_network, "Set up", goodgame.Model(seed=number).learner)
        watch.link.send(exercises.sign, f"Student {number}")
        watch.link.send(exercises.hand_in, folder / f"{number}.goodgame")
    watch.time("Mark them", partial(file_actions.mark, watch.window, [folder]))


CASES = {
    "dense": (network, "784-16-16-10", "784-160-64-10"),
    "filters": (network, "784-8c5-p2-16c5-p2-16-10", "784-32c3-p2-64c3-p2-128-10"),
    "shelf": (full_shelf, 10, 100),
    "history": (history, 30, 300),
    "characters": (page, 40, 400),
    "rows": (table, "5000×20", "50000×20"),
    "columns": (table, "5000×20", "5000×200"),
    "students": (school_class, 10, 100),
}


def measure(play, size, by_cpu):
    """Called in a new process, as on a first start, so that opening a tab includes importing and building it."""
    qInstallMessageHandler(lambda *_: None)  # without a screen, Qt warns about every window
    QApplication([]).setQuitOnLastWindowClosed(False)
    threadpool_limits(1)  # these two as in the real window
    sys.setswitchinterval(INTERPRETER_TURN)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["GOODGAME_HOME"] = str(Path(folder, "home"))
        window = Window(Link(Client()))
        window.resize(1440, 900)
        window.show()
        try:
            watch = Stopwatch(window, by_cpu)
            watch.wait(lambda: window.tabs.panels)
            play(watch, Path(folder), size)
        finally:
            window.finish()
    return watch.results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"{', '.join(CASES)} (default: all)")
    parser.add_argument("--cpu", action="store_true")
    chosen = parser.parse_args()
    for name in chosen.cases or CASES:
        play, *sizes = CASES[name]
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as process:
            usual, large = process.map(partial(measure, play, by_cpu=chosen.cpu), sizes)
        rows = []
        for feature in usual:
            (wait, stall), (long_wait, long_stall) = usual[feature], large[feature]
            times = [f"{1000 * each:,.0f} ms" for each in (wait, long_wait, stall, long_stall)]
            rows.append([feature, *times[:2], f"{long_wait / wait:.1f}×", *times[2:]])
        print_table([name.capitalize(), *map(str, sizes), "Ratio", "Stall", "Stall, large"], rows)


if __name__ == "__main__":
    main()
