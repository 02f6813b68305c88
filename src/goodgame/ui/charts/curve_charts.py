"""The charts of a game's curves: the score, the loss and each layer's gradient."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from goodgame.engine.analysis.differences import differences
from goodgame.engine.analysis.layers import layer_name
from goodgame.engine.curves import ACCURACY, LOSS, SEEN, Curves
from goodgame.engine.network import Network
from goodgame.engine.training.validation import split_rows
from goodgame.session.figures.views import Compared
from goodgame.session.state import Snapshot
from goodgame.ui import theme
from goodgame.ui.charts.curve_lines import Trace, lines_of, pooled, score_chart
from goodgame.ui.charts.lines import Chart, Heading, Line

STILL_EPOCHS = 10
"""The axis of a longer run grows in steps, so that its curves do not begin as a sliver."""
OVERLAY_COLOURS = (1, 4, 9, 6, 8, 3, 5, 7)
"""Places among the class colours, without those that the live network's curves resemble."""
LAYER_COLOURS = (4, 9, 1, 7, 8)


class CurveCharts(NamedTuple):
    traces: list[Trace]
    score: Chart
    loss: Chart
    gradients: Chart
    now: float
    """The epoch that the game's network has reached."""


def curve_charts(snapshot: Snapshot, compared: Sequence[Compared] = ()) -> CurveCharts:
    """The charts of the compared networks or, if there are none, of the game's network."""
    train, curves = snapshot.dataset.train, snapshot.curves
    traces = _beside(compared) if compared else _alone(snapshot)
    scores, losses = (lines_of(traces, each, len(train)) for each in (ACCURACY, LOSS))
    now = float(curves.epochs_at(np.array([snapshot.progress.samples_seen]), len(train))[0])
    end = max([_end(snapshot, now), *(line.epochs[-1] for line in scores)])
    places = curves.epochs_at(np.array([mark.seen for mark in curves.marks]), len(train)).tolist()
    marks = [(at, mark.text) for at, mark in zip(places, curves.marks, strict=True)]
    layers, missing = _layers(snapshot.network, curves, len(train)), "Measured from the next run on" * bool(scores)
    return CurveCharts(
        traces,
        replace(score_chart(train.task, scores, end), marks=marks),
        Chart("LOSS", losses, end, marks=marks, empty_text="Press Train to see its curves"),
        Chart("GRADIENT", layers, end, logarithmic=True, marks=marks, heading=Heading.NAMES, empty_text=missing),
        now,
    )


def _end(snapshot: Snapshot, now: float) -> float:
    """The end of the run under way, so that the axis holds still. If that is unknown or far off, the axis doubles."""
    run, settings = snapshot.run, snapshot.settings
    doubled = 2.0 ** math.ceil(math.log2(max(now, 1)))
    if run and run.total and not (settings.until_error or settings.patience):
        return min(round(now + settings.epochs * (1 - run.done / run.total), 2), max(STILL_EPOCHS, 2 * doubled))
    return (doubled if run else now) or 1


def _alone(snapshot: Snapshot) -> list[Trace]:
    curves, settings, train = snapshot.curves, snapshot.settings, snapshot.dataset.train
    trained, held = map(len, split_rows(train, settings, snapshot.network.classes))
    handicaps = ["dropout"] * bool(settings.dropout) + ["warps"] * bool(settings.warp and train.picture)
    detail = f"{trained:,} samples" if trained == len(train) else f"{trained:,} of {len(train):,}"
    detail += f", made harder by {' and '.join(handicaps)}" * bool(handicaps)
    traces = [Trace("Training", theme.palette.accent, curves, pooled(curves.train), detail)]
    if held or len(curves.validation):
        is_fair = not snapshot.imported and curves.always_held_out(settings.validation)
        detail = f"{held:,} held out{'' if is_fair else ', but too late: Reset to be fair'}" if held else "now off"
        colour = theme.CLASS_COLOURS[6]
        traces.append(Trace("Validation", colour, curves, curves.validation, detail, rings_best=True))
    name = "All rows" if snapshot.dataset.test is None else "Test"
    detail = f"{len(snapshot.dataset.scored_part):,} samples"
    return [*traces, Trace(name, theme.palette.positive, curves, curves.test, detail)]


def _beside(compared: Sequence[Compared]) -> list[Trace]:
    """One curve for each network: that of validation if all have one, and otherwise that of the test set."""
    every = [each.curves for each in compared]
    part = "validation" if all(len(each.validation) for each in every if len(each.test)) else "test"
    recipes = [(each.network.layout, each.settings) for each in compared]
    names = [f"{compared[0].name} ({part})", *(each.name for each in compared[1:])]
    others = (theme.CLASS_COLOURS[OVERLAY_COLOURS[at % len(OVERLAY_COLOURS)]] for at in range(len(compared) - 1))
    details = zip(names, (theme.palette.positive, *others), every, differences(recipes), strict=True)
    return [Trace(name, colour, curves, getattr(curves, part), text) for name, colour, curves, text in details]


def _layer_colour(layer: int, count: int) -> str:
    """A few layers each get a colour of their own. Many go gradually from the first colour to the last."""
    colours = [theme.CLASS_COLOURS[place] for place in LAYER_COLOURS]
    if count <= len(colours):
        return colours[layer - 1]
    return theme.mix(colours[0], colours[-1], (layer - 1) / (count - 1)).name()


def _layers(network: Network, curves: Curves, epoch_length: int) -> list[Line]:
    points = pooled(curves.gradients)
    count = len(network.sizes) - 1
    if points.shape[1] != count + 1:  # they were measured before a layer came or went
        return []
    epochs, lines = curves.epochs_at(points[:, SEEN], epoch_length), []
    for layer in range(1, count + 1):
        if (moved := points[:, layer] > 0).any():
            name, colour = layer_name(network, layer), _layer_colour(layer, count)
            brief = f"H{layer}" if layer < count else name
            lines.append(Line(name, colour, epochs[moved], points[moved, layer], 1.3, brief_name=brief))
    return lines
