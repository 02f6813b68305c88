"""The user's choice of theme, palette and text size, and the style sheet that follows from it."""

import re
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from goodgame.session.commands import playing
from goodgame.session.state import Scheme
from goodgame.ui import theme
from goodgame.ui.link import Link
from goodgame.ui.palettes import BLUE_AND_ORANGE, GREEN_AND_RED, palette_for
from goodgame.ui.state.changes import Local

TEXT_SIZES = (100, 115, 130)
"""In per cent."""
LARGEST_PRESENTING = 150
PRESENTING_HEIGHT = 600
"""While presenting, text is as much larger than usual as the window is taller than this."""


class Appearance(QObject):
    def __init__(self, window: QWidget, link: Link) -> None:
        super().__init__(window)
        self._window, self._link = window, link
        memory = link.snapshot.preferences.window
        self.scheme = memory.scheme
        self.is_blue_and_orange = memory.palette == BLUE_AND_ORANGE
        self.text_size = min(TEXT_SIZES, key=lambda size: abs(size - memory.text_size))
        self.is_presenting = False
        if QApplication.font() != theme.exact_font():
            QApplication.setStyle("Fusion")
            QApplication.setFont(theme.exact_font())
        QApplication.styleHints().colorSchemeChanged.connect(self.follow_system)
        self._system = QApplication.styleHints().colorScheme()
        self._restyle()

    def follow_system(self, system: Qt.ColorScheme) -> None:
        self._system = system
        self._apply()

    def choose_scheme(self, scheme: Scheme) -> None:
        self.scheme = scheme
        self._link.send(playing.remember, scheme=scheme)
        self._apply()

    def toggle_palette(self) -> None:
        self.is_blue_and_orange = not self.is_blue_and_orange
        self._link.send(playing.remember, palette=BLUE_AND_ORANGE if self.is_blue_and_orange else GREEN_AND_RED)
        self._apply()

    def step_text_size(self, by: int) -> None:
        self.text_size = TEXT_SIZES[min(max(TEXT_SIZES.index(self.text_size) + by, 0), len(TEXT_SIZES) - 1)]
        self._link.send(playing.remember, text_size=self.text_size)
        self._apply()

    def toggle_presenting(self) -> None:
        self.is_presenting = not self.is_presenting
        self._apply()

    def follow_window(self) -> None:
        if self._size() / 100 != theme.scale:
            self._apply()

    def _size(self) -> int:
        if not self.is_presenting:
            return self.text_size
        fitting = 10 * self._window.height() // PRESENTING_HEIGHT * 10
        return max(self.text_size, min(max(fitting, 110), LARGEST_PRESENTING))

    def _apply(self) -> None:
        self._restyle()
        self._link.changed.emit({Local.PALETTE})
        self._window.update()

    def _restyle(self) -> None:
        """The sheet goes on the window, because Qt takes several times as long to restyle the whole application."""
        system_is_light = self._system == Qt.ColorScheme.Light  # a system that does not say gets the dark theme
        is_light = system_is_light if self.scheme is Scheme.SYSTEM else self.scheme is Scheme.LIGHT
        theme.use(palette_for(not is_light, self.is_blue_and_orange), self._size() / 100)
        if (sheet := _style_sheet()) != self._window.styleSheet():
            QApplication.setPalette(_qt_palette())
            self._window.setStyleSheet(sheet)


def _style_sheet() -> str:
    text = (Path(__file__).parent / "style.qss").read_text(encoding="utf-8")
    text = re.sub(r"(?<=font-size: )\d+", lambda size: str(theme.scaled(int(size[0]))), text)
    colours = vars(theme.palette)
    capitals = {name.upper(): colour for name, colour in colours.items()}
    return Template(text).substitute(colours | capitals, icons=theme.icon_folder().as_posix())


def _qt_palette() -> QPalette:
    roles = QPalette.ColorRole
    colours = QPalette(QColor(theme.CONTROL), QColor(theme.PANEL))
    for role, colour in {
        roles.Base: theme.BACKGROUND,
        roles.AlternateBase: theme.WELL,
        roles.Text: theme.TEXT,
        roles.WindowText: theme.TEXT,
        roles.ButtonText: theme.TEXT,
        roles.PlaceholderText: theme.FAINT,
        roles.Highlight: theme.RAISED,
        roles.HighlightedText: theme.TEXT,
        roles.Link: theme.palette.accent,
    }.items():
        colours.setColor(role, QColor(colour))
    for role in (roles.Text, roles.WindowText, roles.ButtonText):
        colours.setColor(QPalette.ColorGroup.Disabled, role, QColor(theme.FAINT))
    return colours
