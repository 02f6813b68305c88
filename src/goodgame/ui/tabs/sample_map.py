"""Map: the chosen set on a plane, layer by layer, with the sample on the stage among them."""

from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from goodgame.engine.analysis.layers import affordable_rows, layer_name
from goodgame.engine.analysis.neighbours import by_neighbours
from goodgame.engine.analysis.projection import Projection, mapped_values, project
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.network import Network
from goodgame.engine.samples import Samples
from goodgame.session.figures.views import Subject, View
from goodgame.session.sample import Sample
from goodgame.ui.charts.scatter import Scatter
from goodgame.ui.link import Link
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.jobs import Job, dated
from goodgame.ui.tabs.view_panel import NO_SAMPLES, ViewPanel
from goodgame.ui.widgets.basics import STRETCH, Choice, column, label, row

MULTIPLICATIONS = 3e9
MOST_MAPS = 4
OVERVIEW, PCA, NEIGHBOURS = "overview", "pca", "neighbours"
MOST_SAMPLES = {PCA: 1500, NEIGHBOURS: 600}
METHOD_TIP = "PCA keeps the directions of most variance. Neighbours (t-SNE) keeps each sample beside those like it."
KEY = "Each dot is a sample. The ring is the one on the stage."


class MapPanel(ViewPanel):
    watches = (Field.NETWORK, Local.SAMPLE, Field.PREFERENCES, Field.DATASET, Field.OWN)
    interval = 0.04
    hint = "Map:  point at a dot to see its sample  ·  click to put it on the stage"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self.maps: list[Projection] = []
        self._job: Job[list[Projection]] = Job(self, link, self._show)
        self._earlier: dict[int, Projection] = {}
        self._mapped: object = None
        self._marked: Sample | None = None
        self.layer = Choice(self, "Layer", "Several layers from input to output, or one in large.")
        self.layer.chosen.connect(lambda _: self.refresh(set()))
        self.layer.setFixedWidth(124)
        self.method = Choice(self, "Layout", METHOD_TIP, {PCA: "PCA", NEIGHBOURS: "Neighbours"})
        self.method.chosen.connect(lambda _: self.refresh(set()))
        key = label(self, KEY, "small", wrap=True)
        key.setFixedWidth(124)
        key.setMinimumHeight(1)
        key.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.empty = label(self, NO_SAMPLES, "muted")
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.scatters = [Scatter(self) for _ in range(MOST_MAPS)]
        for scatter in self.scatters:
            scatter.chosen.connect(self._show_row)
        self._frames = row(*self.scatters, self.empty)
        self.setLayout(
            row(column(self.layer, self.method, key, STRETCH, spacing=6), self._frames, spacing=12, grow=[1])
        )

    def refresh(self, changes: Changes) -> None:
        network, samples = self.link.snapshot.network, self.samples
        every = range(len(network.sizes))
        self.layer.set_options({OVERVIEW: "Overview"} | {str(layer): layer_name(network, layer) for layer in every})
        layers = overview_layers(network) if self.layer.value == OVERVIEW else [int(self.layer.value)]
        if (mapped := (samples, self.method.value)) != self._mapped:
            self._mapped, self._earlier, self.maps = mapped, {}, []
            self.drop_waiting_parts()
            self._arrange(0)
        self.empty.setText("Laying the samples out…" if len(samples) else NO_SAMPLES)
        if len(samples):
            work = partial(lay_out_maps, method=self.method.value, earlier=self._earlier)
            self._job.ask((mapped, layers), work, network, samples, layers)
        else:
            self._job.drop()
        self._annotate()

    def figure_subjects(self) -> list[Subject]:
        layer = None if self.layer.value == OVERVIEW else int(self.layer.value)
        return [self.link.subject(View.MAP, layer=layer, neighbours=self.method.value == NEIGHBOURS)]

    def table(self) -> Table | None:
        tables = [each.table() for each in self.maps]
        return (tables[0][0], chain.from_iterable(rows for _, rows in tables)) if tables else None

    def _arrange(self, count: int) -> None:
        self.empty.setVisible(not count)
        for place, scatter in enumerate(self.scatters):
            scatter.setVisible(place < count)
        if layout := self.layout():
            layout.activate()  # so that the maps never show in the width that the message left them

    def _show(self) -> None:
        self.maps, self._marked = self._job.result or [], None
        self._earlier = self._earlier | {each.layer: each for each in self.maps}
        renewals = []
        for scatter, projection in zip(self.scatters, self.maps, strict=False):
            old = scatter.projection
            if old and (old.samples, old.layer, type(old)) == (projection.samples, projection.layer, type(projection)):
                renewals.append(partial(scatter.show_projection, projection))
            else:  # the old dots would stand for other samples
                scatter.show_projection(projection)
        self.show_in_turns(*renewals)
        self._arrange(len(self.maps))
        self._annotate()

    def _annotate(self) -> None:
        if not self.maps:
            self.summarised.emit("")
            return
        count, total = len(self.maps[0].rows), len(self.maps[0].samples)
        how_many = "All" if count == total else f"{count:,} samples"
        self.summarised.emit(dated(f"{how_many} of {self.set_name}", self._job.is_current))
        sample, before = self.link.shown.sample, self._marked
        if sample is not before:
            self._marked = sample
            # Through the network that the maps are of, so that the ring and the dots agree.
            values = mapped_values(self.maps[0].network, sample.inputs[None])
            continues = before is not None and not before.part and not sample.part
            for scatter, projection in zip(self.scatters, self.maps, strict=False):
                scatter.mark(None if sample.is_blank else projection.place_values(values), continues)

    def _show_row(self, row: int) -> None:
        self.link.shown.show_row(self.part, row)


def overview_layers(network: Network) -> list[int]:
    count = len(network.sizes)
    return [round(layer) for layer in np.linspace(0, count - 1, min(MOST_MAPS, count)).tolist()]


def lay_out_maps(
    network: Network, samples: Samples, layers: list[int], method: str, earlier: dict[int, Projection]
) -> list[Projection]:
    rows = affordable_rows(network, len(samples), MOST_SAMPLES[method], MULTIPLICATIONS)
    points = {layer: each.points for layer, each in earlier.items() if len(each.rows) == len(rows)}
    maps = []
    if layers[0] == 0 and 0 in points and earlier[0].network.scaling is network.scaling:
        # The input's map costs the most, and does not depend on the weights.
        maps, layers = [replace(earlier[0], network=network)], layers[1:]
    if method == PCA:
        return maps + project(network, samples, rows, layers, points)
    return maps + [by_neighbours(plane, points.get(plane.layer)) for plane in project(network, samples, rows, layers)]
