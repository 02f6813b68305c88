"""Which wires a moment of the walk shows. Those that it is about have colours, and the others are grey."""

import numpy as np

from goodgame.engine.analysis.maps import by_source
from goodgame.engine.analysis.one_step import OneStep
from goodgame.engine.arrays import Floats, Ints
from goodgame.ui.stage.drawing.painting import has_room_for_numbers
from goodgame.ui.stage.drawing.wires import LEVELS, Wires
from goodgame.ui.stage.geometry import GUTTER, StageGeometry
from goodgame.ui.state.walk import Phase
from goodgame.ui.walk.slide import Slide

MOST_WIRES = 90
"""The most wires that lead into one layer. A layer with no more weights than this shows them all."""
FAINTEST = 0.02
"""A wire that is weaker than this share of its layer's strongest is left out."""
CROWD = 25
"""A layer with more strong wires than this is drawn fainter."""
NARROWEST_GAP = 20
"""Grey wires in a narrower gap would only run together into a bar, and are left out."""
LABEL_ROOM = GUTTER + 24


def wires_of(slide: Slide, geometry: StageGeometry) -> Wires:
    """Grey wires have level 0."""
    (phase, layer, is_aside), step = slide.moment, slide.step
    is_update = phase is Phase.UPDATE
    labelled = range(1 if is_update else layer if phase is Phase.BACKWARD else slide.last, slide.last)
    lines, levels, ends = [], [], []
    for into in range(1, (layer if phase is Phase.FORWARD or (is_update and is_aside) else slide.last) + 1):
        strengths, is_lit = _carried(slide, geometry, into), phase is Phase.FORWARD and into == layer
        if step and is_update:
            strengths, is_lit = _by_wire(step, geometry, into, step.changes[into - 1]), True
        elif step and phase is Phase.BACKWARD and into == layer + 1:
            strengths, is_lit = _asked(step, geometry, into), True
        starts = geometry.exits[into - 1] + (GUTTER * (into - 1 in labelled and has_gutter(geometry, into - 1)), 0)
        stops = geometry.entries[into] - (GUTTER * (into == slide.last and slide.has_two_columns), 0)
        if into > 1 and not is_lit and stops[:, 0].min() - starts[:, 0].max() < NARROWEST_GAP:
            continue
        shares = np.nan_to_num(strengths) * geometry.visible[into - 1][: len(starts), None] * geometry.visible[into]
        shares = shares / (np.abs(shares).max() or 1)
        sources, targets = _choose(shares, MOST_WIRES if is_lit else MOST_WIRES // 2, geometry.viewpoint.zoom > 1)
        shares = shares[sources, targets]
        brightest = is_lit * LEVELS * min(1, (CROWD / max(1, int((np.abs(shares) > 0.4).sum()))) ** 0.6)
        lines.append(np.hstack([starts[sources], stops[targets]]))
        levels.append((np.sign(shares) * np.ceil(brightest * np.abs(shares))).astype(np.int8))
        ends.append(np.column_stack([np.full(len(shares), into), sources, targets]))
    return Wires(np.concatenate(lines), np.concatenate(levels), np.concatenate(ends), 0)


def _choose(shares: Floats, most: int, is_zoomed: bool) -> tuple[Ints, ...]:
    """The sources and the targets of the strongest wires. Of many sources, no one target gets all the wires."""
    sizes = np.abs(shares)
    if sizes.size <= most and not is_zoomed:
        return tuple(np.indices(sizes.shape).reshape(2, -1))
    if len(sizes) > most:
        each = max(1, most // max(1, int((sizes.max(axis=0) > FAINTEST).sum())))
        np.put_along_axis(sizes, np.argsort(-sizes, axis=0)[each:], 0, axis=0)
    chosen = np.argsort(-sizes, axis=None)[:most]
    return np.unravel_index(chosen[sizes.ravel()[chosen] > FAINTEST], sizes.shape)


def has_gutter(geometry: StageGeometry, layer: int) -> bool:
    """Whether there is room for a number beside each neuron of a hidden layer."""
    cells = geometry.cells[layer]
    if layer in geometry.panes or not has_room_for_numbers(cells) or np.ptp(cells[:, 0]):
        return False
    return bool(geometry.entries[layer + 1][:, 0].min() - geometry.exits[layer][0, 0] >= LABEL_ROOM)


def _carried(slide: Slide, geometry: StageGeometry, layer: int) -> Floats:
    """(sources, targets): what each wire into a layer adds to its target's sum."""
    each = slide.passes.layers[layer - 1]
    sizes, weights = by_source(slide.passes, layer) if layer - 1 in geometry.panes else (each.inputs[0], each.weights)
    return sizes[:, None] * weights


def _asked(step: OneStep, geometry: StageGeometry, layer: int) -> Floats:
    """(sources, targets): how much more of each source its target asks for, where the source can give any."""
    weights = step.network.weights[layer - 1]
    if layer - 1 in geometry.panes:  # the slope of the loss at the strength of the whole map
        return _by_wire(step, geometry, layer, -weights * step.gradients[layer - 1])
    return np.asarray(-weights * step.errors[layer - 1] * (step.errors[layer - 2] != 0)[:, None])


def _by_wire(step: OneStep, geometry: StageGeometry, layer: int, values: Floats) -> Floats:
    """Adds up a value for each weight into a total for each wire."""
    return np.asarray(values.reshape(len(geometry.exits[layer - 1]), -1, step.network.sizes[layer]).sum(axis=1))
