"""Colours, fonts and the style sheet."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

ICONS = Path(__file__).parent / "icons"
BACKGROUND = "#0b0c0f"
CARD = "#101116"
PANEL = "#16181d"
WELL = "#1c1f27"
CONTROL = "#272b34"
RAISED = "#383e4b"
BORDER = "#2a2e37"
TEXT = "#e9ebef"
MUTED = "#959ca9"
FAINT = "#5d6472"
GOLD = "#f7c340"
CLASS_COLOURS = (
    *("#6a9cf0", "#ff9f43", "#54d08a", "#f2605a", "#b58cf5"),
    *("#c49a7a", "#f58fd0", "#c9ced8", "#e0dc4e", "#4fd6e0"),
)


@dataclass(frozen=True)
class Palette:
    positive: str
    negative: str
    accent: str


PALETTES = {
    "green and red": Palette("#8fe31c", "#f0463c", "#6a9cf0"),
    "blue and orange": Palette("#4db2ff", "#ff8a24", "#9aa1b2"),
}
palette = PALETTES["green and red"]
"""The one in use. Read it as `theme.palette` at each paint."""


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
    global palette
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if application.styleSheet() and palette is PALETTES.get(name, palette):
        return
    palette = PALETTES.get(name, palette)
    if not application.styleSheet():
        application.setStyle("Fusion")
        application.setFont(font())
    roles = QPalette.ColorRole
    colours = QPalette(QColor(CONTROL), QColor(PANEL))
    for role, colour in {
        roles.Base: BACKGROUND,
        roles.AlternateBase: WELL,
        roles.Text: TEXT,
        roles.WindowText: TEXT,
        roles.ButtonText: TEXT,
        roles.PlaceholderText: FAINT,
        roles.Highlight: RAISED,
        roles.HighlightedText: TEXT,
        roles.Link: palette.accent,
    }.items():
        colours.setColor(role, QColor(colour))
    for role in (roles.Text, roles.WindowText, roles.ButtonText):
        colours.setColor(QPalette.ColorGroup.Disabled, role, QColor(FAINT))
    application.setPalette(colours)
    sheet = (Path(__file__).parent / "style.qss").read_text(encoding="utf-8")
    names = {name: value for name, value in globals().items() if name.isupper() and isinstance(value, str)}
    application.setStyleSheet(Template(sheet).substitute(names | vars(palette), icons=ICONS.as_posix()))
