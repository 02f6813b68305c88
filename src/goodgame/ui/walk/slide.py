"""All that one picture of the walk is made from. Nothing here knows of a window."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from goodgame.engine.analysis.layers import by_unit
from goodgame.engine.analysis.one_step import OneStep
from goodgame.engine.arrays import Floats
from goodgame.engine.network import Network
from goodgame.engine.passes import Passes
from goodgame.session.sample import Sample
from goodgame.ui.state.focus import Location
from goodgame.ui.state.shown import sample_passes
from goodgame.ui.state.walk import Moment, Phase


@dataclass(frozen=True, eq=False)
class Slide:
    network: Network
    """The network as it is before the step."""
    sample: Sample
    step: OneStep | None
    """None while the right answer is not known."""
    moment: Moment

    @cached_property
    def passes(self) -> Passes:
        return self.step.passes if self.step else sample_passes(self.network, self.sample, 0)

    @property
    def last(self) -> int:
        return len(self.network.sizes) - 1

    @property
    def sums(self) -> Floats:
        """The sums of the output layer."""
        return np.nan_to_num(self.passes.layers[-1].sums.ravel())

    @property
    def outputs(self) -> Floats:
        return np.nan_to_num(self.passes.layers[-1].outputs.ravel())

    @property
    def has_two_columns(self) -> bool:
        """Whether each output shows both its sum and the exponential of that."""
        return self.moment.phase is Phase.OUTPUT and self.network.output == "softmax"

    @cached_property
    def exponentials(self) -> np.ndarray:
        """e to the power of each sum. In double precision, that overflows only for sums past 709."""
        with np.errstate(over="ignore"):
            return np.exp(self.sums.astype(np.float64))

    @property
    def wanted(self) -> int:
        """The right class, or without classes the output that is furthest off. With no right answer, the highest."""
        if self.step is None:
            return int(self.outputs.argmax())
        has_classes = self.network.task.has_classes
        return int((self.step.targets if has_classes else np.abs(self.step.errors[-1])).argmax())

    @cached_property
    def subject(self) -> Location:
        """The neuron or weight that the caption speaks of."""
        (phase, layer, is_aside), step = self.moment, self.step
        if phase in (Phase.FORWARD, Phase.OUTPUT):
            return Location(layer, self._largest(layer, self.passes.layers[layer - 1].sums))
        if step and (phase is Phase.BACKWARD or is_aside):
            return Location(layer, self._largest(layer, np.abs(step.errors[layer - 1])))
        if step and phase is Phase.UPDATE:
            layer = 1 + int(np.argmax([np.abs(each).max() for each in step.changes]))
            row, index = divmod(int(np.abs(step.changes[layer - 1]).argmax()), self.network.sizes[layer])
            return Location(layer, index, row)
        return Location(layer, self.wanted)

    def unit_name(self, layer: int, index: int) -> str:
        if layer == self.last:
            return f"output {self.network.classes[index][:24]}"
        return f"{self.network.layout.weighted[layer - 1].unit_name} {index + 1:,}"

    def _largest(self, layer: int, values: Floats) -> int:
        return int(by_unit(self.network, layer, values.reshape(1, -1)).max(axis=2).argmax())
