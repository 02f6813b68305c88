import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage, QWheelEvent
from PySide6.QtWidgets import QApplication

from driver import CONTROL, PLAIN, RIGHT, SHIFT
from goodgame.engine.layout import Layout
from goodgame.engine.learner import Learner
from goodgame.engine.settings import Settings
from goodgame.session.commands import playing
from goodgame.ui import theme
from goodgame.ui.sheets.new_class import NewClass
from goodgame.ui.sheets.table_editor import TableEditor
from goodgame.ui.stage.drawing.wires import MOST_LINES
from goodgame.ui.stage.geometry import Spot, SpotKind, StageGeometry, Viewpoint
from goodgame.ui.state.focus import NeuronFocus, WeightFocus

DEEP = (784, *range(56, 21, -2), 21, 10)


def colour_at(game, box):
    return game.stage.grab().toImage().pixelColor(round(box[0] + 4), round(box[1] + box[3] / 2)).name()


def test_the_picture_tells_the_truth(trained_game, mnist):
    game = trained_game
    score = game.snapshot.score
    for row, colour in (
        (np.flatnonzero(score.correct)[0], "positive"),
        (np.flatnonzero(~score.correct)[0], "negative"),
    ):
        game.link.shown.show_row("test", int(row))
        places = game.stage.places
        assert colour_at(game, places.tiles[mnist.test.labels[row]]) == theme.GOLD
        assert colour_at(game, places.cells[-1][score.predictions[row]]) == getattr(theme.palette, colour)

    wires, values, weights = game.stage.frame().wires, game.link.shown.neurons, game.snapshot.network.weights
    for (layer, source, target), level in zip(wires.ends.tolist(), wires.levels.tolist(), strict=True):
        assert values[layer - 1][source] != 0 != values[layer][target]
        assert np.sign(level) == np.sign(weights[layer - 1][source, target])


def test_surgery_by_mouse_and_keys_during_a_run(trained_game):
    game = trained_game
    game.send(playing.configure, epochs=0)
    game.press("Space")
    ids = game.snapshot.network.ids
    game.click(game.stage, game.neuron(1, 3))
    assert game.snapshot.network.ids[0][:4] + game.snapshot.network.ids[0][5:] == ids[0]
    game.click(game.stage, game.neuron(2, 0), RIGHT)
    assert game.snapshot.network.ids[1] == ids[1][1:]
    game.until(lambda: "→" in game.window.messenger.toast.text())

    game.click(game.stage, game.neuron(1, 0), modifier=CONTROL)
    game.press("Alt+Down")
    assert (game.link.inspection.focus, game.link.inspection.pinned) == (NeuronFocus(ids[0][1]), True)
    game.press("M")
    assert game.snapshot.network.muted == {ids[0][1]}
    game.press("Del")
    game.click(game.stage, QPoint(round(game.stage.places.centres[2]), 20))
    game.pick("Insert a layer")
    assert game.snapshot.network.sizes == (784, 16, 15, 15, 10)
    for _ in range(5):
        game.press("Ctrl+Z")
    assert (game.snapshot.network.ids, game.snapshot.training) == (ids, True)


def test_drawing_erasing_storing_and_teaching(trained_game):
    game = trained_game
    game.press("C")
    game.draw()
    seven = game.link.shown.sample
    game.press("Ctrl+2")
    game.draw([(0.3, 0.25), (0.6, 0.25)], RIGHT)
    assert game.link.shown.sample.ink.sum() < 0.8 * seven.ink.sum()
    game.press("Ctrl+Z")
    assert np.array_equal(game.link.shown.sample.ink, seven.ink)

    game.click(game.stage.tray.centre)
    assert not np.array_equal(game.link.shown.sample.inputs, seven.inputs)
    assert np.array_equal(game.link.shown.sample.ink, seven.ink)
    game.click(game.stage.tray.centre)
    game.click(game.stage.tray.slots[9])
    assert game.link.shown.sample.is_blank
    game.click(game.stage.tray.slots[2])
    game.click(game.stage, game.tile("2"), RIGHT)
    assert game.answer() == "2"

    game.link.shown.show_row("test", 0)
    game.draw()
    game.click(game.stage, game.tile("2"))
    assert "exam" in game.window.messenger.toast.text()


def test_drawing_during_a_run_starts_on_a_blank_grid_and_stays(game):
    game.send(playing.configure, epochs=0)
    game.press("Space")
    game.until(lambda: game.link.shown.sample.row > 0)
    game.draw([(0.5, 0.2), (0.5, 0.8)])
    seen = game.snapshot.progress.samples_seen
    game.until(lambda: game.snapshot.progress.samples_seen > seen + 1000)
    assert not game.link.shown.sample.ink[:, :45].any()
    game.click(game.window.status.follow)
    game.until(lambda: game.link.shown.sample.part == "train")


def test_pictures_are_dropped_and_pasted(trained_game, mnist, tmp_path):
    game, path = trained_game, tmp_path / "zero.png"
    Image.fromarray(255 - mnist.train.inputs[1].reshape(28, 28)).resize((200, 200), Image.Resampling.BICUBIC).save(path)
    game.drop(path)
    assert game.answer() == "0"
    blank = QImage(50, 50, QImage.Format.Format_RGB32)
    blank.fill(QColor("white"))
    QApplication.clipboard().setImage(blank)
    game.press("Ctrl+V")
    QApplication.clipboard().clear()
    assert "blank" in game.said


def test_a_class_with_an_odd_name_is_added_from_a_drawing(trained_game):
    game, name = trained_game, "<b>x</b>&y"
    left, top, _, _ = game.stage.places.add_tile
    game.click(game.stage, QPoint(round(left + 5), round(top + 5)))
    sheet = game.window.findChild(NewClass)
    cross = [(0.2, 0.2), (0.8, 0.8), (0.8, 0.8), (0.5, 0.5), (0.8, 0.2), (0.8, 0.2), (0.2, 0.8)]
    game.click(game.stage.tray.clear)
    game.draw(cross)
    game.click(sheet.add)
    game.type_into(sheet.name, name)
    game.click(sheet.learn)
    game.draw(cross)
    assert game.answer() == name
    assert name in game.window.messenger.toast.text()
    assert game.window.messenger.toast.textFormat() == Qt.TextFormat.PlainText

    mine = game.tab("Mine")
    game.click(mine.grid.viewport(), mine.grid.cell(0).center().toPoint())
    assert game.stage.frame().caption == f"My sample 1 · labelled {name}"
    game.click(mine.relabel)
    game.pick("8")
    assert game.snapshot.own.classes == ("8",)
    game.click(mine.grid.viewport(), mine.grid.cell(0).center().toPoint())
    game.click(mine.delete)
    assert not game.snapshot.mine


def test_class_bars_choose_what_training_sees(trained_game):
    game, bars = trained_game, trained_game.window.class_bars
    game.click(bars, bars.row_area(8).center().toPoint(), RIGHT)
    game.click(bars, bars.row_area(5).center().toPoint(), modifier=SHIFT)
    assert (game.snapshot.settings.left_out, game.snapshot.settings.boosted) == (("8",), ("5",))
    game.click(bars, bars.row_area(8).center().toPoint())
    assert game.snapshot.settings.left_out == ()


def test_a_large_network_is_zoomed_and_its_weights_picked(game):
    game.use(Learner.fresh((784, 2048, 300, 10), Settings()))
    wires = game.stage.frame().wires
    assert len(wires.lines) <= MOST_LINES < wires.active
    point = QPointF(game.neuron(1, 1000))
    turn = QWheelEvent(
        point, point, QPoint(), QPoint(0, 1200), Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(game.stage, turn)
    assert game.stage.places.visible[1].sum() < 2048 / 5
    assert abs(game.neuron(1, 1000).y() - point.y()) < 30
    game.press("Z")
    line = game.stage.frame().wires.lines[-1]
    game.click(game.stage, QPoint(round(0.3 * line[0] + 0.7 * line[2]), round(0.3 * line[1] + 0.7 * line[3])))
    assert isinstance(game.link.inspection.focus, WeightFocus)


def test_the_same_game_on_a_table(game):
    game.act("XOR")
    assert game.stage.surface.isVisible()
    assert not game.window.tabs.bar.isTabVisible(2)
    game.train()
    assert game.window.top_bar.score.figure.text() == "100.00%"
    left, top, width, _ = game.stage.places.cells[0][0]
    for x, wanted in ((left + width, 1), (left, 0)):
        game.link.shown.show_row("train", 0)
        game.click(game.stage, QPoint(round(x), round(top + 5)))
        assert round(float(game.link.shown.neurons[-1][0])) == wanted

    game.press("Ctrl+T")
    editor = game.window.findChild(TableEditor)
    editor.cells.item(4, 2).setText("one")
    editor.cells.item(4, 0).setText("x")
    game.click(editor.use)
    assert "x" in editor.note.text()
    editor.cells.item(4, 0).setText("1")
    editor.cells.item(4, 2).setText("1")
    game.click(editor.use)
    assert game.window.top_bar.score.figure.text() == "75.00%"


@pytest.mark.parametrize("size", [(600, 300), (758, 440), (918, 580), (2000, 1100)])
@pytest.mark.parametrize(
    "sizes", [(784, 10), (784, 16, 16, 10), (784, 200, 100, 10), DEEP, (784, 1, 47), (2, 8, 1), (40, 9, 3)]
)
def test_every_neuron_is_on_the_stage_apart_from_the_others(size, sizes):
    places = StageGeometry(
        Layout.of(sizes), (28, 28) if sizes[0] == 784 else None, size, 12, Viewpoint(), with_tray=True
    )
    cells = np.concatenate([*places.cells, places.tiles])
    assert cells[:, :2].min() >= 0
    assert (cells[:, :2] + cells[:, 2:] <= size).all()
    assert all(visible.all() for visible in places.visible)
    for layer in range(1, len(sizes) - 1):
        for index, (x, y, width, height) in enumerate(places.cells[layer]):
            assert places.spot_at(x + width / 2, y + height / 2) == Spot(SpotKind.NEURON, layer, index)
