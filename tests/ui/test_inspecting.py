import csv
import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest

from driver import CONTROL, LEFT, PLAIN, SEVEN
from goodgame.data.dataset import Dataset
from goodgame.engine.analysis.morphing import STEPS
from goodgame.engine.analysis.tracing import evidence
from goodgame.engine.learner import Learner
from goodgame.engine.samples import Samples
from goodgame.engine.scoring import predict, score
from goodgame.engine.settings import Settings
from goodgame.engine.shapes import parse_shape
from goodgame.session.commands import files, lessons, playing, surgery
from goodgame.session.sample import Sample
from goodgame.ui import theme
from goodgame.ui.state.changes import Local
from goodgame.ui.state.focus import ClassFocus, NeuronFocus, WeightFocus, focus_at, weight_at

VIEWS = ("Mistakes", "Weights", "Map", "Break it")


def click_cell(game, grid, place):
    game.click(grid.viewport(), grid.cell(place).center().toPoint())


def summary(game):
    return game.window.tabs.summary.text()


def test_the_inspector_tells_the_truth_about_a_neuron_a_weight_and_a_class(trained_game):
    game, inspector, link = trained_game, trained_game.window.inspector, trained_game.link
    assert inspector.guide.isVisible()
    assert inspector.facts.facts["Answer"] == game.answer()

    index = int(link.shown.neurons[1].argmax())
    game.hover(game.neuron(1, index))
    game.until(lambda: isinstance(link.inspection.focus, NeuronFocus))
    game.settle()
    assert inspector.title.text() == f"Hidden 1 · neuron {index + 1}"
    assert np.array_equal(inspector.figures.figures[0].values, game.snapshot.network.weights[0][:, index])
    *terms, total = (line[-1] for line in inspector.sum.lines)
    assert sum(terms) == pytest.approx(total, abs=1e-4) == link.shown.neurons[1][index]
    assert inspector.scroller.verticalScrollBar().maximum() == 0
    click_cell(game, inspector.favourites, 0)
    strongest = (game.snapshot.dataset.test.inputs @ game.snapshot.network.weights[0][:, index]).argmax()
    assert (link.shown.sample.part, link.shown.sample.row) == ("test", strongest)

    before, promised = game.snapshot.score.accuracy, inspector.facts.facts["Accuracy without it"]
    game.click(inspector.buttons["Mute"])
    assert promised.startswith(f"{game.snapshot.score.accuracy:.2%} (−")
    assert inspector.facts.facts["Accuracy with it"].startswith(f"{before:.2%} (+")
    game.click(inspector.buttons["Mute"])
    game.click(inspector.buttons["Grow"])
    assert game.snapshot.network.sizes[1] == 17

    source, neuron = inspector.sum.sources[0], link.inspection.focus
    game.click(inspector.sum, QPoint(20, 8))
    assert (link.inspection.focus, inspector.pin.text()) == (WeightFocus(source, neuron), "Pinned")
    game.type_into(inspector.weight, "-2,5")
    assert game.snapshot.network.weights[0][source, index] == -2.5
    assert inspector.facts.facts["Contribution"] == f"−{2.5 * link.shown.neurons[0][source]:.2f}"
    game.type_into(inspector.weight, "much")
    assert inspector.weight.text() == "-2.5"
    game.click(inspector.pin)
    game.click(game.stage, game.neuron(1, index), modifier=CONTROL)
    game.click(inspector.buttons["Restart"])
    assert game.snapshot.network.weights[0][source, index] != -2.5
    game.click(inspector.buttons["Remove"])
    assert (game.snapshot.network.sizes[1], link.inspection.focus, inspector.guide.isVisible()) == (16, None, True)

    game.hover(game.tile("8"))
    game.until(lambda: link.inspection.overlay is not None)
    game.hover(QPoint(3, 3))
    game.until(lambda: link.inspection.overlay is None)
    assert link.inspection.focus is None
    game.click(game.stage, game.tile("8"), modifier=CONTROL)
    assert link.inspection.focus == ClassFocus("8")
    for change in (lambda: link.shown.show_row("train", 17), lambda: link.send(playing.step)):
        change()
        game.settle()
        assert np.array_equal(link.inspection.overlay, evidence(game.snapshot.network, link.shown.sample.inputs, 8))
    game.click(inspector.pin)
    assert link.inspection.overlay is None


def test_mistakes_and_confusion_follow_the_chosen_set_and_lead_to_the_stage(trained_game, tmp_path, monkeypatch):
    game, link, released = trained_game, trained_game.link, threading.Event()
    monkeypatch.setattr("goodgame.ui.state.scores.score", lambda *arguments: released.wait(30) and score(*arguments))
    game.window.tabs.open("Mistakes")
    game.until(lambda: "mistakes" in summary(game))
    first_look, early = summary(game), set(game.window.tabs.current().grid.rows)
    released.set()
    game.settle()
    assert first_look.startswith(f"Catching up · {len(early)} mistakes in the first 6,001 of the training set")
    assert early == {row for row in game.window.tabs.current().grid.rows if row < 6001}

    game.click(game.window.browser.part.buttons["test"])
    panel, marked = game.tab("Mistakes"), game.snapshot.score
    assert summary(game) == f"{marked.samples - marked.hits} mistakes in the test set"
    click_cell(game, panel.grid, 0)
    assert (link.shown.sample.part, game.answer() == link.shown.sample.label) == ("test", False)
    assert link.shown.neurons[-1].max() == pytest.approx(marked.confidence[~marked.correct].max(), abs=1e-5)
    game.click(game.window.tabs.export)
    game.pick("Mistakes as a table")
    game.choose_file(tmp_path / "wrong.csv")
    rows = list(csv.reader((tmp_path / "wrong.csv").read_text().splitlines()))
    assert (len(rows) - 1, rows[1][0]) == (marked.samples - marked.hits, str(link.shown.sample.row + 1))

    game.click(panel.matrix, panel.matrix.cell(4, 8).center().toPoint())
    game.press("Right")
    assert len(panel.grid.rows) == np.count_nonzero((marked.labels == 4) & (marked.predictions == 9))
    click_cell(game, panel.grid, 1)
    assert (link.shown.sample.label, game.answer()) == ("4", "9")
    game.send(surgery.remove_class, "0")
    assert panel.heading.text().startswith("4 taken for 9")
    assert panel.matrix.current == (3, 8)

    game.click(game.window.browser.part.buttons["mine"])
    assert (panel.table(), panel.grid.empty_text[:13]) == (None, "Mine is empty")
    game.send(lessons.add_to_mine, [Sample.of(game.snapshot.dataset.train, "train", 2)], "7")
    assert summary(game) == "1 mistake in Mine"


def test_the_map_follows_a_drawing_and_the_weights_show_a_layer_dying(trained_game):
    game, link = trained_game, trained_game.link
    panel = game.tab("Map")
    assert [each.layer for each in panel.maps] == [0, 1, 2, 3]
    scatter, shown = panel.scatters[2], panel.maps[2]
    spots = scatter.on_screen(shown.points)
    dot = int(spots[:, 0].argmax())
    game.click(scatter, QPointF(*spots[dot].tolist()).toPoint())
    assert link.shown.sample.row == shown.rows[dot]
    assert (scatter.marker - QPointF(*spots[dot].tolist())).manhattanLength() < 0.1
    game.click(game.stage.tray.clear)
    assert scatter.marker is None
    markers = []
    link.changed.connect(
        lambda changes: Local.SAMPLE in changes and markers.append(scatter.marker.toTuple()) if scatter.marker else None
    )
    game.draw(SEVEN)
    assert len(set(markers)) >= 3
    game.send(surgery.grow_beside, game.snapshot.network.ids[1][0])
    assert panel.maps[2].network is game.snapshot.network
    assert np.median(np.abs(scatter.on_screen(panel.maps[2].points) - spots)) < 8

    panel = game.tab("Weights")
    assert not panel.revive.isVisible()
    game.click(panel.layers.viewport(), panel.layers.line(2).center().toPoint())
    assert panel.grid.tiles.shape == (17, 784)
    game.click(panel.view.buttons["own"])
    assert np.array_equal(panel.grid.tiles, game.snapshot.network.weights[1].T)
    QTest.mouseMove(panel.grid.viewport(), panel.grid.cell(2).center().toPoint())
    game.until(lambda: link.inspection.focus == focus_at(game.snapshot.network, 2, 2))
    click_cell(game, panel.grid, 3)
    assert (link.inspection.focus, link.inspection.pinned) == (focus_at(game.snapshot.network, 2, 3), True)
    game.send(playing.configure, learning_rate=5, last_sample=8000)
    game.train()
    assert " off · on 2,000 training samples" in summary(game)
    assert not summary(game).startswith("Catching up")
    dead = sum(int(each.dead.sum()) for each in panel.layers.layers.values())
    game.click(panel.revive)
    assert f"Revived {dead} neurons" in game.snapshot.history[-1]


def test_views_that_repaint_in_turns_follow_a_run_and_end_on_its_last_weights(game):
    game.link.prefer(pace=0)
    game.link.send(playing.configure, epochs=0)
    panel = game.tab("Map")
    first = game.snapshot.network
    game.press("Space")
    game.until(lambda: all(scatter.projection.network is not first for scatter in panel.scatters))
    seen = []
    panel.summarised.connect(
        lambda _: seen.extend(each.projection.samples is panel.samples for each in panel.scatters if each.isVisible())
    )
    game.link.prefer(part="test")
    game.until(lambda: panel.maps and panel.maps[0].samples is game.snapshot.dataset.test)
    assert all(seen), "dots of the training set were shown as the test set's"
    game.press("Space")
    game.settle()
    assert {scatter.projection.network for scatter in panel.scatters} == {game.snapshot.network}

    panel = game.tab("Weights")
    tiles, layers = panel.grid.tiles, panel.layers.layers
    game.press("Space")
    game.until(lambda: panel.grid.tiles is not tiles and panel.layers.layers is not layers)
    game.press("Space")
    game.settle()
    assert np.array_equal(panel.grid.tiles, game.snapshot.network.weights[0].T)


def test_morphing_drives_the_stage_and_never_launders_a_test_sample(trained_game):
    game, link = trained_game, trained_game.link
    game.click(game.tab("Break it").choice.buttons["Morph"])
    panel = game.window.tabs.current().page
    plot = panel.plot
    assert [(stop.part, stop.label) for stop in panel.stops] == [("train", "8"), ("train", "6"), ("train", "5")]
    QTest.mousePress(plot, LEFT, PLAIN, QPoint(2, 50))
    answers = [game.answer()]
    for share in (0.5, 0.9):
        QTest.mouseMove(plot, QPoint(round(share * plot.width()), 50))
        answers.append(game.answer())
        assert link.shown.neurons[-1] == pytest.approx(plot.morph.outputs[plot.value()], abs=1e-5)
    QTest.mouseRelease(plot, LEFT, PLAIN, QPoint(round(0.9 * plot.width()), 50))
    game.settle()
    assert answers == ["8", "6", "5"]
    assert np.array_equal(game.snapshot.shown.inputs, plot.morph.inputs[plot.value()])
    assert not link.shown.sample.held_out

    link.shown.show_row("test", 0)
    game.click(panel.add)
    assert plot.value() == 3 * STEPS
    game.press("Left")
    assert link.shown.sample.held_out
    updates = game.snapshot.progress.updates, game.snapshot.network
    game.click(game.stage, game.tile("1"))
    assert (game.snapshot.progress.updates, game.snapshot.network) == updates
    game.click(panel.stop_buttons[1])
    game.pick("Remove")
    assert [stop.label for stop in panel.stops] == ["8", "5", "7"]

    game.click(panel.reset)
    assert [stop.label for stop in panel.stops] == ["8", "6", "5"]


def odd_games(mnist):
    """Commands that each set up an awkward network or data set."""
    few = replace(mnist, name="Few", train=mnist.train.spread(240), test=mnist.test.spread(100))
    names = ("<b>x</b>", "a very long name for a class of things", *map(str, range(45)))
    many = Samples(few.train.inputs[:, 200:500].copy(), np.arange(240) % 47, names, (15, 20))
    flowers = Samples(np.random.default_rng(0).normal(50, 9, (30, 1)).astype(np.float32), np.arange(30) % 2, names[:2])
    odd = Settings(activation="tanh", output="sigmoid", biases=True)
    yield files.use_data, few
    for sizes, settings in [((784, 10), odd), ((784, 1, 10), Settings()), ((784, *[5] * 20, 3), odd)]:
        yield None, Learner.fresh_for(few.train, sizes, settings)
    yield None, Learner.fresh_for(few.train, (784, 90, 40, 10), Settings())
    for shape in ("784-3c5-p2-4c3-a2-6-10", "784-p2-1c14-10"):
        yield None, Learner.fresh_for(few.train, parse_shape(shape), odd)
    unlabelled = replace(few.train, labels=np.full(240, -1), classes=())
    yield files.use_data, Dataset("Unlabelled", unlabelled)
    yield files.use_data, Dataset("Many", many)
    yield surgery.reshape, "300-2c3by5same-p2-47"
    yield files.use_data, Dataset("Flowers", flowers, input_names=("<i>width</i>",))
    yield files.open_built_in, "xor"


def test_every_view_copes_with_odd_networks_and_data(open_window, mnist):
    game = open_window((1280, 720))
    link, tabs, inspector = game.link, game.window.tabs, game.window.inspector
    for command, subject in odd_games(mnist):
        game.send(command, subject) if command else game.use(subject)
        network = game.snapshot.network
        for title in VIEWS:
            tabs.open(title)
            if tabs.key == title:
                game.settle()
                assert not tabs.current().grab().isNull()
                header, rows = tabs.current().table()
                assert all(len(row) == len(header) for row in rows)
                assert summary(game)
                assert "Catching up" not in summary(game)
        last = len(network.sizes) - 1
        for focus in (focus_at(network, 1, 0), weight_at(network, last, 0, 0), focus_at(network, last, 0)):
            link.inspection.pin(None)
            link.inspection.pin(focus)
            game.settle()
            assert not inspector.grab().isNull()
            assert "…" not in inspector.facts.facts.values()
            assert all(figure.values is not None for figure in inspector.figures.figures)
        assert inspector.facts.facts["Output"] == f"{predict(network, link.shown.sample.inputs[None])[0, 0]:.1%}"


def test_weights_are_painted_in_their_colours_for_neurons_and_for_filters(game):
    grid = game.tab("Weights").grid
    for shape in ("784-3-10", "784-3c2-10"):
        game.send(surgery.reshape, shape)
        game.send(surgery.set_weight, 0, game.snapshot.network.ids[0][0], 100)
        corner = grid.cell(0).topLeft().toPoint() + QPoint(1, 1)
        assert grid.viewport().grab().toImage().pixelColor(corner).name() == theme.palette.positive
