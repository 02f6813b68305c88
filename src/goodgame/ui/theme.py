"""The colours and fonts in use.

The colours change with the theme, so read them from this module at each paint, as `theme.TEXT` or
`theme.palette.positive`. A picture that is kept must have `theme.palette` in its key.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path

from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon

from goodgame.ui.palettes import DARK, Palette

ICONS = Path(__file__).parent / "icons"

palette = DARK
scale = 1.0
"""How much larger than usual the text is."""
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
GOLD_FILL: str
CLASS_COLOURS: tuple[str, ...]


def use(chosen: Palette, text_scale: float = 1.0) -> None:
    """Paint with this palette from now on. Each of its colours is also given a short name in capitals."""
    globals().update({name.upper(): colour for name, colour in vars(chosen).items()}, palette=chosen, scale=text_scale)


@contextmanager
def using(chosen: Palette) -> Iterator[None]:
    """Paint with this palette and the usual text size for a moment, as for a light figure from a dark window."""
    before = palette, scale
    use(chosen)
    try:
        yield
    finally:
        use(*before)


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


def ink_on(ground: QColor) -> str:
    """The colour of text that is easier to read on this ground."""
    return _ink_on(palette, ground.rgb())


@lru_cache(maxsize=1024)
def _ink_on(colours: Palette, ground: int) -> str:
    return max(colours.text, colours.background, key=lambda ink: contrast(QColor(ink), QColor(ground)))


def contrast(one: QColor, other: QColor) -> float:
    """The ratio of two colours' luminances, from 1 to 21. Small text needs about 4.5."""
    darker, lighter = sorted(
        0.2126 * colour.redF() ** 2.2 + 0.7152 * colour.greenF() ** 2.2 + 0.0722 * colour.blueF() ** 2.2
        for colour in (one, other)
    )
    return float((lighter + 0.05) / (darker + 0.05))


def scaled(pixels: float) -> int:
    """A length that grows with the text size."""
    return round(pixels * scale)


def font(pixels: int = 13, bold: bool = False) -> QFont:
    """`pixels` is its size at the usual text size."""
    return exact_font(scaled(pixels), bold)


@cache
def exact_font(pixels: int = 13, bold: bool = False) -> QFont:
    result = QFont(_family())
    result.setPixelSize(pixels)
    result.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)  # text is as wide on every system
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    result.setFeature(QFont.Tag.fromString("tnum"), 1)  # figures of one width, so live numbers hold still
    result.setFeature(QFont.Tag.fromString("calt"), 0)  # no arrows or times signs made out of what users type
    return result


@cache
def _family() -> str:
    for path in (Path(__file__).parent / "fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(path))
    return "Inter"


def icon_folder() -> Path:
    return ICONS / ("dark" if palette.is_dark else "light")


def icon(name: str) -> QIcon:
    return QIcon(str(icon_folder() / f"{name}.svg"))


def logo() -> QIcon:
    return QIcon(str(ICONS / "goodgame.svg"))
