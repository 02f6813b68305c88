"""Paints a moment of the walk on the stage."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from goodgame.engine.analysis.one_step import OneStep
from goodgame.engine.arrays import Floats
from goodgame.ui import theme
from goodgame.ui.stage.cells import KERNEL, boxes
from goodgame.ui.stage.drawing import legend, painting
from goodgame.ui.stage.drawing.batches import draw_lines
from goodgame.ui.stage.drawing.legend import Key, Symbol, sign_keys
from goodgame.ui.stage.drawing.maps import paint_maps, paint_pane
from goodgame.ui.stage.drawing.notes import HEADING_Y
from goodgame.ui.stage.drawing.outputs import paint_outputs
from goodgame.ui.stage.drawing.painting import SMOOTH
from goodgame.ui.stage.drawing.wires import LEVELS, Wires
from goodgame.ui.stage.frame import Frame
from goodgame.ui.stage.geometry import GUTTER, StageGeometry
from goodgame.ui.state.walk import Phase
from goodgame.ui.walk.captions import output_text
from goodgame.ui.walk.slide import Slide
from goodgame.ui.walk.wires import FAINTEST, has_gutter, wires_of
from goodgame.ui.widgets.images import paint_pictures, shares_of
from goodgame.ui.widgets.lettering import LEFT, RIGHT, amount, sign_colour, write, written

SMALLEST_PICTURE, LARGEST_PICTURE = 36, 84
FORMS = {0.1: ".3f", 100: ".2f", 1e6: ".0f"}
"""How a number is written, by the size that it is below."""


def paint_slide(painter: QPainter, frame: Frame, slide: Slide) -> None:
    """Paints everything but the input. At the walk's last moment, `frame` is of the updated network."""
    (phase, layer, is_aside), step, geometry = slide.moment, slide.step, frame.geometry
    reached = layer if phase is Phase.FORWARD else slide.last
    if phase is Phase.AGAIN:
        painting.paint_wires(painter, frame)
    else:
        _paint_wires(painter, wires_of(slide, geometry))
    paint_maps(painter, frame, reached)
    painting.paint_hidden(painter, frame, reached)
    paint_outputs(painter, frame, is_known=phase is not Phase.FORWARD and not (phase is Phase.OUTPUT and is_aside))
    if phase in (Phase.FORWARD, Phase.OUTPUT) and layer == slide.last:
        _paint_column(
            painter, geometry, "Sum", [_short(each) for each in slide.sums.tolist()], int(slide.has_two_columns)
        )
        if slide.has_two_columns:
            _paint_column(painter, geometry, "e^sum", [_short(each) for each in slide.exponentials.tolist()])
    elif phase is Phase.LOSS:
        wanted = [output_text(slide, each) for each in step.targets.tolist()] if step else ["?"] * len(slide.sums)
        _paint_column(painter, geometry, "Wanted", wanted)
    elif step and phase is Phase.AGAIN:
        as_in_bars = "{:.0%}".format if slide.network.task.has_right_answers else amount
        _paint_column(painter, geometry, "Before", [as_in_bars(each) for each in step.before.tolist()])
    elif step and phase is Phase.UPDATE and is_aside:
        _paint_changes(painter, geometry, step)
    elif step and phase in (Phase.BACKWARD, Phase.UPDATE):
        for each in range(layer if phase is Phase.BACKWARD else 1, slide.last + 1):
            _paint_errors(painter, geometry, each, step.errors[each - 1])


def legend_of(slide: Slide, frame: Frame) -> list[Key]:
    (phase, layer, is_aside), palette = slide.moment, theme.palette
    errors = [Key(Symbol.UP, palette.positive, "should rise"), Key(Symbol.DOWN, palette.negative, "should fall")]
    if not all(has_gutter(frame.geometry, each) for each in range(layer if phase is Phase.BACKWARD else 1, slide.last)):
        errors = sign_keys(Symbol.SQUARE, "error (should fire more)", "error (should fire less)")
    if phase is Phase.FORWARD:
        return sign_keys(Symbol.LINE, "adds to a sum", "takes from it")
    if phase is Phase.BACKWARD:
        return errors + sign_keys(Symbol.LINE, "asks for more", "asks for less")
    if phase is Phase.UPDATE:
        changes = sign_keys(Symbol.SQUARE if is_aside else Symbol.LINE, "the weight rises", "the weight falls")
        return changes if is_aside else changes + errors
    return legend.legend_of(frame) if phase is Phase.AGAIN else legend.answer_keys(frame.task)


def _paint_wires(painter: QPainter, wires: Wires) -> None:
    def dress(level: int) -> None:
        share = abs(level) / LEVELS
        colour = theme.faded(sign_colour(level), 0.15 + 0.8 * share if level else 0.16)
        painter.setPen(QPen(colour, max(1, 5 * share - 2.2), c=Qt.PenCapStyle.RoundCap))

    painter.setRenderHint(SMOOTH)
    draw_lines(painter, wires.lines, wires.levels, dress)


def _paint_column(
    painter: QPainter, geometry: StageGeometry, heading: str, texts: Sequence[str], before: int = 0
) -> None:
    """A text for each output, in the gutter before the bars or `before` columns further left."""
    bars = geometry.cells[-1]
    left = bars[0, 0] - GUTTER * (1 + before)
    write(painter, QRectF(left - 8, HEADING_Y, GUTTER + 2, 20), heading, RIGHT)
    if bars[0, 3] >= 9:
        for index in np.flatnonzero(geometry.visible[-1]).tolist():
            area = QRectF(left, bars[index, 1], GUTTER - 6, bars[index, 3])
            write(painter, area, texts[index], RIGHT, theme.TEXT, min(12, int(area.height())))


def _paint_errors(painter: QPainter, geometry: StageGeometry, layer: int, errors: Floats) -> None:
    cells, is_output = geometry.cells[layer], layer == len(geometry.sizes) - 1
    if layer in geometry.panes:
        for depth, pane in geometry.panes[layer].items():
            if depth != KERNEL:  # pooled maps are blanked, so that no values are mistaken for errors
                shares = np.zeros((len(cells), *pane.size), np.float32) if depth else shares_of(-errors)
                paint_pane(painter, geometry, layer, depth, shares)
    elif not is_output and not has_gutter(geometry, layer):
        painting.paint_neurons(painter, geometry, layer, errors, shares_of(-errors))
    else:
        if is_output:
            _paint_column(painter, geometry, "Error", [""] * len(cells))
        for index in np.flatnonzero(geometry.visible[layer] & (errors != 0) & (cells[:, 3] >= 9)).tolist():
            left, top, width, height = cells[index].tolist()
            area = QRectF(left - GUTTER + 2 if is_output else left + width + 3, top, GUTTER - 4, height)
            _paint_error(painter, area, float(errors[index]), abs(errors[index]) < FAINTEST * np.abs(errors).max())


def _paint_error(painter: QPainter, area: QRectF, error: float, is_faint: bool) -> None:
    colour = theme.FAINT if is_faint else sign_colour(-error)
    if not is_faint:
        painting.paint_arrow(painter, QPointF(area.left() + 5, area.center().y()), error < 0, colour)
    write(painter, area.adjusted(12, 0, 6, 0), _short(error, "+"), LEFT, colour, 11, bold=not is_faint)


def _paint_changes(painter: QPainter, geometry: StageGeometry, step: OneStep) -> None:
    """The change of each first-layer unit's weights, at one scale. Of many neurons, those that change most."""
    changes, cells = shares_of(step.changes[0].T), geometry.cells[1]
    if 1 in geometry.panes:
        paint_pane(painter, geometry, 1, KERNEL, changes.reshape(-1, *geometry.panes[1][KERNEL].size))
        return
    shape = step.network.layout.weighted[0].incoming[1:] or geometry.picture or (1, -1)
    (_, top, _, height), is_output = geometry.window, len(geometry.sizes) == 2
    start = geometry.entries[1][0, 0] if is_output else geometry.exits[1][:, 0].max()
    room = GUTTER if is_output else geometry.cells[2][:, 0].min() - start
    sizes = np.abs(changes).max(axis=1) * geometry.visible[1]
    units = np.sort(np.argsort(-sizes)[: min(int((sizes > FAINTEST).sum()), int(height // SMALLEST_PICTURE))])
    if not len(units):
        return
    pitch = height / len(units)
    tall, wide = np.round(np.divide(shape, max(shape)) * max(8, min(LARGEST_PICTURE, pitch - 3, 0.6 * room)))
    left = round(start + (room - wide) * (0.5 if is_output else 0.7))
    middles = cells[units, 1] + cells[units, 3] / 2 if is_output else top + pitch * (np.arange(len(units)) + 0.5)
    if not is_output:
        painter.setRenderHint(SMOOTH)
        painter.setPen(QPen(QColor(theme.FAINT), 0))
        painter.drawLines(
            [QLineF(start, y, left, middle) for y, middle in zip(geometry.exits[1][units, 1], middles, strict=True)]
        )
    areas = boxes(left, np.round(middles - tall / 2), wide, tall)
    paint_pictures(painter, areas, changes[units].reshape(-1, *shape), theme.PANEL)


def _short(value: float, sign: str = "") -> str:
    """Writes a number in about six characters."""
    if 0 < abs(value) < 0.0005:
        return "≈0"
    form = next((form for below, form in FORMS.items() if abs(value) < below), ".0e")
    return written(value, sign + form)
