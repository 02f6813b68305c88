"""All that one picture of the stage is painted from: a network, a sample and where things are."""

from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cached_property

import numpy as np

from goodgame.data.dataset import Dataset
from goodgame.engine.analysis.layers import by_unit
from goodgame.engine.analysis.neurons import dropped_neurons
from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.engine.tasks import Task
from goodgame.session.sample import Sample
from goodgame.ui.stage.drawing.wires import FLEETING_LINES, MOST_LINES, Wires, choose_wires
from goodgame.ui.stage.geometry import StageGeometry
from goodgame.ui.state.shown import layer_values
from goodgame.ui.widgets.lettering import amount


class Silence(StrEnum):
    """Why a neuron or a filter passes nothing on, other than that this sample does not make it fire."""

    MUTED = auto()
    DEAD = auto()
    DROPPED = auto()


@dataclass(frozen=True, eq=False)
class Frame:
    passes: Passes
    """The forward pass of the sample."""
    sample: Sample
    dataset: Dataset
    geometry: StageGeometry
    is_fleeting: bool = False
    """Whether the next frame follows at once, as in a run. It then has fewer lines."""
    dead: frozenset[int] = frozenset()
    """The identities of the neurons that were found to fire for no training sample."""

    @property
    def network(self) -> Network:
        return self.passes.network

    @cached_property
    def values(self) -> list[Floats]:
        return layer_values(self.passes, self.sample)

    @cached_property
    def silent(self) -> dict[tuple[int, int], Silence]:
        """Why each silent neuron is silent, by (layer, index)."""
        network, found = self.network, dict[tuple[int, int], Silence]()
        for layer, ids in enumerate(network.ids, start=1):
            if layer > network.layout.convolutions:
                dropped = np.flatnonzero(dropped_neurons(self.passes, layer)).tolist()
                found |= {(layer, index): Silence.DROPPED for index in dropped}
            if not self.dead.isdisjoint(ids):  # it was found dead a moment ago, so it must still be silent now
                fires = by_unit(network, layer, self.passes.layers[layer - 1].outputs)[0]
                found |= {
                    (layer, at): Silence.DEAD
                    for at, each in enumerate(ids)
                    if each in self.dead and not fires[at].any()
                }
        return found | dict.fromkeys(map(network.locate, network.muted), Silence.MUTED)

    @cached_property
    def wires(self) -> Wires:
        return choose_wires(self.passes, self.values, self.geometry, FLEETING_LINES if self.is_fleeting else MOST_LINES)

    @property
    def task(self) -> Task:
        return self.dataset.train.task

    @cached_property
    def winner(self) -> int | None:
        """The highest output, if the outputs are classes."""
        is_choice = self.task.has_classes and not self.sample.is_blank
        return int(self.values[-1].argmax()) if is_choice else None

    @property
    def caption(self) -> str:
        sample = self.sample
        if sample.is_blank:
            return "Input"
        if sample.targets is not None:
            wanted = ", ".join(map(amount, sample.targets[:4].tolist()))
            return f"{sample.title} · {'wanted' if self.task.has_right_answers else 'true'} {wanted}"
        return sample.title if sample.label is None else f"{sample.title} · labelled {sample.label}"
