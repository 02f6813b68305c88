"""Which weights are drawn as lines, and how strongly. Only those between active neurons carry anything.

All the weights from one map to one unit are drawn as a single line.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from goodgame.engine.analysis.maps import by_source
from goodgame.engine.arrays import Floats, Ints
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.ui.stage.drawing.batches import Shapes
from goodgame.ui.stage.geometry import StageGeometry

LEVELS = 14
"""How many strengths each colour has. Lines of one strength are drawn in one call."""
MOST_LINES = 2400
FLEETING_LINES = 700
MOST_LINES_A_LAYER = 1600
CROWD = 250
"""A layer with more lines than this is drawn fainter, or they would add up to a glare."""
FEW_WEIGHTS = 200
"""A network with no more than this shows all its wires, also those that carry nothing just now."""
IDLE = 0.75
"""The share of its strength that a wire keeps while it carries nothing."""
MOST_ENDS = 256
"""Of a larger layer, only this many of the most active neurons are searched for strong lines."""


@dataclass(frozen=True, eq=False)
class Wires:
    lines: Shapes
    levels: Ints
    """From −LEVELS to LEVELS: the weight, scaled by its layer's extreme of the same sign."""
    ends: Ints
    """(lines, 3): the layer that each leads into, and its source's and target's index."""
    active: int
    """How many weights join active neurons in view. If more than there are lines, those carry the most signal."""

    def nearest(self, x: float, y: float, reach: float) -> tuple[int, int, int] | None:
        """The ends of the line that passes closest to a point, if one is within reach."""
        if not len(self.lines):
            return None
        along, to_point = self.lines[:, 2:] - self.lines[:, :2], (x, y) - self.lines[:, :2]
        share = np.clip((along * to_point).sum(axis=1) / np.maximum((along * along).sum(axis=1), 1e-9), 0, 1)
        distances = np.hypot(*(to_point - share[:, None] * along).T)
        best = int((distances - 0.1 * np.abs(self.levels)).argmin())  # among neighbours, the one that is easiest to see
        layer, source, target = self.ends[best].tolist()
        return (layer, source, target) if distances[best] <= reach else None


def choose_wires(passes: Passes, values: list[Floats], geometry: StageGeometry, most_lines: int) -> Wires:
    network, last = passes.network, len(values) - 1
    values, matrices, extremes = list(values), network.weights, list(_extremes(network))
    for layer in geometry.panes:
        values[layer], matrices[layer] = map(np.nan_to_num, by_source(passes, layer + 1))
        extremes[layer] = _range_of(matrices[layer])
    is_small = network.layout.count <= FEW_WEIGHTS
    lit = [
        np.flatnonzero(geometry.visible[layer][: len(each)] & ((each != 0) | (layer == last) | is_small))
        for layer, each in enumerate(values)
    ]
    counts = [len(sources) * len(targets) for sources, targets in pairwise(lit)]
    # Lines in a narrow gap run together into a solid band, so a layer gets only as many as its gap can show.
    legible = [round(30 + (right - left) ** 2 / 30) for left, right in pairwise(geometry.centres)]
    for layer in range(last if geometry.panes else int(geometry.picture is not None)):
        gap = geometry.entries[layer + 1][:, 0].min() - geometry.exits[layer][:, 0].max()
        legible[layer] = min(legible[layer], round(10 + gap**2 / (28 if geometry.panes else 50)))
    most = _budget_a_layer(list(map(min, counts, legible, strict=True)), most_lines)
    lines, levels, ends = [], [], []
    for layer, (weights, (lowest, highest)) in enumerate(zip(matrices, extremes, strict=True)):
        sources, targets = _most_active(values[layer], lit[layer]), _most_active(values[layer + 1], lit[layer + 1])
        block = weights[sources[:, None], targets].ravel()
        chosen, budget = np.arange(len(block)), max(1, min(most, legible[layer]))
        if len(block) > budget:
            signal = np.abs(block * np.repeat(values[layer][sources], len(targets)))
            chosen = np.argpartition(signal, -budget)[-budget:]
        source, target = sources[chosen // max(1, len(targets))], targets[chosen % max(1, len(targets))]
        picked = block[chosen]
        lines.append(np.hstack([geometry.exits[layer][source], geometry.entries[layer + 1][target]]))
        brightest = LEVELS * min(1, (CROWD / max(1, len(chosen))) ** 0.33)
        shares = np.maximum(picked / highest, picked / lowest)
        shares = np.where(values[layer][source] == 0, IDLE * shares, shares)
        levels.append((np.sign(picked) * np.ceil(brightest * shares)).astype(np.int8))
        ends.append(np.column_stack([np.full(len(chosen), layer + 1), source, target]))
    return Wires(np.concatenate(lines), np.concatenate(levels), np.concatenate(ends), sum(counts))


def _budget_a_layer(counts: list[int], left: int) -> int:
    """The most lines that any one layer may have, when those that need fewer leave their share to the rest."""
    for done, count in enumerate(sorted(counts)):
        if count > (share := left // (len(counts) - done)):
            return max(1, min(share, MOST_LINES_A_LAYER))
        left -= count
    return MOST_LINES_A_LAYER


def _most_active(values: Floats, lit: Ints) -> Ints:
    return lit if len(lit) <= MOST_ENDS else lit[np.argpartition(np.abs(values[lit]), -MOST_ENDS)[-MOST_ENDS:]]


@lru_cache(maxsize=3)
def _extremes(network: Network) -> list[tuple[float, float]]:
    return [_range_of(weights) for weights in network.weights]


def _range_of(weights: Floats) -> tuple[float, float]:
    return min(float(weights.min()), -1e-30), max(float(weights.max()), 1e-30)
