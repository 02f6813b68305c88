import csv
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLineEdit

from driver import CONTROL, LEFT, PLAIN, double_click
from goodgame import formats
from goodgame.engine import edits
from goodgame.engine.learner import Learner
from goodgame.engine.scoring import predict, score
from goodgame.engine.settings import Settings
from goodgame.session.commands import files, playing, shelf
from goodgame.ui.palettes import DARK, LIGHT
from goodgame.ui.sheets.side_by_side import SideBySide
from goodgame.ui.sheets.sweep import SweepSheet


def texts(table, title):
    model = table.model()
    titles = [model.headerData(place, Qt.Orientation.Horizontal) for place in range(model.columnCount())]
    place = next(place for place, each in enumerate(titles) if each.startswith(title))
    return [model.index(line, place).data() for line in range(model.rowCount())]


def point_of(table, name):
    return table.visualRect(table.model().index(texts(table, "Network").index(name), 0)).center()


def click_heading(game, table, place):
    game.click(table.headings.viewport(), QPoint(table.headings.sectionViewportPosition(place) + 20, 8))


def answer(network, sample):
    outputs = predict(network, sample.inputs[None])[0]
    return f"{network.classes[outputs.argmax()]} · {outputs.max():.0%}"


def test_keep_add_sort_draw_rename_delete_and_switch(trained_game, trained, mnist, tmp_path):
    game = trained_game
    panel = game.tab("Compare")
    table, accuracy = panel.shelf, f"{game.snapshot.score.accuracy:.2%}"
    assert "Press Keep" in panel.note.text() and not panel.pair.isEnabled()
    game.click(panel.keep)
    wide = Learner.fresh((784, 2000, 10), Settings())  # large enough for the answers to need a thread
    formats.write_network(wide, tmp_path / "wide.safetensors")
    game.click(panel.add)
    game.window.findChild(QFileDialog).setDirectory(str(tmp_path))
    game.choose_file("wide.safetensors")
    game.settle()
    assert texts(table, "Network") == ["On the stage", "wide", "My network"]
    assert texts(table, "Accuracy") == [accuracy, f"{score(wide.network, mnist.test).accuracy:.2%}", accuracy]
    assert texts(table, "Parameters") == ["12,960", "1,588,000", "12,960"]
    assert {each.name for each in panel.plot.best} == {"On the stage", "My network"}

    game.click(table.viewport(), point_of(table, "wide"))
    click_heading(game, table, 4)
    assert texts(table, "Network")[1:] == ["My network", "wide"] and table.selected == [game.snapshot.shelf[1].key]
    click_heading(game, table, 4)
    assert texts(table, "Network") == ["On the stage", "wide", "My network"]
    table.sort_entries()["Accuracy"]()
    assert texts(table, "Network")[1:] == ["My network", "wide"]

    game.click(game.stage.tray.clear)
    game.until(lambda: set(texts(table, "Answer")) == {"–"})
    game.draw()
    drawing = game.link.shown.sample
    expected = [answer(trained.network, drawing), answer(wide.network, drawing)]
    game.until(lambda: texts(table, "Answer")[1:] == expected)
    game.press("Ctrl+4")
    game.link.shown.show_row("train", 1)
    game.press("Ctrl+9")
    game.click(panel.view.buttons["stored"])
    assert texts(table, "Slot 4")[1:] == expected
    assert texts(table, "Slot 9")[0].startswith("0 ·") and table.model().columnCount() == 3
    game.click(panel.view.buttons["figures"])

    game.click(table.viewport(), point_of(table, "wide"))
    game.press("F2")
    game.type_into(panel.findChild(QInputDialog).findChild(QLineEdit), "=<b>x</b>")
    game.activate()
    game.click(game.window.tabs.export)
    game.pick("CSV")
    game.choose_file(tmp_path / "shelf.csv")
    exported = list(csv.DictReader((tmp_path / "shelf.csv").read_text("utf-8-sig").splitlines()))
    assert (exported[2]["network"], float(exported[1]["test accuracy"])) == ("'=<b>x</b>", game.snapshot.score.accuracy)

    game.click(table.viewport(), point_of(table, "=<b>x</b>"))
    game.press("Del")
    assert table.model().rowCount() == 2
    game.press("Ctrl+Z")
    dot = panel.plot.widget.mapFromScene(panel.plot.point_of(panel.plot.rows[0]))
    game.click(panel.plot.widget.viewport(), dot)
    assert table.selected == [panel.plot.rows[0].key] == [game.snapshot.shelf[1].key]
    QTest.mouseClick(table.viewport(), LEFT, PLAIN, point_of(table, "=<b>x</b>"))
    double_click(table.viewport(), LEFT, PLAIN, point_of(table, "=<b>x</b>"))
    game.settle()
    assert game.snapshot.network.sizes == (784, 2000, 10)

    game.send(files.open_built_in, "xor")
    assert texts(table, "Accuracy")[1:] == ["other data"] * 2 and texts(table, "Answer")[1:] == ["–"] * 2
    game.send(playing.undo)
    assert texts(table, "Accuracy")[1] == accuracy


def test_a_wrong_answer_is_marked_in_the_colour_of_the_present_theme(trained_game, trained, mnist):
    game = trained_game
    table = game.tab("Compare").shelf
    wrong = np.flatnonzero(predict(trained.network, mnist.test.inputs[:200]).argmax(axis=1) != mnist.test.labels[:200])
    game.link.shown.show_row("test", int(wrong[0]))
    game.until(lambda: texts(table, "Answer") == [answer(trained.network, game.link.shown.sample)])
    cell = (0, table.model().columnCount() - 1)
    assert table.model().index(*cell).data(Qt.ItemDataRole.ForegroundRole).name() == DARK.negative
    game.act("Light")
    assert table.model().index(*cell).data(Qt.ItemDataRole.ForegroundRole).name() == LIGHT.negative


def test_sweep_then_side_by_side_then_the_scoreboard(game, trained, mnist):
    panel = game.tab("Compare")
    game.send(playing.configure, last_sample=3000)
    game.click(panel.sweep)
    sheet = game.window.findChild(SweepSheet)
    game.type_into(sheet.shapes, "784-10 99-10")
    assert "99 inputs" in sheet.plan.text() and not sheet.start.isEnabled()
    QTest.keyClicks(sheet.seeds, "5")
    game.type_into(sheet.shapes, "784-6-10 784-3")
    game.until(lambda: len(game.snapshot.shelf) == 2)
    game.activate()
    game.settle()
    six, three = (kept.learner for kept in game.snapshot.shelf)
    assert six.settings.seed == 5 and texts(panel.shelf, "Accuracy")[1].startswith("*")
    assert "784-3" not in [each.name for each in panel.plot.best]

    game.click(panel.shelf.viewport(), point_of(panel.shelf, "784-3"))
    game.click(panel.shelf.viewport(), point_of(panel.shelf, "784-6-10"), modifier=CONTROL)
    game.click(panel.pair)
    pair = game.window.findChild(SideBySide)
    assert "3,147 samples of the 3 classes that they share" in pair.verdict.text()
    assert list(pair.gaps.accuracies) == ["0", "1", "2"]
    answers = [predict(each.network, mnist.test.inputs).argmax(axis=1) for each in (three, six)]
    assert sorted(pair.grid.rows) == np.flatnonzero((answers[0] != answers[1]) & (mnist.test.labels < 3)).tolist()
    game.click(pair.grid.viewport(), pair.grid.cell(0).center().toPoint())
    row = pair.grid.rows[0]
    assert (game.link.shown.sample.part, game.link.shown.sample.row) == ("test", row)
    assert [side.view.frame().winner for side in pair.sides] == [answers[0][row], answers[1][row]]
    assert pair.table()[1][0] == (row + 1, str(mnist.test.labels[row]), str(answers[0][row]), str(answers[1][row]))
    assert not pair.grab().isNull()
    game.send(shelf.delete, [kept.key for kept in game.snapshot.shelf])
    assert pair.comparison is None and "Choose two" in pair.verdict.text()
    pair.close()
    game.activate()

    game.use(replace(edits.configure(trained, seed=9), imported=True))
    game.tab("Compare")
    game.click(game.window.tabs.flip)
    scores = game.window.tabs.current()
    tiny, small, medium = scores.cards[:3]
    own = score(six.network, mnist.test).accuracy
    assert [each.score.text() for each in (tiny, small, medium)] == ["–", f"{own:.2%}", f"{own:.2%}"]
    assert small.standing.text() == f"{91.86 - 100 * own:.2f} to go" and "91.86%" in small.mark.text()
    assert medium.imported.text().startswith("Imported: 9") and not small.imported.text()
    game.click(small.own)
    assert np.array_equal(game.snapshot.network.parameters, six.network.parameters)


def test_the_size_plot_has_room_on_the_smallest_screen(open_window):
    assert open_window((1280, 720)).tab("Compare").plot.isVisible()


def test_spare_room_goes_to_the_names(trained_game):
    game, name = trained_game, "Convolutional, second attempt"
    game.send(shelf.keep, name)
    game.send(playing.configure, momentum=0.5, dropout=0.1, epochs=3)
    table = game.tab("Compare").shelf
    assert texts(table, "Differs by")[1] == "3 settings"
    assert table.columnWidth(0) > table.fontMetrics().horizontalAdvance(name) + 8
