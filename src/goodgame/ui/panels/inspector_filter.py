"""The inspector's page for a filter: how one spot of its maps is made, and what the filter responds to."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.maps import MapSpot, maps_at, pooling_window, weight_shape
from goodgame.engine.analysis.neurons import Terms
from goodgame.engine.arrays import Ints
from goodgame.engine.layers.pooling import MaxPooling
from goodgame.engine.samples import Samples
from goodgame.ui.charts.filter_figures import PatchGrid, SpotFigure, WholeMap, paint_pooling, paint_product
from goodgame.ui.charts.sample_grid import GAP
from goodgame.ui.link import Link
from goodgame.ui.panels.inspector_facts import NeuronStatistics, worth_facts
from goodgame.ui.widgets.basics import Readout, column, label
from goodgame.ui.widgets.ledger import Facts
from goodgame.ui.widgets.lettering import figure

PATCH = 38
OTHER_PARTS_HEIGHT = 316
"""What the inspector needs beside the patches and the whole map."""
TWO_LINES_FROM = 540
SMALLEST_MAP, LARGEST_MAP = 74, 170


class FilterPage(QWidget):
    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent)
        self._link, self._depth = link, 0
        self._found: NeuronStatistics | None = None
        self.where, self.figure, self.facts = Readout(self, 11, bold=True), SpotFigure(self), Facts(self)
        tip = "The parts of pictures that give it the largest sum. Click one to put its picture on the stage."
        self.patches = PatchGrid(self, "Patches that excite it most", tip, PATCH)
        self.patches.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.patches.chosen.connect(self._show_patch)
        self.note, self._map_heading, self.map = Readout(self, 11), Readout(self, 11, bold=True), WholeMap(self)
        self.map.pointed.connect(self._move_spot)
        patches = column(label(self, "PATCHES THAT EXCITE IT MOST", "heading"), self.patches, self.note, spacing=2)
        spot, whole = column(self.where, self.figure, spacing=5), column(self._map_heading, self.map, spacing=3)
        self.setLayout(column(spot, self.facts, patches, whole, spacing=7))

    def fit(self, width: int, height: int) -> None:
        """`height` is the inspector's."""
        lines = 1 + (height >= TWO_LINES_FROM)
        self.setFixedWidth(width)
        self.patches.setFixedHeight((PATCH + GAP) * lines - 3)
        self.map.setFixedHeight(
            min(max(height - OTHER_PARTS_HEIGHT - (PATCH + GAP) * lines, SMALLEST_MAP), LARGEST_MAP)
        )

    def show_filter(
        self, layer: int, index: int, spot: MapSpot, summed: Terms, found: NeuronStatistics | None, note: str
    ) -> None:
        passes, self._depth = self._link.shown.passes, spot.depth
        values = maps_at(passes, layer, spot.depth)[index]
        pooled = "pooled " * bool(spot.depth)
        self.where.set_text(f"{pooled}row {spot.row + 1}, column {spot.column + 1}".upper())
        facts = self._show_pooling(layer, index, spot) if spot.depth else self._show_product(layer, index, spot, summed)
        self.facts.show_facts(facts | worth_facts(self._link, layer, index, found))
        self._map_heading.set_text(f"its whole {pooled}map · {values.shape[0]}×{values.shape[1]}".upper())
        self.map.show_map(values, spot[:2])
        self.note.set_text(note)
        if found is not self._found:
            self._found, self.patches.empty_text = found, "Its sum is never above zero." if found else "Searching…"
            self.patches.show_rows(*_as_samples(found))

    def _show_product(self, layer: int, index: int, spot: MapSpot, summed: Terms) -> dict[str, str]:
        passes = self._link.shown.passes
        shape = weight_shape(passes.network.layout, layer) or ()
        self.figure.show_figure(partial(paint_product, terms=summed, shape=shape, of_pixels=layer == 1), self.width())
        facts = {f"Sum of {len(summed.inputs):,} products": figure(summed.total - (summed.bias or 0), signed=True)}
        facts |= {} if summed.bias is None else {"Bias": figure(summed.bias, signed=True)}
        output = float(maps_at(passes, layer)[index, spot.row, spot.column])
        return facts | {f"After {passes.layers[layer - 1].activation.label}": figure(output)}

    def _show_pooling(self, layer: int, index: int, spot: MapSpot) -> dict[str, str]:
        passes = self._link.shown.passes
        window, (top, left, bottom, right) = pooling_window(passes, layer, index, spot)
        result = float(maps_at(passes, layer, spot.depth)[index, spot.row, spot.column])
        name = "highest" if isinstance(passes.layers[layer].before[spot.depth - 1], MaxPooling) else "average"
        self.figure.show_figure(partial(paint_pooling, window=window, result=result, name=name), self.width())
        facts = {"Rows": f"{top + 1} to {bottom}", "Columns": f"{left + 1} to {right}"}
        if not passes.network.layout.has_biases:  # as many lines as for a spot of the map, so that nothing jumps
            facts = {"Rows; columns": "; ".join(facts.values())}
        return facts | {f"{name.capitalize()} of {np.count_nonzero(~np.isnan(window))}": figure(result)}

    def _move_spot(self, row: int, column: int) -> None:
        self._link.inspection.move_spot(MapSpot(row, column, self._depth))

    def _show_patch(self, place: int) -> None:
        """Without a chosen spot, the stage outlines the one where the filter fires most, which is this patch."""
        if self._found:
            self._link.inspection.move_spot(None)
            self._link.shown.show_row(self._found.part, int(self._found.favourites[place]))


def _as_samples(found: NeuronStatistics | None) -> tuple[Samples | None, Ints]:
    if found is None or (patches := found.profile.patches) is None:
        return None, np.empty(0, np.intp)
    (count, height, width), rows = patches.shape, np.arange(len(patches))
    return Samples(patches.reshape(count, height * width), rows, (), (height, width)), rows
