import numpy as np
from pages import handwritten
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest

from benchmarks.composed import Scene, compose
from goodgame.ui.sheets.page import PageSheet


def test_a_page_is_read_corrected_and_taught(trained_game, mnist, tmp_path):
    game, (photo, text, _) = trained_game, compose(Scene(2, 6, thin=False), mnist.train, np.random.default_rng(1))
    (tmp_path / "page.jpg").write_bytes(photo)
    game.act("Open a Picture")
    game.choose_file(tmp_path / "page.jpg")
    sheet, page = game.window.findChild(PageSheet), game.snapshot.page
    sheet.activateWindow()
    game.until(sheet.isActiveWindow)
    assert len(sheet.labels) == 12

    for index, digit in enumerate(text[:6]):
        game.click(sheet.view, sheet.view.box(index).center().toPoint())
        assert np.array_equal(game.link.shown.sample.inputs, page.inputs[index])
        assert game.answer() == sheet.labels[index]
        game.press(digit)
    game.press("Del")
    game.click(sheet.view, sheet.view.row_button(page.rows[1]).center().toPoint())
    game.press("X")
    QTest.keyClicks(sheet.name, "y")
    game.click(sheet.copy)
    assert QGuiApplication.clipboard().text() == f"{text[:5]}\n{'xy' * 6}"

    game.click(sheet.add)
    assert "no class “xy”" in sheet.note.text()
    assert not game.snapshot.mine
    game.click(sheet.teach)
    assert [sample.label for sample in game.snapshot.mine].count("xy") == 6
    assert (len(game.snapshot.mine), game.snapshot.network.classes[-1]) == (11, "xy")
    assert "held out, it read" in sheet.note.text()


def test_a_negative_digit_opens_as_a_page(trained_game, tmp_path):
    game = trained_game
    handwritten("-2").save(tmp_path / "minus.png")
    game.act("Open a Picture")
    game.choose_file(tmp_path / "minus.png")
    sheet = game.window.findChild(PageSheet)
    game.until(lambda: sheet.labels)
    game.click(sheet.copy)
    assert QGuiApplication.clipboard().text() == "-2"


def test_two_digits_drawn_side_by_side_are_noticed(trained_game):
    game = trained_game
    game.click(game.stage.tray.clear)
    game.draw([(0.2, 0.25), (0.2, 0.5), (0.2, 0.75)])
    assert game.snapshot.page is None
    game.draw([(0.45, 0.25), (0.85, 0.25), (0.85, 0.25), (0.7, 0.5), (0.6, 0.75)])
    assert "2 characters. One by one, they read 17" in game.said
    assert game.window.findChild(PageSheet) is None
    game.act("Show the Page")
    assert game.window.findChild(PageSheet).labels == ["1", "7"]
