"""Curves, Data, the map by neighbours and the glossary, through the window."""

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QCursor
from PySide6.QtTest import QTest

from goodgame.engine.analysis.neighbours import neighbours_kept
from goodgame.session.commands import playing, shelf
from goodgame.ui.sheets.glossary import Glossary


def train(game, **settings):
    game.send(playing.configure, **settings)
    game.link.prefer(pace=0)
    game.send(playing.train)
    game.until(lambda: game.snapshot.progress.samples_seen and not game.snapshot.training)
    game.settle()


def test_curves_count_epochs_of_the_range_and_overlay_networks_with_their_differences(game):
    game.window.resize(1280, 720)  # so that the menu at its foot is on the screen
    train(game, last_sample=500, epochs=4, validation=0.2, dropout=0.1)
    panel = game.tab("Curves")
    assert [(each.name, each.detail) for each in panel.legend.traces] == [
        ("Training", "400 of 60,000, made harder by dropout"),
        ("Validation", "100 held out"),
        ("Test", "10,000 samples"),
    ]
    assert [line.epochs[-1] for line in panel.score.chart.lines] == [4, 4, 4]
    assert [line.name for line in panel.gradients.chart.lines] == ["Hidden 1", "Hidden 2", "Output"]
    QTest.mouseMove(panel.score, QPoint(panel.score.width() - 2, 50))
    assert panel.score.readout()[-1][0] == f"Test  {game.snapshot.score.accuracy:.2%}"
    mistakes = game.tab("Mistakes")
    game.until(lambda: "on the other 59,600" in mistakes.heading.text())
    assert "on the 400 that it trains on" in mistakes.heading.text()

    game.send(shelf.keep)
    game.send(playing.reset)
    train(game, dropout=0)
    game.tab("Curves")
    game.click(panel.overlay)
    game.pick("Show")
    assert [each.detail for each in panel.legend.traces] == ["dropout 0", "dropout 0.1"]
    assert np.array_equal(panel.loss.chart.lines[1].values, game.snapshot.shelf[0].learner.curves.validation[:, 1])
    table = game.tab("Compare").shelf.networks
    assert table.columns[2].cell(table.rows[1]).text == "dropout 0.1"


def test_data_counts_and_averages_each_class_and_leads_to_its_samples(game, mnist):
    panel = game.tab("Data")
    assert [count for _, count, _ in panel.table()[1]] == np.bincount(mnist.train.labels).tolist()
    game.click(panel.averages.viewport(), panel.averages.cell(3).center().toPoint())
    game.click(panel.grid.viewport(), panel.grid.cell(1).center().toPoint())
    assert game.link.shown.sample.row == np.flatnonzero(mnist.train.labels == 3)[1]
    game.click(panel.back)
    assert len(panel.grid.rows) == 60_000


def test_the_map_by_neighbours_keeps_more_of_them_than_pca(trained_game):
    panel = trained_game.tab("Map")
    panel.method.set_value("neighbours")
    panel.method.activated.emit(1)
    trained_game.until(lambda: panel.maps)
    for each in panel.maps:
        assert each.kept > 1.5 * neighbours_kept(each.values, (each.values - each.centre) @ each.axes)
        assert np.array_equal(each.place(each.samples.inputs[each.rows[5]]), each.points[5])


def test_a_tooltip_leads_to_its_word_in_the_glossary(game):
    slider = game.window.training.controls["dropout"]
    assert "Shift+F1 explains “Dropout”" in slider.track.toolTip()
    QCursor.setPos(slider.track.mapToGlobal(slider.track.rect().center()))
    game.press("Shift+F1")
    sheet = game.window.findChild(Glossary)
    assert sheet.page.toPlainText().strip().startswith("Dropout")
    sheet.close()


def test_a_hint_has_a_button_whose_cure_can_be_undone(game):
    train(game, learning_rate=0.0003)
    banner = game.window.banner
    game.until(banner.isVisible)
    assert "0.0003 is too low" in banner.text.text()
    game.click(banner.cure)
    assert (game.snapshot.settings.learning_rate, game.snapshot.progress.samples_seen) == (0.07, 0)
    game.press("Ctrl+Z")
    assert (game.snapshot.settings.learning_rate, game.snapshot.progress.samples_seen) == (0.0003, 60_000)
