"""Weights: how each layer is doing, and a picture for each neuron of one of them."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from goodgame.data.dataset import Dataset
from goodgame.engine.analysis.health import Health, health
from goodgame.engine.analysis.layers import affordable_rows
from goodgame.engine.analysis.maps import middle_spot, patches_at, weight_shape
from goodgame.engine.analysis.tabular import Table
from goodgame.engine.analysis.tracing import TRACED_ON, input_weights
from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.session.commands import surgery
from goodgame.session.figures.views import Subject, View
from goodgame.ui import theme
from goodgame.ui.charts.layer_table import LayerTable
from goodgame.ui.charts.neuron_grid import NeuronGrid
from goodgame.ui.link import Link
from goodgame.ui.stage.frame import Silence
from goodgame.ui.state.changes import Changes, Field, Local
from goodgame.ui.state.focus import ClassFocus, NeuronFocus, exists, focus_at
from goodgame.ui.state.jobs import Job, dated
from goodgame.ui.tabs.view_panel import ViewPanel
from goodgame.ui.widgets.basics import Readout, Segments, button, column, row

MULTIPLICATIONS = 2e9
MOST_TRACED = 20_000_000
"""Numbers held while a layer's pictures are traced. Past that, it shows its own weights."""
VIEWS = {"traced": "Traced back", "own": "Own weights"}


@dataclass(frozen=True, eq=False)
class LayerPictures:
    network: Network
    health: Health
    layer: int
    tiles: Floats
    picture: tuple[int, ...] | None
    caption: str

    def put_in(self, grid: NeuronGrid) -> None:
        network, layer = self.network, self.layer
        if layer < len(network.sizes) - 1:
            names = [f"{index + 1:,}" for index in range(network.sizes[layer])]
            both = zip(network.ids[layer - 1], self.health.layers[layer].dead, strict=True)
            states = [Silence.DEAD if dead else Silence.MUTED if each in network.muted else None for each, dead in both]
        else:
            names, states = list(network.classes), [None] * len(network.classes)
        grid.show_tiles(self.tiles, self.picture, names, states)


class WeightsPanel(ViewPanel):
    watches = (Field.NETWORK, Field.DATASET, Local.FOCUS, Local.PALETTE)
    interval = 0.15
    hint = "Weights:  click a layer to see its neurons  ·  point at a neuron to inspect it, and click to pin it"

    def __init__(self, parent: QWidget, link: Link) -> None:
        super().__init__(parent, link)
        self._layer = 1
        self._job: Job[LayerPictures] = Job(self, link, self._show)
        self._shown: LayerPictures | None = None
        self.layers = LayerTable(self)
        self.layers.chosen.connect(self._choose)
        self.heading = Readout(self)
        tip = "Give each dead neuron a fresh start. If a high learning rate killed them, lower it first."
        self.revive = button(self, "Revive", tip, link.bound(surgery.revive), "quiet")
        tip = "The weights multiplied back to the inputs, each neuron counting as often as it fires; or as they are."
        self.view = Segments(self, "Pictures", tip, VIEWS)
        self.view.chosen.connect(lambda _: self.refresh(set()))
        self.grid = NeuronGrid(self)
        self.grid.pointed.connect(lambda index: link.inspection.hover(self._focus_at(index)))
        self.grid.chosen.connect(lambda index: link.inspection.pin(self._focus_at(index)))
        head = row(self.heading, self.revive, self.view, spacing=12)
        head.addStrut(self.view.sizeHint().height())
        self.setLayout(row(self.layers, column(head, self.grid, spacing=2), spacing=16, grow=[0, 1]))
        self.revive.hide()
        self.view.hide()

    def refresh(self, changes: Changes) -> None:
        snapshot = self.link.snapshot
        self._layer = min(self._layer, len(snapshot.network.sizes) - 1)
        if Field.DATASET in changes:
            self._shown = None
            self.drop_waiting_parts()
            self.layers.show_layers({}, self._layer)
            self.grid.show_tiles(self.grid.tiles[:0], None, (), ())
        question = (snapshot.dataset, self._layer, self.view.value == "traced")
        self._job.ask(question, layer_pictures, snapshot.network, *question)
        if Local.PALETTE in changes:
            self.update()
        self._annotate()

    def figure_subjects(self) -> list[Subject]:
        weights = self.link.subject(View.WEIGHTS, layer=self._layer, traced=self.view.value == "traced")
        return [weights, self.link.subject(View.LAYERS)]

    def table(self) -> Table | None:
        return self._shown.health.table() if self._shown else None

    def _choose(self, layer: int) -> None:
        self._layer = layer
        self.layers.show_layers(self.layers.layers, layer)
        self.grid.verticalScrollBar().setValue(0)
        self.refresh(set())

    def _show(self) -> None:
        if shown := self._job.result:
            layers = shown.health.layers
            self.show_in_turns(partial(self._show_neurons, shown), lambda: self.layers.show_layers(layers, self._layer))

    def _show_neurons(self, shown: LayerPictures) -> None:
        self._shown, layer = shown, shown.layer
        shown.put_in(self.grid)
        self.heading.set_text(f"{shown.health.layers[layer].name} · {shown.caption}", theme.TEXT)
        self.view.setVisible(layer > 1)
        self.revive.setVisible(any(each.dead.any() for each in shown.health.layers.values()))
        self._annotate()

    def _annotate(self) -> None:
        if (shown := self._shown) is None:
            self.summarised.emit("Measuring…")
            return
        focus, marked = self.link.inspection.focus, None
        if isinstance(focus, NeuronFocus | ClassFocus) and exists(focus, shown.network):
            layer, index = focus.place(shown.network)
            marked = index if layer == shown.layer else None
        if marked != self.grid.marked:
            self.grid.marked = marked
            self.grid.viewport().update()
        self.summarised.emit(
            dated(f"{_verdict(shown.health)} on {shown.health.samples:,} training samples", self._job.is_current)
        )

    def _focus_at(self, index: int) -> NeuronFocus | ClassFocus | None:
        """The tiles may be of an older shape, so a neuron goes by its identity there."""
        focus = focus_at(self._shown.network, self._shown.layer, index) if self._shown and index >= 0 else None
        return focus if focus and exists(focus, self.link.snapshot.network) else None


def layer_pictures(network: Network, dataset: Dataset, layer: int, traced: bool) -> LayerPictures:
    train = dataset.train
    judged = train.select(affordable_rows(network, len(train), surgery.JUDGED_ON, MULTIPLICATIONS))
    found = health(network, judged)
    if traced and layer > 1 and network.sizes[layer] * network.layout.memory <= MOST_TRACED:
        values = input_weights(network, train.spread(TRACED_ON).inputs, layer)
        picture = train.picture
        if layer <= network.layout.convolutions:  # a filter sees only a part of the picture
            spots = np.full(len(values), middle_spot(network.layout, layer))
            patches = patches_at(network.layout, layer, values, spots)
            values, picture = patches.reshape(len(patches), -1), (patches.shape[1], patches.shape[2])
        return LayerPictures(network, found, layer, values, picture, "traced back, on average")
    shape = weight_shape(network.layout, layer) or (train.picture if layer == 1 else None)
    return LayerPictures(network, found, layer, network.weights[layer - 1].T, shape, "incoming weights")


def _verdict(found: Health) -> str:
    for each in found.layers.values():
        if each.is_off or each.is_nearly_off:
            return f"{each.name} is {'switched' if each.is_off else 'nearly'} off ·"
    return "Measured"
