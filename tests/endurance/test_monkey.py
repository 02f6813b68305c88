"""A monkey is led through every view of the window, mostly while a network trains.

With `GOODGAME_LONG=1` there are eight parts of 25,000 events, which also fail on a stall or on growing memory. They can
run side by side. `GOODGAME_SEED` varies them.
"""

import gc
import os
import pkgutil
import sys
from functools import partial
from importlib import import_module
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
import pytest
from monkey import Monkey
from pages import handwritten
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

import goodgame.ui
from goodgame.files.memory import share_one_heap
from goodgame.session.commands import columns, exercises, experiments, files, playing, shelf, surgery
from goodgame.session.exercises.examples import SMALL
from goodgame.session.experiments import EXPERIMENTS
from goodgame.session.history import History
from goodgame.session.keys import BreakPage, TabKey
from goodgame.session.session import Session
from goodgame.ui.actions.files import mark
from goodgame.ui.app import INTERPRETER_TURN
from goodgame.ui.panels.panel import Panel
from goodgame.ui.sheets.sheet import SheetDialog
from goodgame.ui.sheets.side_by_side import SideBySide
from goodgame.ui.state.memory import free_all_garbage

LONG = bool(os.environ.get("GOODGAME_LONG"))
SEED = int(os.environ.get("GOODGAME_SEED", "1"))
PARTS, EVENTS, EVENTS_A_VIEW = (8, 25_000, 100) if LONG else (2, 200, 10)
EVENTS_A_HISTORY = 500
"""The history is emptied this often. It may rightly hold 200 MB, which would hide a leak in the worker."""
LONGEST_TURN = 0.5
"""Seconds of CPU time in the window's thread, which other programs cannot lengthen by taking the processor."""
MOST_GROWTH = {"window's MB": 30, "worker's MB": 40, "Qt objects": 200}
"""From the second quarter of a part, when every view has been built, to the last."""
SIZES = [(1280, 720), (1093, 614), (1440, 900)]
SHAPES = {
    "dense": ["784-16-16-10", "784-40-10", "784-12-8-6-10"],
    "convolutional": ["784-4c5-p2-6c3-p2-8-10", "784-p2-5c3s2same-a2-10"],
}
SHEETS = ["Export the Stage", "Add a Class", "Sweep", "Make an Exercise", "Preview the Warps", "Glossary"]
SHEETS += ["Gestures and Keys", "About goodgame", "Type or Edit a Table"]


class Tour:
    """Opens one view after another, since a monkey alone would seldom find most of them."""

    def __init__(self, monkey, trained, shapes, folder):
        self.monkey, self.trained, self.shapes, self.folder = monkey, trained, shapes, folder
        self.window, self.link, self.chance = monkey.window, monkey.game.link, monkey.chance
        tabs = [*(key for key in TabKey if key not in (TabKey.FIT, TabKey.BREAK_IT)), *BreakPage]
        self.stops = [
            *(partial(self.tab, key) for key in tabs),
            *(partial(self.choose, text) for text in (*SHEETS, "Present", "Light", "Dark")),
            *(self.page, self.columns),
            *(
                self.walk,
                self.walk,
                self.walk,
                self.drawing,
                self.side_by_side,
                self.experiment,
                self.exercise,
                self.hand_ins,
                self.inferred,
            ),
            *(self.xor, self.regression),
        ]

    def go_to(self, stop):
        self.tidy_up()
        view = stop()
        sheets = filter(QWidget.isVisible, self.window.findChildren(SheetDialog))
        self.monkey.favourite = view or next(sheets, self.window)

    def tidy_up(self):
        """Go back to a network that is training in a bare window. The shelf is kept short, as its memory is no leak."""
        while popup := QApplication.activePopupWidget():
            popup.close()
        for floating in filter(QWidget.isWindow, self.window.findChildren(QWidget)):
            floating.close()
        if self.window.appearance.is_presenting:
            self.choose("Present")
        self.link.walk.leave()
        self.window.activateWindow()
        self.send(playing.cancel_background_work)
        if self.link.snapshot.experiment:
            self.link.send(experiments.leave)
        if older := self.link.snapshot.shelf[:-3]:
            self.link.send(shelf.delete, [kept.key for kept in older])
        self.link.send(files.open_built_in, "mnist")
        self.link.send(shelf.replace_network, "Set up", self.trained)
        self.link.send(surgery.reshape, self.chance.choice(self.shapes))
        self.link.send(playing.configure, epochs=0)
        self.link.prefer(stage_hidden=False, pace=self.chance.choice([30, 1000, 5000]))
        self.send(playing.train)

    def send(self, command, *arguments):
        self.link.send(command, *arguments)
        self.monkey.wait_for_worker()

    def choose(self, text):
        (entry,) = (each for each in self.monkey.menu_entries if each.iconText() == text)
        with self.monkey.turn(f"choose {text}"):
            entry.trigger()

    def tab(self, key):
        with self.monkey.turn(f"open {key}"):
            self.window.tabs.open(key)
        return self.window.tabs.current()

    def open(self, name):
        self.send(files.open_any, self.folder / name)

    def page(self):
        self.link.prefer(normalise=True)
        self.open("page.png")

    def columns(self):
        self.open("prices.csv")
        self.send(columns.review)

    def walk(self):
        self.link.shown.show_row("train", self.chance.randrange(1000))
        self.choose("One Step, Slowly")
        with self.monkey.turn("walk on"):
            self.link.walk.go_to(self.chance.randrange(len(self.link.walk.moments)))
        return self.window.area

    def drawing(self):
        self.send(playing.pause)
        self.choose("Clear the Input")
        self.monkey.game.draw([(self.chance.random(), self.chance.random()) for _ in range(5)])
        return self.window

    def side_by_side(self):
        with self.monkey.turn("open side by side"):
            SideBySide.open_over(self.window, self.link).choose([kept.key for kept in self.link.snapshot.shelf[:2]])

    def experiment(self):
        self.send(experiments.start, self.chance.choice(EXPERIMENTS).key)
        return self.window.experiment

    def exercise(self):
        self.open("work.goodgame")
        return self.window.exercise

    def hand_ins(self):
        with self.monkey.turn("mark a class"):
            mark(self.window, [self.folder])

    def inferred(self):
        self.open("network.npz")
        self.choose("What Was Inferred")

    def xor(self):
        self.link.send(files.open_built_in, "xor")
        self.send(playing.train)
        return self.window.area

    def regression(self):
        self.open("prices.csv")
        self.send(playing.train)
        return self.tab(TabKey.FIT)


@pytest.fixture
def own_files(tmp_path, trained, monkeypatch):
    """The files that the tour opens. They are the only ones that Save can know of."""
    (folder := tmp_path / "files").mkdir()
    monkeypatch.chdir(folder)
    handwritten("17241\n42717").save(folder / "page.png")
    rows = np.random.default_rng(0).uniform(1, 9, (60, 2))
    table = "\n".join(f"{one:.2f},{other:.2f},{one * other:.2f}" for one, other in rows)
    (folder / "prices.csv").write_text(f"width,length,target\n{table}")
    np.savez(folder / "network.npz", **{f"w{layer}": each for layer, each in enumerate(trained.network.weights)})
    exercises.open_example(session := Session(), SMALL)
    exercises.sign(session, "A student")
    exercises.hand_in(session, folder / "work.goodgame")
    return folder


@pytest.fixture
def as_in_the_app():
    """The settings that the app makes at its start."""
    share_one_heap()
    before = sys.getswitchinterval()
    sys.setswitchinterval(INTERPRETER_TURN)
    yield
    gc.unfreeze()
    sys.setswitchinterval(before)


def all_panels():
    """Every class of panel that is not just a base of others."""
    for module in pkgutil.walk_packages(goodgame.ui.__path__, "goodgame.ui."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
    kinds = [Panel]
    for kind in kinds:
        kinds += kind.__subclasses__()
    return [kind for kind in kinds if not kind.__subclasses__()]


def sizes(game):
    """The window frees its garbage only twice a minute, and up to 50 MB of it would blur what the window holds."""
    free_all_garbage()
    window, worker = (psutil.Process(pid).memory_info().rss >> 20 for pid in (None, game.link.client.process.pid))
    return dict(zip(MOST_GROWTH, (window, worker, len(game.window.findChildren(QObject))), strict=True))


def medians_of_quarters(values):
    return [int(np.median(quarter)) for quarter in np.array_split(values, 4)]


@pytest.mark.parametrize("part", range(PARTS), ids=lambda part: f"part{part + 1}")
def test_a_monkey_breaks_nothing(as_in_the_app, open_window, own_files, trained, tmp_path, capsys, part):
    """Exceptions, Qt's warnings, the worker's errors and leaked windows fail every test of the window."""
    game = open_window(size := SIZES[part % len(SIZES)])
    gc.freeze()  # as the app does
    monkey, worker, kind = Monkey(game, SEED * PARTS + part), game.link.client.process, list(SHAPES)[part % 2]
    tour, samples = Tour(monkey, trained, SHAPES[kind], own_files), []
    stops = cycle(tour.stops if LONG else tour.stops[part::PARTS])
    for event in range(EVENTS):
        if event % EVENTS_A_VIEW == 0:
            tour.go_to(next(stops))
            samples.append(sizes(game))
        monkey.act()
        if event % EVENTS_A_HISTORY == 0:
            game.link.send(setattr, "history", History())
        if event % 10 == 0:
            monkey.wait_for_worker()

    tour.tidy_up()
    seen = game.snapshot.progress.samples_seen
    game.until(lambda: game.snapshot.progress.samples_seen > seen)
    assert game.link.client.process is worker
    assert all(Path(path).is_relative_to(tmp_path) for path in game.snapshot.preferences.recent)
    if not LONG:
        return

    reached = sorted((monkey.reached[panel], panel.__name__) for panel in all_panels())
    quarters = {name: medians_of_quarters([each[name] for each in samples]) for name in MOST_GROWTH}
    with capsys.disabled():
        print(f"\nPart {part + 1}, seed {SEED}: {EVENTS:,} events on {kind} networks, at {size[0]}×{size[1]}")
        print(f"  99% of {len(monkey.turns):,} turns took under {1000 * np.quantile(monkey.turns, 0.99):.0f} ms")
        print("  slowest:", "; ".join(f"{1000 * seconds:.0f} ms, {doing}" for seconds, doing in monkey.slowest))
        print("  in each quarter:", "; ".join(f"{name} {medians}" for name, medians in quarters.items()))
        print(f"  {len(reached)} kinds of panel; the least visited, {reached[0][1]}, got {reached[0][0]} events")
    assert [name for events, name in reached if not events] == []
    assert max(monkey.turns) < LONGEST_TURN
    assert [name for name, (_, second, _, last) in quarters.items() if last - second > MOST_GROWTH[name]] == []
