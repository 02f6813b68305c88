import csv
import re
from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QInputDialog,
    QLineEdit,
    QMenu,
    QScrollBar,
    QWidget,
)

import goodgame
from goodgame.engine.settings import SPECS
from goodgame.session.session import Session
from goodgame.ui import theme
from goodgame.ui.actions import table as actions
from goodgame.ui.palettes import palette_for
from goodgame.ui.panels.training import ELSEWHERE
from goodgame.ui.sheets.gestures import Gestures
from goodgame.ui.sheets.sheet import SheetDialog
from goodgame.ui.widgets.slider import ValueField


def declared(items):
    for item in items:
        if isinstance(item, actions.Action):
            yield item
        elif item is not None and isinstance(item.entries, tuple):
            yield from declared(item.entries)


ACTIONS = [action for items in actions.MENUS.values() for action in declared(items)]


def test_no_two_actions_share_a_name_or_a_key():
    counts = Counter(key for action in ACTIONS for key in (action.key or action.text + action.tip, *action.keys))
    assert [key for key, count in counts.items() if count > 1] == ["Alt+5"]  # Map, or else Fit


@pytest.mark.parametrize(
    ("text", "whole", "value"),
    [
        ("59916", True, 59916),
        ("59,916", True, 59916),
        (" 59.916 of 60,000", True, 59916),
        ("0,05", False, 0.05),
        ("1e-3", False, 0.001),
        ("1e3", True, 1000),
    ],
)
def test_numbers_are_read_as_people_type_them(qtbot, text, whole, value):
    qtbot.addWidget(field := ValueField(None))
    field.show_text("7 of 60,000")
    assert field.number(text, whole) == value


@pytest.mark.parametrize("text", ["", "abc", "1.5", "12,34", "-3", "1/100", "3*10^-3", "5 million", "2 x 5"])
def test_what_is_no_whole_number_is_refused(qtbot, text):
    qtbot.addWidget(field := ValueField(None))
    with qtbot.waitSignal(field.refused):
        assert field.number(text, whole=True) is None


def test_a_typed_setting_is_read_whole_or_refused(game):
    controls = game.window.training.controls
    for text, value in (("1/100", 0.01), ("3*10^-3", 0.003), ("0.2 or so", 0.003)):
        game.type_into(controls["learning_rate"].field, text)
        assert game.snapshot.settings.learning_rate == pytest.approx(value)
    assert "“0.2 or so” is not a number" in game.window.messenger.toast.text()
    game.type_into(controls["epochs"].field, "1e3")
    assert game.snapshot.settings.epochs == 1000


def test_both_ends_of_the_range_move_by_mouse_and_by_key(game):
    track = game.window.training.range.track
    game.click(track, QPoint(track.width() // 4, 8))
    game.click(track, QPoint(3 * track.width() // 4, 8))
    first, last = game.snapshot.settings.first_sample, game.snapshot.settings.last_sample
    assert (first, last) == pytest.approx((15_000, 45_000), abs=2000)
    game.press("Right")
    game.press("Shift+Left")
    assert (game.snapshot.settings.first_sample, game.snapshot.settings.last_sample) == (first - 500, last + 500)


def test_train_pause_step_test_and_reset(game):
    bar, start = game.window.top_bar, game.snapshot.network.parameters
    game.type_into(bar.pace.field, "50")
    game.click(bar.buttons["train"])
    assert bar.buttons["train"].text() == "Pause"
    game.until(lambda: game.snapshot.progress.updates > 0)
    game.type_into(game.window.training.controls["learning_rate"].field, "0.02")
    assert (game.snapshot.settings.learning_rate, game.snapshot.training) == (0.02, True)
    game.press("Space")
    assert bar.buttons["train"].text() == "Resume"
    updates = game.snapshot.progress.updates
    game.click(bar.buttons["step"])
    assert game.snapshot.progress.updates == updates + 1

    game.click(bar.buttons["test"])
    game.until(lambda: bar.score.name.text() == "Testing so far" and game.link.shown.sample.part == "test")
    game.press("H")
    game.until(lambda: game.said.startswith("Tested"))
    assert not game.stage.isVisible()
    game.press("H")
    game.click(bar.buttons["reset"])
    assert np.array_equal(game.snapshot.network.parameters, start)


def test_shape_range_presets_and_every_setting(game):
    bar, training = game.window.top_bar, game.window.training
    game.type_into(bar.shape, "784, 7 x10")
    assert (bar.shape.text(), bar.count.text()) == ("784-7-10", "5,558 weights")
    game.type_into(bar.shape, "784-999999999-10")
    assert "limit" in game.said
    assert bar.shape.text() == "784-7-10"
    for typed, remark in (("999999", "too large"), ("x?", "like 784-16-16-10")):
        QTest.keyClicks(bar.shape, typed)
        assert bar.count.text() == remark
    game.press("Escape")

    game.type_into(training.range.field, "1,001 - 3000")
    game.train()
    assert game.snapshot.progress.samples_seen == 2000
    track = training.controls["epochs"].track
    game.click(track, QPoint(track.width() - 1, 8))
    assert training.controls["epochs"].field.text() == "until I stop"

    game.click(training.more_button)
    assert set(training.controls) == set(SPECS) - set(ELSEWHERE)
    game.click(training.controls["biases"], QPoint(8, training.controls["biases"].height() // 2))
    assert bar.count.text() == "5,575 parameters"
    training.preset.setFocus()
    game.press("Down")
    assert (training.preset.currentText(), len(game.snapshot.shelf)) == ("Default", 1)


def test_a_layers_menu_chooses_its_activation_and_the_control_shows_the_mix(game):
    def choose(layer, text):
        game.click(game.stage, QPoint(round(game.stage.places.centres[layer]), 20))
        menu = QApplication.activePopupWidget()
        submenu = next(each for each in menu.findChildren(QMenu) if each.title().startswith("Activation"))
        game.click(menu, menu.actionGeometry(submenu.menuAction()).center())
        game.until(submenu.isVisible)
        game.pick(text)

    training = game.window.training
    game.click(training.more_button)
    control = training.controls["activation"]
    choose(2, "GELU")
    assert (game.snapshot.network.activations, control.currentText()) == (("relu", "gelu"), "ReLU → GELU")
    choose(1, "another slope")
    game.type_into(game.window.findChild(QInputDialog).findChild(QLineEdit), "1/4")
    assert game.snapshot.network.activations == ("leaky_relu:0.25", "gelu")
    assert control.currentText() == "Leaky ReLU (0.25) → GELU"
    game.activate()
    control.setFocus()
    game.press("Home")
    assert (game.snapshot.network.activations, control.currentText()) == (("relu", "relu"), "ReLU")
    game.type_into(game.window.top_bar.shape, "784-10")
    assert control.currentText() == "ReLU"


def test_the_browser_filters_and_steps(trained_game, mnist):
    game, browser = trained_game, trained_game.window.browser
    score = game.snapshot.score
    game.click(browser.part.buttons["test"])
    game.click(browser.state.buttons["incorrect"])
    game.type_into(browser.only_class.field, "5")
    wrong_fives = np.flatnonzero(~score.correct & (mnist.test.labels == 5))
    browser.position.track.setFocus()
    game.press("Home")
    game.press("Escape")
    game.press("Right")
    assert (game.link.shown.sample.row, browser.position.field.text()) == (wrong_fives[1], f"2 of {len(wrong_fives)}")
    game.press("Up")
    assert (game.link.shown.sample.label, game.answer() != "6") == ("6", True)

    game.click(browser.part.buttons["train"])
    game.until(lambda: game.link.shown.sample.part == "train")
    assert (game.link.shown.sample.label, game.answer() != "6") == ("6", True)
    game.type_into(browser.position.field, "59,916")
    assert game.link.shown.sample.row == 59_915
    game.type_into(browser.position.field, "60001")
    assert "1 to 60,000" in game.window.messenger.toast.text()


def test_save_new_open_history_and_exports(game, tmp_path):
    game.type_into(game.window.training.range.field, "5000")
    game.train()
    weights = game.snapshot.network.parameters
    game.press("Ctrl+S")
    game.choose_file(tmp_path / "first")
    assert game.window.windowTitle().startswith("first.safetensors")
    assert np.array_equal(goodgame.load(tmp_path / "first.safetensors").learner.network.parameters, weights)

    game.tab("Curves")
    game.click(game.window.tabs.export)
    game.pick("CSV")
    game.choose_file(tmp_path / "curves")
    rows = list(csv.DictReader((tmp_path / "curves.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert float([row for row in rows if row["curve"] == "test"][-1]["accuracy"]) == game.snapshot.score.accuracy

    game.press("Ctrl+N")
    game.press("Ctrl+O")
    game.choose_file(tmp_path / "first.safetensors")
    assert np.array_equal(game.snapshot.network.parameters, weights)
    history = game.tab("Log").history
    game.click(history.viewport(), history.visualItemRect(history.item(1)).center())
    assert (game.snapshot.progress.samples_seen, game.snapshot.settings.last_sample) == (0, 5000)


def test_every_control_is_named_explained_and_reached_by_tab(open_window):
    game = open_window((1280, 720))
    assert (game.window.width(), game.window.height()) == (1280, 720)
    game.click(game.window.training.more_button)
    kinds = (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit)
    controls = [
        each
        for each in game.window.findChildren(QWidget)
        if isinstance(each, kinds) and not isinstance(each, QScrollBar) and each.isVisible() and each.isEnabled()
    ]
    assert [each for each in controls if not (each.accessibleName() and each.toolTip())] == []
    reached = set()
    for _ in range(len(controls) + 20):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        reached.add(QApplication.focusWidget())
    assert [each.accessibleName() for each in controls if each not in reached] == []


def test_help_lists_every_key_and_the_palette_switches(game):
    game.press("F1")
    text = game.window.findChild(Gestures).page.toPlainText()
    keys = {key for action in ACTIONS for key in action.keys if not re.fullmatch(r"(Ctrl\+)?\d", key)}
    assert [key for key in keys if key not in text] == []
    for name in ("About goodgame", "Warps"):
        game.act(name)
    assert len([sheet for sheet in game.window.findChildren(SheetDialog) if sheet.isVisible()]) == 3
    game.act("Palette")
    assert theme.palette is palette_for(True, True)
    assert game.snapshot.preferences.window.palette == "blue and orange"


def test_a_long_message_covers_little_of_the_stage(open_window):
    game = open_window((1093, 614))
    toast, long = game.window.messenger.toast, " ".join(f"word{number}" for number in range(150))
    for text, lines, ending in (
        (long, 2, "the Log has the rest)"),
        ("two\nlines\n" * 9, 2, "rest)"),
        ("Short", 1, "t"),
    ):
        game.send(Session.tell, text)
        assert toast.text().startswith(text[:5]) and toast.text().endswith(ending) and game.said == text
        assert toast.height() // toast.fontMetrics().height() == lines
    game.link.refuse(long)
    assert toast.text().endswith("…") and toast.height() < game.stage.height() / 4


def test_a_message_keeps_its_padding_after_a_restart(open_window):
    heights = []
    for _ in range(2):
        game = open_window()
        game.send(Session.tell, "Short")
        heights.append(game.window.messenger.toast.height())
        game.close()
    assert heights[0] == heights[1]
