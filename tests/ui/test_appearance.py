"""Themes, text size, presenting and the smallest window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QFontMetrics, QImage
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLineEdit, QScrollArea, QTabBar

from goodgame.engine.scoring import predict
from goodgame.session.commands import experiments, playing, shelf
from goodgame.session.experiments import EXPERIMENTS
from goodgame.session.keys import BreakPage
from goodgame.session.sample import Part
from goodgame.ui import theme
from goodgame.ui.palettes import DARK, LIGHT, palette_for
from goodgame.ui.sheets.sheet import SheetDialog
from goodgame.ui.sheets.side_by_side import SideBySide
from goodgame.ui.tabs.tab_area import TABS

SMALL = (1093, 614)
SHEETS = (
    "Add a Class",
    "Edit a Table",
    "Warps",
    "Sweep",
    "Gestures and Keys",
    "Glossary",
    "About goodgame",
    "Make an Exercise",
    "Export the Stage",
)


def views(game):
    """Opens each tab and page in turn."""
    for key in (*(tab.key for tab in TABS if tab.suits(game.snapshot.dataset)), *BreakPage):
        game.window.tabs.open(key)
        game.settle()
        yield key


def colours_in(widget):
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    values, counts = np.unique(np.frombuffer(image.constBits(), np.uint32), return_counts=True)
    return {f"#{value & 0xFFFFFF:06x}" for value in values[counts > 12].tolist()}


def cut_off(window):
    """The controls that reach past an edge, or are too narrow for their words. A scrolled page may be taller."""
    QApplication.processEvents()
    found = []
    for kind in (QAbstractButton, QComboBox, QLineEdit, QTabBar):
        for control in window.findChildren(kind):
            if not control.isVisible() or control.window() is not window:
                continue
            holder, fits = control, True
            while holder is not window and not isinstance(holder.parent(), QScrollArea):
                holder = holder.parentWidget()
                place = QRect(control.mapTo(holder, QPoint()), control.size())
                if isinstance(holder.parent(), QScrollArea):
                    place = QRect(place.left(), 0, place.width(), 1)
                fits &= holder.rect().contains(place)
            if kind is QAbstractButton:
                fits &= control.fontMetrics().horizontalAdvance(control.text()) <= control.width()
            if not fits:
                found.append(control.accessibleName())
    return found


@pytest.mark.parametrize("dark", [True, False])
@pytest.mark.parametrize("blue_and_orange", [True, False])
def test_text_has_enough_contrast(dark, blue_and_orange):
    palette = palette_for(dark, blue_and_orange)
    for ink in ("text", "muted", "gold", "positive", "negative", "accent"):
        for ground in (palette.background, palette.panel):
            assert theme.contrast(QColor(getattr(palette, ink)), QColor(ground)) >= 4.5, ink
    for colour in (palette.faint, *palette.class_colours):
        assert theme.contrast(QColor(colour), QColor(palette.panel)) >= 3, colour


def test_no_view_keeps_a_colour_of_the_theme_before(trained_game, mnist):
    game = trained_game
    game.send(shelf.keep)
    game.send(experiments.start, EXPERIMENTS[0].key)
    game.train()
    misread = predict(game.snapshot.network, mnist.test.inputs).argmax(axis=1) != mnist.test.labels
    game.link.shown.show_row("test", int(misread.argmax()))  # so that the marks of a mistake are on show too
    sheet = SideBySide.open_over(game.window, game.link)
    sheet.choose([])
    for _ in views(game):
        assert DARK.panel in colours_in(game.window)
    game.act("Light")
    names = ("card", "well", "control", "raised", "border", "background", "gold", "positive", "negative", "accent")
    dark = {getattr(DARK, name) for name in names} | set(DARK.class_colours) - {LIGHT.raised}
    for key in views(game):
        assert colours_in(game.window) & dark == set(), key
    assert colours_in(sheet) & dark == set()
    assert LIGHT.panel in colours_in(game.window)


def test_the_theme_follows_the_system_until_one_is_chosen_and_is_kept_with_the_text_size(open_window):
    game, changed = open_window(), QApplication.styleHints().colorSchemeChanged
    changed.emit(Qt.ColorScheme.Light)
    assert theme.palette is LIGHT
    changed.emit(Qt.ColorScheme.Dark)
    assert theme.palette is DARK
    game.act("Light")
    changed.emit(Qt.ColorScheme.Dark)
    for keys in ("Ctrl++", "Ctrl+=", "Ctrl++", "Ctrl+-"):
        game.press(keys)
    game.close()
    theme.use(DARK)
    game = open_window()
    assert theme.palette is LIGHT
    assert game.window.top_bar.shape.font().pixelSize() == 15
    assert game.stage.magnification == 1.15


def test_presenting_enlarges_the_stage_and_everything_keeps_working(trained_game):
    game, window = trained_game, trained_game.window
    before = game.stage.geometry(), window.inspector.size(), window.tabs.size()
    game.press("F9")
    game.until(lambda: game.stage.width() == window.width())
    assert game.stage.magnification == 1.5
    assert not (window.training.isVisible() or window.inspector.isVisible())
    assert window.top_bar.score.isVisible() and window.tabs.current().isVisible()
    game.press("C")
    game.draw()
    assert game.answer() == "7"
    game.click(game.stage, game.neuron(1, 15))
    assert game.snapshot.network.sizes[1] == 17
    game.link.prefer(part=Part.TEST)
    game.settle()
    game.press("Up")
    game.press("Right")
    assert (game.link.shown.sample.part, game.link.shown.sample.label) == (Part.TEST, "0")
    game.send(playing.configure, epochs=0)
    game.press("Space")
    assert game.snapshot.training
    game.press("Space")
    game.press("Esc")
    game.until(lambda: (game.stage.geometry(), window.inspector.size(), window.tabs.size()) == before)
    assert game.stage.magnification == 1


@pytest.mark.parametrize("keys", [(), ("Ctrl++", "Ctrl++"), ("F9",)], ids=["usual", "largest text", "presenting"])
def test_everything_fits_a_small_laptop(open_window, trained, keys):
    game = open_window(SMALL)
    game.use(trained)
    for each in keys:
        game.press(each)
    faults = {key: cut_off(game.window) for key in views(game)}
    game.send(experiments.start, EXPERIMENTS[0].key)
    faults["experiment"] = cut_off(game.window)
    game.press("W")
    faults["one step"] = cut_off(game.window)
    assert game.window.size().toTuple() == SMALL
    score = game.window.top_bar.score.figure
    assert QFontMetrics(theme.font(26, bold=True)).horizontalAdvance("100.00%") <= score.width()
    assert score.mapTo(game.window, score.rect().topRight()).x() < SMALL[0]
    for name in SHEETS:
        game.act(name)
    SideBySide.open_over(game.window, game.link).choose([])
    for sheet in game.window.findChildren(SheetDialog):
        least = sheet.minimumSizeHint()
        faults[sheet.title] = cut_off(sheet) + [least] * (least.width() > SMALL[0] or least.height() > SMALL[1] - 30)
    assert {name: found for name, found in faults.items() if found} == {}


def test_the_curves_of_a_long_run_do_not_begin_as_a_sliver(game):
    game.send(playing.configure, epochs=4000)
    curves = game.tab("Curves")
    game.press("Space")
    game.until(lambda: curves.score.chart.lines)
    assert curves.score.chart.end < 100
