"""Paints the output layer: a bar and a named tile for each class, or for each number that is predicted."""

from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from goodgame.ui import theme
from goodgame.ui.stage.drawing.painting import outline
from goodgame.ui.stage.drawing.stamps import stamp_box, stamp_text, text_width
from goodgame.ui.stage.frame import Frame
from goodgame.ui.stage.ranges import target_ranges
from goodgame.ui.widgets.lettering import amount

SMALLEST_TEXT = 9
TRUTH_HEIGHT = 15


class Marking(Enum):
    RIGHT = auto()
    WRONG = auto()
    UNMARKED = auto()

    @property
    def colour(self) -> str:
        return {Marking.RIGHT: theme.palette.positive, Marking.WRONG: theme.palette.negative}.get(self, theme.TEXT)


def paint_outputs(painter: QPainter, frame: Frame, is_known: bool = True) -> None:
    """The bars are empty unless the answer `is_known`."""
    paint = _paint_empty if not is_known else _paint_share if frame.task.has_right_answers else _paint_number
    for index in np.flatnonzero(frame.geometry.visible[-1]).tolist():
        bar, tile = (QRectF(*boxes[index].tolist()) for boxes in (frame.geometry.cells[-1], frame.geometry.tiles))
        paint(painter, frame, index, bar, tile)


def _paint_empty(painter: QPainter, frame: Frame, index: int, bar: QRectF, tile: QRectF) -> None:
    stamp_box(painter, bar, QColor(theme.WELL))
    name = frame.network.classes[index]
    _paint_tile(painter, tile, name, theme.GOLD_FILL if name == frame.sample.label else None)


def _paint_share(painter: QPainter, frame: Frame, index: int, bar: QRectF, tile: QRectF) -> None:
    name, output, sample = frame.network.classes[index], float(frame.values[-1][index]), frame.sample
    marking, text = _marking(frame, index), f"{output:.0%}"
    if marking is Marking.WRONG:
        text += " ✗" * (text_width(f"{text} ✗", _text_size(bar), True) <= bar.width() - 11)
        outline(painter, bar.united(tile), theme.palette.negative)
    filled = _paint_bar(painter, bar, output, QColor(marking.colour if marking else theme.palette.accent))
    if bar.height() >= SMALLEST_TEXT:
        ink = theme.TEXT if marking or output > 0.3 else theme.MUTED
        _write_on_bar(painter, bar, filled, text, ink, bold=bool(marking))
    is_target = name == sample.label or (sample.targets is not None and sample.targets[index] >= 0.5)
    highlight = theme.GOLD_FILL if is_target else theme.TEXT if marking is Marking.UNMARKED else None
    _paint_tile(painter, tile, name, highlight)


def _paint_number(painter: QPainter, frame: Frame, index: int, bar: QRectF, tile: QRectF) -> None:
    """The bar runs from the column's lowest value to its highest. A gold mark under it shows the true value."""
    (low, high), output = target_ranges(frame.dataset)[:, index].tolist(), float(frame.values[-1][index])
    _paint_bar(painter, bar, (output - low) / (high - low), theme.mix(theme.WELL, theme.palette.accent, 0.5))
    if bar.height() >= SMALLEST_TEXT:
        stamp_text(painter, bar.adjusted(5, 0, -1, 0), amount(output), theme.TEXT, _text_size(bar), True, across=0)
    _paint_tile(painter, tile, frame.network.classes[index], None)
    if frame.sample.targets is not None:
        true, tiles = float(frame.sample.targets[index]), frame.geometry.tiles
        x = bar.left() + bar.width() * min(max((true - low) / (high - low), 0), 1)
        painter.fillRect(QRectF(x - 1.5, bar.bottom() - 5, 3, 7), QColor(theme.GOLD))
        if len(tiles) == 1 or tiles[1, 1] - tiles[0, 1] - bar.height() >= TRUTH_HEIGHT:
            below = QRectF(bar.left() + 5, bar.bottom() + 3, tile.right() - bar.left(), TRUTH_HEIGHT - 2)
            stamp_text(painter, below, f"true {amount(true)}", theme.GOLD, 11, across=0)


def _paint_bar(painter: QPainter, bar: QRectF, share: float, colour: QColor) -> float:
    """Returns the width that is filled."""
    filled = QRectF(bar.left(), bar.top(), max(2, bar.width() * min(share, 1)), bar.height())
    stamp_box(painter, bar, QColor(theme.WELL))
    stamp_box(painter, filled, colour)
    return filled.width()


def _write_on_bar(painter: QPainter, bar: QRectF, filled: float, text: str, ink: str, bold: bool) -> None:
    """Writes inside the filled part, or else at the far end. Any part of the text over the fill gets the other ink."""
    area, pixels = bar.adjusted(5, 0, -5, 0), _text_size(bar)
    width = text_width(text, pixels, bold)
    if filled > width + 7:
        stamp_text(painter, area, text, theme.BACKGROUND, pixels, bold, across=0)
    elif filled < area.width() + 5 - width:
        stamp_text(painter, area, text, ink, pixels, bold, across=1)
    else:
        parts = {theme.BACKGROUND: bar.adjusted(0, 0, filled - bar.width(), 0), ink: bar.adjusted(filled, 0, 0, 0)}
        for colour, part in parts.items():
            painter.save()
            painter.setClipRect(part)
            stamp_text(painter, area, text, colour, pixels, bold, across=1)
            painter.restore()


def _paint_tile(painter: QPainter, tile: QRectF, name: str, highlight: str | None) -> None:
    stamp_box(painter, tile, ground := QColor(highlight or theme.CONTROL))
    if tile.height() >= SMALLEST_TEXT:
        ink, pixels = theme.ink_on(ground), _text_size(tile, 16 if len(name) < 3 else 12)
        stamp_text(painter, tile.adjusted(2, 0, -2, 0), name, ink, pixels, bold=True)


def _text_size(area: QRectF, most: int = 12) -> int:
    return min(most, int(area.height()) - 1)


def _marking(frame: Frame, index: int) -> Marking | None:
    """Whether an output is right or wrong. An output that is not the network's answer gets None."""
    sample = frame.sample
    if sample.targets is not None:
        return Marking.RIGHT if abs(frame.values[-1][index] - sample.targets[index]) < 0.5 else Marking.WRONG
    if index != frame.winner:
        return None
    if sample.label not in frame.network.classes:
        return Marking.UNMARKED
    return Marking.RIGHT if frame.network.classes[index] == sample.label else Marking.WRONG
