"""Scripts that play the real program for `window.py`. Each is a generator that yields what it waits for: a number of
seconds or a condition. It imports nothing heavy before goodgame does, so that the start is timed as users meet it.
"""

import json
import sys
import time
import traceback

clock = time.perf_counter


class Meter:
    """A frame is all the taking of snapshots and painting, of any panel, from one picture of the stage to the next."""

    def __init__(self):
        self.frames, self.painted_at, self._work = [], 0.0, 0.0
        self.first_painted = 0.0
        self.stall, self._beat, self._stage_was_painted = 0.0, clock(), False

    def attach(self, window_class, link_class, stage_class):
        from PySide6.QtCore import QEvent

        handle, receive, paint = window_class.event, link_class._receive, stage_class.paintEvent

        def event(window, event):
            if event.type() != QEvent.Type.UpdateRequest:
                return handle(window, event)
            began = clock()
            handled = handle(window, event)
            self._work += clock() - began
            if self._stage_was_painted:
                self.frames.append(self._work)
                self.painted_at, self._work, self._stage_was_painted = clock(), 0.0, False
            return handled

        def _receive(link, message):
            began = clock()
            receive(link, message)
            self._work += clock() - began

        def paint_event(stage, event):
            paint(stage, event)
            self._stage_was_painted, self.first_painted = True, self.first_painted or time.time()

        window_class.event, link_class._receive, stage_class.paintEvent = event, _receive, paint_event

    def beat(self):
        self.stall, self._beat = max(self.stall, clock() - self._beat), clock()

    def restart(self):
        self.frames, self._work, self.stall, self._beat = [], 0.0, 0.0, clock()


def at_rest(window):
    from goodgame.ui.state.jobs import Job

    link = window.link
    return lambda: (
        not link.waiting and link.snapshot.score_is_current and not any(job.busy for job in window.findChildren(Job))
    )


def train_flat_out(window):
    from goodgame.session.commands import playing

    window.link.prefer(pace=0)
    window.link.send(playing.configure, epochs=0)
    window.link.send(playing.train)


def frames(window, meter, shape, tab):
    """Also gives the processor time that the window's thread spends on a frame, which other programs do not affect."""
    import numpy as np

    from goodgame.session.commands import surgery

    window.link.send(surgery.reshape, shape)
    window.tabs.open(tab)
    yield 1
    train_flat_out(window)
    yield 1
    meter.restart()
    began, spent, seen = clock(), time.thread_time(), window.link.snapshot.progress.samples_seen
    yield 6
    spent = time.thread_time() - spent
    seconds, (median, p95) = clock() - began, 1000 * np.percentile(meter.frames, [50, 95])
    speed = (window.link.snapshot.progress.samples_seen - seen) / seconds
    return {
        "rate": len(meter.frames) / seconds,
        "cpu": 1000 * spent / len(meter.frames),
        "median": median,
        "p95": p95,
        "stall": 1000 * meter.stall,
        "speed": speed,
    }


def latency(window, meter):
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    link, stage, left = window.link, window.stage, Qt.MouseButton.LeftButton
    times = {"Stroke to new prediction, during a run": [], "Click to grown neuron, during a run": []}
    strokes, clicks = times.values()
    train_flat_out(window)
    yield 2
    x, y, side, _ = stage.places.grid
    QTest.mousePress(stage, left, pos=QPoint(round(x + 60), round(y + 50)))
    for step in range(60):
        began = clock()
        QTest.mouseMove(stage, QPoint(round(x + side * (0.25 + step % 30 / 60)), round(y + side * (0.2 + step / 100))))
        yield lambda began=began: meter.painted_at > began
        strokes.append(1000 * (meter.painted_at - began))
        yield 0.02
    QTest.mouseRelease(stage, left)
    for _ in range(12):
        size, began = link.snapshot.network.sizes[1], clock()
        QTest.mouseClick(stage, left, pos=QPoint(*(round(each) for each in stage.places.entries[1][3] + (9, 0))))
        yield lambda size=size: link.snapshot.network.sizes[1] > size
        arrived = clock()
        yield lambda arrived=arrived: meter.painted_at > arrived - 0.002
        clicks.append(1000 * (meter.painted_at - began))
        yield 0.23
    return times


def waits(window, meter):
    import os
    from pathlib import Path

    from goodgame.session.commands import files, playing, surgery
    from goodgame.session.process.channel import WorkerRequest

    link, results, file = window.link, {}, Path(os.environ["GOODGAME_HOME"]) / "network.safetensors"

    def timed(name, start, done=lambda: not link.waiting):
        yield at_rest(window)
        yield 0.2
        meter.restart()
        began = clock()
        start()
        yield done
        meter.beat()
        results[name] = (1000 * (clock() - began), 1000 * meter.stall)

    def autosave():
        link.client.send(WorkerRequest.SAVE)
        link.send(playing.remember)

    for shape in ("784-16-16-10", "784-2048-2048-10"):
        yield from timed(
            f"{shape}: a new shape", lambda shape=shape: [link.send(files.new), link.send(surgery.reshape, shape)]
        )
        link.send(playing.configure, last_sample=3200)
        link.send(playing.train)
        yield lambda: not link.waiting and not link.snapshot.training
        incorrect = window.browser.state.buttons["incorrect"].click
        yield from timed(
            f"{shape}: filter 60,000 samples", incorrect, lambda: " of " in window.browser.position.field.text()
        )
        window.browser.state.buttons["all"].click()
        yield from timed(
            f"{shape}: grow a neuron", lambda: link.send(surgery.grow_beside, link.snapshot.network.ids[0][0])
        )
        yield from timed(f"{shape}: undo", link.bound(playing.undo))
        yield from timed(f"{shape}: undo, with its score", link.bound(playing.undo), at_rest(window))
        yield from timed(f"{shape}: autosave", autosave)
        yield from timed(f"{shape}: save", link.bound(files.save, file))
        yield from timed(f"{shape}: open", link.bound(files.open_any, file))
        yield from timed(f"{shape}: the other palette", window.appearance.toggle_palette, lambda: meter.frames)
    return results


def start(window, meter):
    yield lambda: meter.first_painted
    meter.restart()
    yield lambda: window.tabs.panels
    made = clock()
    window.stage.update()
    yield lambda: meter.painted_at > made
    return {"painted": meter.first_painted, "plotted": time.time(), "stall": meter.stall}


def resources(window, meter, minutes):
    import psutil

    family = [psutil.Process(), *psutil.Process().children()]

    def busy():
        return sum(sum(process.cpu_times()[:2]) for process in family)

    yield 5
    before = busy()
    yield -10
    idle = (busy() - before) / 10
    train_flat_out(window)
    megabytes = []
    for _ in range(10):
        yield -6 * float(minutes)
        megabytes.append(sum(process.memory_info().rss for process in family) / 1e6)
    return {"idle": idle, "megabytes": megabytes}


def attach(scenario, arguments):
    """Run the script once the window is shown. A negative wait is one without the meter's heartbeat."""
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtWidgets import QApplication

    from goodgame.ui.link import Link
    from goodgame.ui.stage.stage import Stage
    from goodgame.ui.window import Window

    meter, show = Meter(), Window.show
    meter.attach(Window, Link, Stage)

    def shown(window):
        show(window)
        script, timer = scenario(window, meter, *arguments), QTimer(window, timerType=Qt.TimerType.PreciseTimer)
        ready = [lambda: True]

        def tick():
            meter.beat()
            if not ready[0]():
                return
            try:
                wait = next(script)
            except BaseException as end:
                timer.stop()
                QApplication.exit()
                if isinstance(end, StopIteration):
                    print(json.dumps(end.value))
                else:
                    traceback.print_exc()
                return
            until = 0 if callable(wait) else clock() + abs(wait)
            ready[0] = wait if callable(wait) else lambda: clock() >= until - 0.001
            timer.start(1 if callable(wait) else round(-1000 * wait) if wait < 0 else 4)

        timer.timeout.connect(tick)
        timer.start(1)

    Window.show = shown


if __name__ == "__main__":
    from goodgame.cli import main
    from goodgame.ui import launch

    def load_and_attach(load=launch.load_commands):
        """Qt is imported at the same point as it is for users."""
        load()
        attach(globals()[sys.argv[1]], sys.argv[2:])

    launch.load_commands = load_and_attach
    sys.exit(main([]))
