import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from driver import RIGHT
from goodgame.session.commands import games
from goodgame.session.experiments import BY_KEY
from goodgame.ui.exercises.class_sheet import ClassSheet
from goodgame.ui.exercises.editor import ExerciseEditor


def test_from_the_teacher_to_a_student_and_back(open_window, trained, tmp_path):
    game, handout, work = open_window(), tmp_path / "week.goodgame", tmp_path / "work.goodgame"
    game.use(trained)
    game.draw()
    game.act("Make an Exercise")
    editor = game.window.findChild(ExerciseEditor)
    QTest.keyClicks(editor.name, "<b>Week</b> 1")
    assert not editor.save.isEnabled() and "Step 1 is empty" in editor.problem.text()
    QTest.keyClick(editor.goal.kind, Qt.Key.Key_End)
    QTest.keyClicks(editor.goal.name, "2")
    QTest.keyClicks(editor.question, "Why?")
    assert "does not meet" in editor.now.text() and editor.now.text().endswith(f"reads it as {game.answer()}.")
    editor.close()
    game.act("Make an Exercise")
    assert editor.isVisible() and editor.question.text() == "Why?"
    game.click(editor.save)
    game.choose_file(handout)

    game.drop(handout)
    card = game.window.exercise
    assert card.title.text() == "<b>Week</b> 1" and len(games.earlier_games()) == 1
    game.press("C")
    game.click(card.go)
    game.click(game.stage, game.tile("2"), RIGHT)
    game.until(card.result.isVisible)
    card.answer.setFocus()
    QTest.keyClicks(card.answer, "=see 1 c")
    game.settle()
    game.close()

    game = open_window((1280, 720))
    card = game.window.exercise
    game.until(card.result.isVisible)
    assert card.answer.toPlainText() == "=see 1 c" and card.result.text().endswith("reads it as 2")
    game.click(card.next)
    assert not card.hand_in.isEnabled()
    QTest.keyClicks(card.student, "A student")
    game.settle()
    game.click(card.hand_in)
    game.choose_file(work)

    (broken := tmp_path / "broken.goodgame").write_bytes(work.read_bytes()[:-9])
    game.drop(work, broken, handout)
    sheet = game.window.findChild(ClassSheet)
    assert [sheet.grid.item(row, 0).text() for row in (0, 1)] == ["A student", "broken.goodgame"]
    assert sheet.grid.item(0, 1).text() == "1 of 1" and "=see 1 c" in sheet.detail.toPlainText()
    game.click(sheet.export)
    game.choose_file(tmp_path / "class.csv")
    first, second = csv.DictReader((tmp_path / "class.csv").read_text("utf-8-sig").splitlines())
    assert first["Step 1: Why?"] == "'=see 1 c" and "damaged" in second["Remark"]


def test_a_low_window_scrolls_to_the_bars_that_an_experiment_speaks_of(open_window):
    game = open_window((1280, 720))
    game.act(BY_KEY["one_neuron"].title)
    bars = game.window.class_bars
    game.until(lambda: game.window.experiment.awaited.isVisible())
    game.until(lambda: bars.visibleRegion().boundingRect() == bars.rect())
    bars.setMinimumHeight(bars.height() + 40)  # as a late layout does
    game.settle()
    game.until(lambda: bars.visibleRegion().boundingRect() == bars.rect())


@pytest.mark.parametrize("size", [(1280, 720), (1440, 900)])
def test_a_card_takes_no_room_from_the_inspector(open_window, size):
    game = open_window(size)
    game.tab("Mistakes")  # as the experiment does, and tabs differ in their least height
    before, card = game.window.inspector.size(), game.window.experiment
    game.act(BY_KEY["three_classes"].title)
    game.until(lambda: card.task.visibleRegion().boundingRect() == card.task.rect())
    assert card.go.isVisible() and game.window.inspector.size() == before
