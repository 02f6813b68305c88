"""The colours and fonts in use.

The colours change with the theme, so read them from this module at each paint, as `theme.TEXT` or
`theme.palette.positive`. A picture that is kept must have `theme.palette` in its key.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from goodgame.ui.palettes import DARK, Palette, palette_for

__all__ = ["Palette"]

ICONS = Path(__file__).parent / "icons"

palette = DARK
BACKGROUND: str
CARD: str
PANEL: str
WELL: str
CONTROL: str
RAISED: str
BORDER: str
TEXT: str
MUTED: str
FAINT: str
GOLD: str
CLASS_COLOURS: tuple[str, ...]
PALETTES = {"green and red": DARK, "blue and orange": palette_for(True, True)}


def use(chosen: Palette) -> None:
    """Paint with this palette from now on. Each of its colours is also given a short name in capitals."""
    globals().update({name.upper(): colour for name, colour in vars(chosen).items()}, palette=chosen)


@contextmanager
def using(chosen: Palette) -> Iterator[None]:
    """Paint with another palette for a moment, as for a light figure from a dark window."""
    before = palette
    use(chosen)
    try:
        yield
    finally:
        use(before)


use(DARK)


def mix(start: str, end: str, share: float) -> QColor:
    one, other = QColor(start), QColor(end)
    return QColor.fromRgbF(
        one.redF() + (other.redF() - one.redF()) * share,
        one.greenF() + (other.greenF() - one.greenF()) * share,
        one.blueF() + (other.blueF() - one.blueF()) * share,
    )


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@cache
def font(pixels: int = 13, bold: bool = False) -> QFont:
    result = QFont(_family())
    result.setPixelSize(pixels)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    result.setFeature(QFont.Tag("tnum"), 1)  # figures of one width, so live numbers hold still
    result.setFeature(QFont.Tag("calt"), 0)  # no arrows or times signs made out of what users type
    return result


@cache
def _family() -> str:
    for path in (Path(__file__).parent / "fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(path))
    return "Inter"


@cache
def icon(name: str) -> QIcon:
    return QIcon(str(ICONS / f"{name}.svg"))


def apply(name: str) -> None:
    """Style the whole application, with the palette of this name."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if application.styleSheet() and palette is PALETTES.get(name, palette):
        return
    use(PALETTES.get(name, palette))
    if not application.styleSheet():
        application.setStyle("Fusion")
        application.setFont(font())
    roles = QPalette.ColorRole
    colours = QPalette(QColor(palette.control), QColor(palette.panel))
    for role, colour in {
        roles.Base: palette.background,
        roles.AlternateBase: palette.well,
        roles.Text: palette.text,
        roles.WindowText: palette.text,
        roles.ButtonText: palette.text,
        roles.PlaceholderText: palette.faint,
        roles.Highlight: palette.raised,
        roles.HighlightedText: palette.text,
        roles.Link: palette.accent,
    }.items():
        colours.setColor(role, QColor(colour))
    for role in (roles.Text, roles.WindowText, roles.ButtonText):
        colours.setColor(QPalette.ColorGroup.Disabled, role, QColor(palette.faint))
    application.setPalette(colours)
    sheet = (Path(__file__).parent / "style.qss").read_text(encoding="utf-8")
    names = {name: value for name, value in globals().items() if name.isupper() and isinstance(value, str)}
    application.setStyleSheet(Template(sheet).substitute(names | vars(palette), icons=ICONS.as_posix()))
