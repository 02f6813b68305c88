import numpy as np
import pytest

from goodgame.data.pictures.files import png_bytes
from goodgame.data.request import Request
from goodgame.engine.tasks import CLASSES, NUMBERS
from goodgame.session.commands import files
from goodgame.ui.sheets.columns import ColumnsSheet


@pytest.fixture
def houses(tmp_path):
    chance = np.random.default_rng(0)
    rows = [f"{row},{row % 4 + 1},{chance.integers(40, 200)},{chance.integers(1000, 9000)}" for row in range(60)]
    (tmp_path / "houses.csv").write_text("\n".join(["id,rooms,<b>area</b>,price", *rows]))
    return tmp_path / "houses.csv"


def open_sheets(game):
    return [each for each in game.window.findChildren(ColumnsSheet) if each.isVisible()]


def roles(sheet):
    return [sheet.cells.item(0, column).text() for column in range(sheet.cells.columnCount())]


def click_column(game, sheet, column):
    game.click(sheet.cells.viewport(), sheet.cells.visualItemRect(sheet.cells.item(2, column)).center())


def test_an_unclear_table_is_asked_about_and_can_be_read_another_way(game, houses):
    game.send(files.open_data, houses)
    (sheet,) = open_sheets(game)
    assert game.snapshot.dataset.name == "MNIST" and not sheet.use.isEnabled()
    assert roles(sheet) == ["Identifiers", "Input", "Input", "Input"]
    game.click(sheet.suggestions[1])
    game.click(sheet.use)
    dataset = game.snapshot.dataset
    assert (dataset.target, dataset.input_columns, dataset.train.task) == (
        ("price",),
        ("rooms", "<b>area</b>"),
        NUMBERS,
    )
    assert not open_sheets(game)

    game.act("Choose the Columns")
    (sheet,) = open_sheets(game)
    assert roles(sheet) == ["Identifiers", "Input", "Input", "Answer"]
    game.until(sheet.isActiveWindow)
    sheet.cells.setFocus()
    game.press("Space")
    for column in (3, 1):
        click_column(game, sheet, column)
    assert roles(sheet) == ["Input", "Answer", "Input", "Left out"]
    game.click(sheet.use)
    dataset = game.snapshot.dataset
    assert (dataset.target, dataset.input_columns, dataset.train.task) == (("rooms",), ("id", "<b>area</b>"), CLASSES)


def test_folders_of_two_levels_are_asked_about(game, tmp_path, mnist):
    for index, name in enumerate(["ann/bar", "ann/ring", "bo/bar", "bo/ring"]):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "first.png").write_bytes(png_bytes(mnist.train.inputs[index].reshape(28, 28)))
    game.send(files.open_data, tmp_path)
    (sheet,) = open_sheets(game)
    game.click(sheet.suggestions[1])
    game.click(sheet.use)
    assert game.snapshot.dataset.train.classes == ("bar", "ring")


def test_a_column_that_may_be_a_clock_is_offered_as_left_out(game, tmp_path):
    rows = [f"{7 * row},{row % 9 / 2},{'ab'[row // 30]}" for row in range(60)]
    (tmp_path / "doses.csv").write_text("\n".join(["dose,size,label", *rows]))
    game.send(files.open_data, tmp_path / "doses.csv")
    (sheet,) = open_sheets(game)
    assert roles(sheet) == ["Left out", "Input", "Answer"]
    click_column(game, sheet, 0)
    game.click(sheet.use)
    assert game.snapshot.dataset.input_columns == ("dose", "size")


def test_rows_without_the_answer_go_to_the_present_network(game, tmp_path):
    (tmp_path / "pets.csv").write_text("kg,home,label\n4,flat,cat\n30,yard,dog\n5,flat,cat\n")
    (tmp_path / "new.csv").write_text("Home,KG\nyard,25\nflat,\n")
    game.send(files.open_data, tmp_path / "pets.csv")
    parameters = game.snapshot.network.parameters
    game.send(files.open_data, tmp_path / "new.csv")
    assert game.snapshot.dataset.train.inputs.tolist() == [[25, 0, 1], [5, 1, 0]]
    assert np.array_equal(game.snapshot.network.parameters, parameters) and not open_sheets(game)


def test_the_sheet_shows_the_choice_that_was_made(game, houses):
    game.send(files.open_data, houses, Request(("price",), ignore=("rooms",), keep=("id",)))
    game.act("Choose the Columns")
    (sheet,) = open_sheets(game)
    assert roles(sheet) == ["Input", "Left out", "Input", "Answer"]
    game.click(sheet.use)
    assert game.snapshot.dataset.input_columns == ("id", "<b>area</b>")
